package dev.weir.sql.describe;

import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** What a Parquet file's footer says. */
public record FileFacts(
        String path,
        long bytes,
        long rows,
        @Nullable String createdBy,
        String schema,
        Map<String, String> metadata,
        List<Group> rowGroups) {
    public record Group(long rows, long bytes, List<Chunk> columns) {}

    public record Chunk(
            String column,
            String type,
            String codec,
            List<String> encodings,
            long bytes,
            long uncompressedBytes,
            @Nullable Long nulls,
            @Nullable String min,
            @Nullable String max,
            boolean pageIndex,
            boolean bloomFilter) {}

    public static FileFacts read(Stores stores, String location) throws IOException {
        String path = Stores.absolute(location);
        FileInfo info = stores.at(path).stat(path);
        if (info == null || info.isDirectory()) {
            throw new WeirException("there is no file " + location + "; SHOW FILES IN table lists a table's");
        }
        try (ParquetFile file = stores.at(path).footer(path)) {
            ParquetMetadata footer = new ParquetMetadataConverter().fromParquetMetadata(file.footer());
            List<Group> groups = footer.getBlocks().stream()
                    .map(block -> new Group(
                            block.getRowCount(),
                            block.getCompressedSize(),
                            block.getColumns().stream().map(FileFacts::chunk).toList()))
                    .toList();
            return new FileFacts(
                    path,
                    info.bytes(),
                    file.rows(),
                    file.footer().created_by,
                    footer.getFileMetaData().getSchema().toString(),
                    new TreeMap<>(footer.getFileMetaData().getKeyValueMetaData()),
                    groups);
        }
    }

    private static Chunk chunk(ColumnChunkMetaData chunk) {
        Statistics<?> statistics = chunk.getStatistics();
        boolean bounded = statistics != null && statistics.hasNonNullValue();
        return new Chunk(
                chunk.getPath().toDotString(),
                chunk.getPrimitiveType().getPrimitiveTypeName().name(),
                chunk.getCodec().name(),
                chunk.getEncodings().stream().map(Enum::name).sorted().toList(),
                chunk.getTotalSize(),
                chunk.getTotalUncompressedSize(),
                statistics != null && statistics.isNumNullsSet() ? statistics.getNumNulls() : null,
                bounded ? statistics.minAsString() : null,
                bounded ? statistics.maxAsString() : null,
                chunk.getColumnIndexReference() != null,
                chunk.getBloomFilterOffset() >= 0);
    }
}
