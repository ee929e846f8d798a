package dev.weir.columnar.read;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.PageSummary;
import dev.weir.columnar.page.Physical;
import dev.weir.columnar.page.RunLength;
import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.page.StoredPage;
import dev.weir.columnar.type.DataType;
import java.io.IOException;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Decodes column chunks a page at a time. One reader serves many chunks in turn, and keeps its arrays. */
public final class ChunkReader {
    /** The current page. */
    public final Shreds page = new Shreds();

    private final ByteHeap raw = new ByteHeap();
    private @Nullable Chunk chunk;
    private @Nullable Shreds dictionary;
    private PageHeader header = new PageHeader();
    private long entriesLeft;
    private int pageNumber;
    private int longest;
    private @Nullable PageIndex index;
    private @Nullable ValueCheck check;

    private record Chunk(
            ParquetFile file, FileColumn.Leaf leaf, Physical physical, ColumnChunk stored, PageSource pages) {
        CompressionCodec codec() {
            return stored.meta_data.codec;
        }
    }

    public void open(ParquetFile file, RowGroup group, FileColumn.Leaf leaf) {
        open(file, group, leaf, file.parse(() -> LeafTypes.physical(leaf.element())));
    }

    void open(ParquetFile file, RowGroup group, FileColumn.Leaf leaf, Physical physical) {
        PageSource pages = new PageSource(file, group, leaf.index());
        ColumnChunk stored = group.columns.get(leaf.index());
        chunk = new Chunk(file, leaf, physical, stored, pages);
        dictionary = null;
        longest = 0;
        index = null;
        check = file.valueCheck(leaf);
        pageNumber = -1;
        entriesLeft = stored.meta_data.num_values;
    }

    /** Whether the leaf's values, as this reader gives them, are those of a column of this type. */
    public static boolean needsNoConversion(ParquetFile file, FileColumn.Leaf leaf, DataType type) {
        return file.parse(() -> Conversion.between(leaf.element(), type, file.hasHybridCalendar()))
                .equals(Conversion.NONE);
    }

    /** Decodes the next data page, or returns false at the end of the chunk. */
    public boolean next() throws IOException {
        if (!advance()) {
            return false;
        }
        decode();
        return true;
    }

