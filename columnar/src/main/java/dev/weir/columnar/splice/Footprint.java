package dev.weir.columnar.splice;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.WriteOptions;
import org.apache.parquet.format.Encoding;

/** Judges from a file's footer what room its rows will take once they are written anew. */
final class Footprint {
    /** The footer's entry for a column that the file lacks. */
    private static final int NEW_LEAF_BYTES = 512;

    private Footprint() {}

    /** @param read the pool's columns, as the file names them */
    static boolean fitsOneFile(ParquetFile file, StructType read, BufferPool pool) {
        // Another writer's file may grow in Weir's encoding.
        if (!file.isByWeir() || !storesAlike(file, pool.options())) {
            return false;
        }
        StructType stored = file.columns();
        long bytes = file.length();
        for (int i = 0; i < read.size(); i++) {
            Field column = read.field(i);
            Field own = stored.find(column.name());
            if (own != null
                    && !own.type().equals(column.type())
                    && !(own.type().isText() && column.type().isText())) {
                return false;
            }
            String name = pool.columns().field(i).name();
            long longerName = name.equals(column.name()) ? 0 : 2L * name.getBytes(UTF_8).length;
            long emptyPages = own == null ? NEW_LEAF_BYTES + file.rows() / 64 : 0;
            bytes += column.type().leafCount() * (longerName + emptyPages);
        }
        return bytes <= pool.options().fileBytes();
    }

    /** Whether the file is compressed, encoded and filtered as these options ask. */
    private static boolean storesAlike(ParquetFile file, WriteOptions options) {
        boolean narrowTimes = file.footer().schema.stream()
                .anyMatch(leaf -> leaf.isSetLogicalType() && leaf.logicalType.isSetTIMESTAMP());
        return !(narrowTimes && options.timestamps() == TimestampEncoding.INT96)
                && file.footer().row_groups.stream()
                        .flatMap(group -> group.columns.stream())
                        .map(chunk -> chunk.meta_data)
                        .allMatch(chunk -> chunk.codec == options.compression().codec()
                                && (chunk.isSetBloom_filter_offset()
                                        || !chunk.encodings.contains(Encoding.PLAIN)
                                        || !options.bloomFilters().contains(chunk.path_in_schema.get(0))));
    }
}
