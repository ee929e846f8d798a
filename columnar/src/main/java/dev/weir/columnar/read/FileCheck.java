package dev.weir.columnar.read;

import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.Physical;
import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;

/** Looks for what is wrong with a file whose pages go elsewhere undecoded. A fault is an {@link UnreadableFileException}. */
public final class FileCheck {
    private static final int BLOCK_BYTES = 1 << 20;

    private FileCheck() {}

    /** Checks every checksum, and decodes every page. */
    public static void whole(ParquetFile file) throws IOException {
        if (Words.getInt(file.bytes(0, Integer.BYTES), 0) != ParquetFile.MAGIC) {
            throw file.damaged("it does not start as Parquet does");
        }
        indexes(file);
        ChunkReader reader = new ChunkReader();
        for (RowGroup group : file.footer().row_groups) {
            for (FileColumn.Match match : file.fileColumns().leaves(null, "").toList()) {
                open(reader, file, group, match.leaf());
                boolean decodes =
                        Compression.reads(group.columns.get(match.leaf().index()).meta_data.codec);
                if (!decodes) {
                    chunk(file, group, match.leaf());
                }
                while (decodes && reader.advance()) {
                    reader.decode();
                }
            }
        }
    }

    /** Checks a chunk's checksums, and returns whether it has them. */
    public static boolean chunk(ParquetFile file, RowGroup group, FileColumn.Leaf leaf) throws IOException {
        return new PageSource(file, group, leaf.index()).checkAll();
    }

    /** Judges by the first page. */
    public static boolean hasPageChecksums(ParquetFile file, RowGroup group) throws IOException {
        return file.hasChecksums() || new PageSource(file, group, 0).nextPage().isSetCrc();
    }

    /** Checks the page indexes and bloom filters, by which a reader skips rows. */
    public static void indexes(ParquetFile file) throws IOException {
        if (!file.hasChecksums()) {
            return;
        }
        List<ColumnChunk> chunks = file.footer().row_groups.get(0).columns;
        ColumnMetaData last = chunks.get(chunks.size() - 1).meta_data;
        CRC32 crc = new CRC32();
        long end = file.metadataStart();
        for (long at = PageSource.startOf(last) + last.total_compressed_size; at < end; at += BLOCK_BYTES) {
            crc.update(file.bytes(at, (int) Math.min(BLOCK_BYTES, end - at)));
        }
        if ((int) crc.getValue() != file.checksum(chunks.size())) {
            throw file.damaged("its indexes do not match their checksum");
        }
    }

    /** Checks that a reader that knows no checksums and no Julian calendar gets these columns right. */
    public static void columns(ParquetFile file, List<RowGroup> groups, StructType columns) throws IOException {
        boolean julian = file.hasHybridCalendar();
        for (FileColumn.Match match : file.leavesOf(columns)) {
            for (RowGroup group : groups) {
                chunk(file, group, match.leaf());
                if (julian && (match.type() == Primitive.DATE || match.type() == Primitive.TIMESTAMP)) {
                    requireGregorian(file, group, match.leaf());
                }
            }
        }
    }

    private static void requireGregorian(ParquetFile file, RowGroup group, FileColumn.Leaf leaf) throws IOException {
        Physical physical = LeafTypes.physical(leaf.element());
        if (physical.isBytes()) {
            return;
        }
        TimeUnit unit = requireNonNullElse(LeafTypes.timestampUnit(leaf.element()), TimeUnit.DAYS);
        long first = unit.convert(Physical.FIRST_GREGORIAN_DAY, TimeUnit.DAYS);
        ChunkReader reader = new ChunkReader();
        Shreds page = reader.page;
        for (open(reader, file, group, leaf); reader.next(); ) {
            page.expand();
            for (int i = 0; i < page.count; i++) {
                long value = physical.kind() == Physical.Kind.INT96
                        ? Words.getInt(page.heap.bytes, ByteHeap.start(page.values[i]) + Long.BYTES)
                                - Physical.JULIAN_1970
                        : page.values[i];
                if (value < first) {
                    throw file.unreadable(Conversion.ANCIENT);
                }
            }
        }
    }

    /** INT96 is read as bytes, since nanoseconds are no fault here. */
    private static void open(ChunkReader reader, ParquetFile file, RowGroup group, FileColumn.Leaf leaf) {
        Physical physical = file.parse(() -> LeafTypes.physical(leaf.element()));
        boolean int96 = physical.kind() == Physical.Kind.INT96;
        reader.open(file, group, leaf, int96 ? new Physical(Physical.Kind.FIXED_BYTES, physical.width()) : physical);
    }
}