    /** Moves to the next data page without decoding it, or returns false at the end of the chunk. */
    public boolean advance() throws IOException {
        Chunk open = requireNonNull(chunk);
        while (entriesLeft > 0) {
            header = open.pages.nextPage();
            if (open.file.parse(() -> enter(open))) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether it is a data page. */
    private boolean enter(Chunk open) throws IOException {
        if (header.isSetDictionary_page_header()) {
            Shreds entries = new Shreds();
            decompress(open, 0, entries.heap);
            entries.count = header.dictionary_page_header.num_values;
            entries.values = new long[Math.min(entries.count, entries.heap.size * Byte.SIZE)];
            open.physical.decode(entries.heap, 0, entries.values, entries.count);
            for (int i = 0; open.physical.isBytes() && i < entries.count; i++) {
                longest = Math.max(longest, ByteHeap.length(entries.values[i]));
            }
            dictionary = entries;
            return false;
        }
        if (!header.isSetData_page_header() && !header.isSetData_page_header_v2()) {
            return false;
        }
        if (entries() < 0 || entries() > entriesLeft) {
            throw new IOException("a page header is damaged");
        }
        entriesLeft -= entries();
        pageNumber++;
        return true;
    }

    /** The current page's values, nulls included. */
    public int entries() {
        return header.isSetData_page_header()
                ? header.data_page_header.num_values
                : header.data_page_header_v2.num_values;
    }

    public int rawBytes() {
        return header.uncompressed_page_size;
    }

    /** Fills {@link #page}. */
    public Shreds decode() {
        Chunk open = requireNonNull(chunk);
        return open.file.parse(() -> {
            raw.size = 0;
            if (header.isSetData_page_header()) {
                decodeV1(open, header.data_page_header);
            } else {
                decodeV2(open, header.data_page_header_v2);
            }
            if (check != null) {
                check.require(page);
            }
            return page;
        });
    }

    /** The current page of a top-level column as Weir would store it PLAIN, or null if that takes compressing it again. */
    public @Nullable StoredPage stored(Physical physical, Compression compression) {
        Chunk open = requireNonNull(chunk);
        DataPageHeader v1 = header.data_page_header;
        boolean required = open.leaf.definition() == 0;
        if (v1 == null
                || v1.encoding != Encoding.PLAIN
                || (!required && v1.definition_level_encoding != Encoding.RLE)
                || open.codec() != compression.codec()
                || !open.physical.equals(physical)) {
            return null;
        }
        byte[] levels = required ? RunLength.allPresent(v1.num_values) : new byte[0];
        int rawBytes = levels.length + rawBytes();
        byte[] data =
                compression.prepend(levels, open.pages.window, open.pages.start, header.compressed_page_size, rawBytes);
        return data == null ? null : new StoredPage(v1.num_values, rawBytes, data);
    }

    /** What decoding the current page would tell, if its checksum and the file's index make that needless. */
    public @Nullable PageSummary summary() throws IOException {
        if (!header.isSetCrc() || check != null) {
            return null;
        }
        Chunk open = requireNonNull(chunk);
        PageIndex known =
                index == null ? PageIndex.read(open.file, open.stored, open.leaf.index(), open.physical) : index;
        index = known;
        return open.file
                .parse(() -> Optional.ofNullable(known.summary(pageNumber)))
                .orElse(null);
    }

    private void decompress(Chunk open, int skipped, ByteHeap out) throws IOException {
        if (header.uncompressed_page_size > skipped) {
            Compression.decompress(
                    open.codec(),
                    open.pages.window,
                    open.pages.start + skipped,
                    header.compressed_page_size - skipped,
                    header.uncompressed_page_size - skipped,
                    out);
        }
    }

    private void decodeV1(Chunk open, DataPageHeader v1) throws IOException {
        decompress(open, 0, raw);
        boolean repeated = open.leaf.repetition() > 0;
        boolean optional = open.leaf.definition() > 0;
        if ((repeated && v1.repetition_level_encoding != Encoding.RLE)
                || (optional && v1.definition_level_encoding != Encoding.RLE)) {
            throw new IOException("its levels are in the retired BIT_PACKED encoding");
        }
        int repetitions = repeated ? Integer.BYTES : 0;
        int repetitionsEnd = repeated ? repetitions + Words.getInt(raw.bytes, 0) : 0;
        int definitions = repetitionsEnd + (optional ? Integer.BYTES : 0);
        int definitionsEnd = optional ? definitions + Words.getInt(raw.bytes, repetitionsEnd) : definitions;
        decodeLevels(open.leaf, v1.num_values, repetitions, repetitionsEnd, definitions, definitionsEnd);
        decodeValues(open, v1.encoding, definitionsEnd);
    }

    private void decodeV2(Chunk open, DataPageHeaderV2 v2) throws IOException {
        int definitions = v2.repetition_levels_byte_length;
        int values = definitions + v2.definition_levels_byte_length;
        boolean compressed = !v2.isSetIs_compressed() || v2.is_compressed;
        raw.append(open.pages.window, open.pages.start, compressed ? values : header.compressed_page_size);
        if (compressed) {
            decompress(open, values, raw);
        }
        decodeLevels(open.leaf, v2.num_values, 0, definitions, definitions, values);
        decodeValues(open, v2.encoding, values);
    }

    private void decodeLevels(
            FileColumn.Leaf leaf, int entries, int repetitions, int repetitionsEnd, int definitions, int definitionsEnd)
            throws IOException {
        if (definitionsEnd > raw.size) {
            throw new IOException("a page header is damaged");
        }
        page.entries = entries;
        page.rows = entries;
        page.count = entries;
        if (leaf.repetition() > 0) {
            int width = RunLength.bitWidth(leaf.repetition());
            page.repetitions = Shreds.reserve(page.repetitions, entries);
            RunLength.decode(raw.bytes, repetitions, repetitionsEnd, width, page.repetitions, entries);
        }
        if (leaf.definition() > 0
                && !RunLength.isOneRun(raw.bytes, definitions, definitionsEnd, leaf.definition(), entries)) {
            int[] levels = Shreds.reserve(page.definitions, entries);
            page.definitions = levels;
            RunLength.decode(
                    raw.bytes, definitions, definitionsEnd, RunLength.bitWidth(leaf.definition()), levels, entries);
            page.count = count(levels, entries, leaf.definition());
        }
    }

    private static int count(int[] levels, int entries, int level) {
        int count = 0;
        for (int i = 0; i < entries; i++) {
            count += levels[i] == level ? 1 : 0;
        }
        return count;
    }

    private void decodeValues(Chunk open, Encoding encoding, int start) throws IOException {
        page.heap = raw;
        page.dictionary = null;
        if (page.count == 0) {
            return;
        }
        if (isCoded(encoding)) {
            decodeCodes(start);
            return;
        }
        page.values = Shreds.reserve(page.values, page.count);
        if (encoding == Encoding.PLAIN) {
            open.physical.decode(raw, start, page.values, page.count);
        } else {
            RareEncodings.decode(encoding.name(), open.physical, raw, start, page);
        }
    }

    private void decodeCodes(int start) throws IOException {
        page.codes = Shreds.reserve(page.codes, page.count);
        int greatest = RunLength.decode(raw.bytes, start + 1, raw.size, raw.bytes[start], page.codes, page.count);
        if (dictionary == null || Integer.compareUnsigned(greatest, dictionary.count) >= 0) {
            throw new IOException("a page points past its dictionary");
        }
        page.dictionary = dictionary;
    }

    private static boolean isCoded(Encoding encoding) {
        return encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
    }

    /** Whether the chunk has one, once a page has been read. */
    public boolean hasDictionary() {
        return dictionary != null;
    }

    /** The longest value of the chunk's dictionary, once a page has been read. */
    public int longestDictionaryValue() {
        return longest;
    }

    /** At least what the current page's values take, if they are bytes and share no prefixes, and else 0. */
    public long maxVariableBytes() {
        Encoding encoding =
                header.isSetData_page_header() ? header.data_page_header.encoding : header.data_page_header_v2.encoding;
        return !requireNonNull(chunk).physical.isBytes()
                ? 0
                : isCoded(encoding) ? (long) entries() * longest : rawBytes();
    }
}
