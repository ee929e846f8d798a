package dev.weir.columnar.read;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.Words;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * A local copy of some columns and row groups of a file, for another reader. Each chunk keeps its offset, and the rest
 * is a hole, in which that reader would fail rather than find values.
 */
public final class Excerpt {
    /** A request costs more than this many unwanted bytes. */
    private static final int GAP_BYTES = 32 << 10;

    private static final int BLOCK_BYTES = 8 << 20;

    private Excerpt() {}

    /** Whether the file marks text as bytes, as Impala does, or bytes as text. An excerpt marks them as the columns do. */
    public static boolean mistakesText(ParquetFile file, StructType columns) {
        return file.leavesOf(columns).stream().anyMatch(Excerpt::isMistaken);
    }

    private static boolean isMistaken(FileColumn.Match match) {
        SchemaElement leaf = match.leaf().element();
        DataType type = match.type();
        boolean marked = leaf.isSetConverted_type() || leaf.isSetLogicalType();
        return leaf.type == Type.BYTE_ARRAY && type != null && (marked ? type == Primitive.BINARY : type.isText());
    }

    /** Copies and {@linkplain FileCheck#columns checks} them, under the names that the file has been resolved to. */
    public static void write(ParquetFile file, List<RowGroup> groups, StructType columns, Path target)
            throws IOException {
        try (FileChannel channel = FileChannel.open(
                target, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.SPARSE)) {
            OutputStream out = Channels.newOutputStream(channel);
            out.write(littleEndian(ParquetFile.MAGIC));
            for (Map.Entry<Long, Long> span : spans(file, groups, columns).entrySet()) {
                channel.position(span.getKey());
                for (long at = span.getKey(); at < span.getValue(); at += BLOCK_BYTES) {
                    out.write(file.bytes(at, (int) Math.min(BLOCK_BYTES, span.getValue() - at)));
                }
            }
            try (ParquetFile copy = ParquetFile.openFooter(new LocalFile(target), file.name())) {
                FileCheck.columns(copy.resolve(file.ids()), groups, columns);
                ByteArrayOutputStream footer = new ByteArrayOutputStream();
                Util.writeFileMetaData(footerOf(copy, groups, columns), footer);
                footer.writeTo(out);
                out.write(littleEndian(footer.size()));
                out.write(littleEndian(ParquetFile.MAGIC));
            }
        }
    }

    /** The end of each stretch to copy, by its start. The last is the file's own footer. */
    private static Map<Long, Long> spans(ParquetFile file, List<RowGroup> groups, StructType columns) {
        Map<Long, Long> chunks = new TreeMap<>();
        for (FileColumn.Match match : file.leavesOf(columns)) {
            for (RowGroup group : groups) {
                ColumnMetaData chunk = file.parse(
                        () -> requireNonNull(group.columns.get(match.leaf().index()).meta_data));
                chunks.merge(
                        PageSource.startOf(chunk), PageSource.startOf(chunk) + chunk.total_compressed_size, Math::max);
            }
        }
        TreeMap<Long, Long> spans = new TreeMap<>();
        chunks.forEach((start, end) -> {
            Map.Entry<Long, Long> last = spans.lastEntry();
            spans.merge(last != null && start - last.getValue() <= GAP_BYTES ? last.getKey() : start, end, Math::max);
        });
        spans.put(file.metadataStart(), file.length());
        return spans;
    }

    private static FileMetaData footerOf(ParquetFile copy, List<RowGroup> groups, StructType columns) {
        for (FileColumn.Match match : copy.leavesOf(columns)) {
            if (isMistaken(match)) {
                match.leaf()
                        .element()
                        .setLogicalType(null)
                        .setConverted_type(match.type() == Primitive.BINARY ? null : ConvertedType.UTF8);
            }
        }
        List<RowGroup> kept = groups.stream().map(RowGroup::deepCopy).toList();
        for (RowGroup group : kept) {
            for (ColumnChunk chunk : group.columns) {
                chunk.unsetColumn_index_offset();
                chunk.unsetOffset_index_offset();
                chunk.meta_data.unsetBloom_filter_offset();
            }
        }
        return copy.footer()
                .setRow_groups(kept)
                .setNum_rows(kept.stream().mapToLong(RowGroup::getNum_rows).sum());
    }

    private static byte[] littleEndian(int value) {
        byte[] bytes = new byte[Integer.BYTES];
        Words.putInt(bytes, 0, value);
        return bytes;
    }
}
