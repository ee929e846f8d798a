package dev.weir.columnar.write;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Hands finished pages to parquet-java, which adds their headers, the page index and the footer. */
record FileAssembler(
        ParquetSchema schema,
        WriteOptions options,
        Task.Call<List<Chunk>> chunks,
        Map<Integer, ChunkCopy> copies,
        BitSet bloomed,
        SpillFile spill) {
    static final int INDEX_VALUE_BYTES = 64;
    static final int STATISTIC_BYTES = 128;

    private static final int FOOTER_BYTES = 524;

    /** A column's share of the footer, apart from its path. */
    private static final int FOOTER_BYTES_PER_LEAF = 264;

    /** These tell Hive not to shift times or rebase dates. */
    private static final Map<String, String> FOOTER_KEYS = new TreeMap<>(Map.of(
            "writer.time.zone", "UTC", "writer.date.proleptic", "true", "writer.zone.conversion.legacy", "false"));

    private static final Map<String, String> INSTANT_KEYS = Map.of("writer.date.proleptic", "true");

    /** Impala 3 reads no newer name for it. */
    @SuppressWarnings("deprecation")
    private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

    static long maxFooterBytes(ParquetSchema schema) {
        long bytes = FOOTER_BYTES;
        for (ParquetSchema.Leaf leaf : schema.leaves()) {
            bytes += FOOTER_BYTES_PER_LEAF
                    + 3L * String.join("......", leaf.descriptor().getPath()).length()
                    + (leaf.physical().isBytes() ? 4 * STATISTIC_BYTES : 0);
        }
        return bytes;
    }

    /** With more columns, each of which has in every row the value that it has in this one. */
    FileAssembler with(Batch row, long rows) throws IOException {
        ParquetSchema wider = ParquetSchema.of(
                new StructType(Stream.concat(schema.columns().fields().stream(), row.columns.fields().stream())
                        .toList()),
                options.timestamps());
        List<Chunk> all = new ArrayList<>(chunks.run());
        int[] firstRow = new int[Batch.MAX_ROWS];
        for (Vector constant : row.vectors) {
            ChunkWriter chunk = new ChunkWriter(wider.leaves().get(all.size()), new PageScratch(options.compression()));
            Shredder shredder = new Shredder();
            for (long left = rows; left > 0; left -= firstRow.length) {
                int count = (int) Math.min(left, firstRow.length);
                shredder.shred(constant, firstRow, 0, count, List.of(chunk).iterator());
            }
            all.add(chunk.finish());
        }
        return new FileAssembler(wider, options, () -> all, copies, bloomed, spill);
    }

    SealedFile.Written write(OutputStream out, long rows, @Nullable FieldIds ids) throws IOException {
        StampedOutput output = new StampedOutput(out);
        ParquetFileWriter writer = new ParquetFileWriter(
                output,
                schema.message(),
                ParquetFileWriter.Mode.CREATE,
                Long.MAX_VALUE,
                0,
                INDEX_VALUE_BYTES,
                STATISTIC_BYTES,
                true);
        writer.start();
        writer.startBlock(rows);
        List<Chunk> all = chunks.run();
        for (int i = 0; i < all.size(); i++) {
            ChunkCopy copy = copies.get(i);
            output.startChunk();
            if (copy != null) {
                copy.appendTo(writer, all.get(i).leaf().descriptor());
            } else {
                writeChunk(writer, all.get(i), bloomed.get(i));
            }
            output.endChunk();
        }
        spill.endReading();
        writer.endBlock();
        output.holdBack();
        writer.end(options.instants() ? INSTANT_KEYS : FOOTER_KEYS);
        return output.release(!options.instants(), footer -> {
            if (ids != null) {
                Iterator<SchemaElement> elements = footer.schema.listIterator(1);
                schema.columns().fields().forEach(field -> number(field.type(), ids.field(field.name()), elements));
            }
        });
    }

    /** The elements come as {@link ParquetSchema} lays a field out. */
    private static void number(DataType type, FieldIds ids, Iterator<SchemaElement> elements) {
        SchemaElement element = elements.next().setField_id(ids.id());
        if (type instanceof ArrayType array) {
            elements.next();
            number(array.element(), ids.field("element"), elements);
        } else if (type.isNested()) {
            if (type instanceof MapType) {
                elements.next();
            }
            StructType struct = type instanceof MapType map ? map.entry() : (StructType) type;
            struct.fields().forEach(field -> number(field.type(), ids.field(field.name()), elements));
        } else if (type == Primitive.TIMESTAMP && element.isSetLogicalType()) {
            element.logicalType.getTIMESTAMP().setIsAdjustedToUTC(ids.zoned());
        }
    }

    private void writeChunk(ParquetFileWriter writer, Chunk chunk, boolean bloom) throws IOException {
        ColumnDescriptor column = chunk.leaf().descriptor();
        writer.startColumn(
                column,
                chunk.entries(),
                CompressionCodecName.fromParquet(options.compression().codec()));
        chunk.dictionaryPage()
                .forEach(
                        spill,
                        page -> writer.writeDictionaryPage(new DictionaryPage(
                                BytesInput.from(page.data()), page.rawBytes(), page.entries(), DICTIONARY)));
        chunk.pages()
                .forEach(
                        spill,
                        page -> writer.writeDataPage(
                                page.entries(),
                                page.rawBytes(),
                                BytesInput.from(page.data()),
                                page.range().toStatistics(column.getPrimitiveType(), page.nulls()),
                                page.rows(),
                                Encoding.RLE,
                                Encoding.RLE,
                                page.kind() == Page.Kind.CODED ? DICTIONARY : Encoding.PLAIN));
        if (bloom) {
            writer.addBloomFilterForPath(ColumnPath.get(column.getPath()), BloomFilters.build(chunk, spill, options));
        }
        writer.endColumn();
    }
}
