package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.page.Physical;
import dev.weir.columnar.page.RunLength;
import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.page.StoredPage;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Encodes one leaf column of one file. Pages are dictionary-coded until the dictionary fills or proves useless, and
 * PLAIN from then on.
 */
final class ChunkWriter {
    static final int PAGE_ROWS = 20_000;
    private static final int PAGE_BYTES = 1 << 20;
    /** Enough values to tell that a column has too many distinct ones. */
    private static final int PROBE_VALUES = 4096;
    /** A smaller page is worth merging with its neighbours. */
    private static final int MIN_COPIED_BYTES = 16 << 10;

    private static final int SMALL_DICTIONARY_BYTES = 1536;
    static final int OBJECT_BYTES = 500;
    private static final Set<ColumnDescriptor> WARNED = ConcurrentHashMap.newKeySet();

    final ParquetSchema.Leaf leaf;
    final PageList dictionaryPage = new PageList();
    final PageList pages = new PageList();

    private final Physical physical;
    /** That of the thread which fills it. */
    PageScratch scratch;

    private final PageLevels levels;
    private @Nullable Dictionary dictionary;
    private boolean dictionaryUsed;
    private boolean probed;
    /** What the dictionary took in the file when it last had {@link #measuredPlainBytes}. */
    private long measuredBytes;

    private long measuredPlainBytes;
    private long entries;
    private long plainValues;
    private int dictionaryValues;

    // The open page's values are in codes or in plain.
    private int[] codes = {};
    private int coded;
    private ByteHeap plain = new ByteHeap(0);
    private Bounds bounds;

    private @Nullable Translation translation;

    ChunkWriter(ParquetSchema.Leaf leaf, PageScratch scratch) {
        this.leaf = leaf;
        this.physical = leaf.physical();
        this.scratch = scratch;
        this.levels = new PageLevels(leaf.descriptor());
        this.bounds = new Bounds(physical);
        this.dictionary = physical.kind() == Physical.Kind.BOOLEAN ? null : new Dictionary(physical);
    }

    long maxDistinct() {
        return plainValues + (dictionary == null ? dictionaryValues : dictionary.size);
    }

    /** Never less than the chunk will take, and close to it just after {@link #settle}. */
    long maxBytes() {
        long bytes = pages.fileBytes() + dictionaryPage.fileBytes();
        if (dictionary != null) {
            bytes += measuredBytes + dictionary.plainBytes() - measuredPlainBytes + Page.MAX_OVERHEAD_BYTES;
        }
        if (levels.entries > 0) {
            bytes += Page.MAX_OVERHEAD_BYTES + levels.maxEncodedBytes() + plain.size + coded * 3L;
        }
        return bytes;
    }

    long retainedBytes() {
        return OBJECT_BYTES
                + pages.retainedBytes()
                + dictionaryPage.retainedBytes()
                + levels.retainedBytes()
                + codes.length * 4L
                + plain.bytes.length
                + (dictionary == null ? 0 : dictionary.retainedBytes());
    }

    void add(Shreds shreds) throws IOException {
        int maxDefinition = leaf.descriptor().getMaxDefinitionLevel();
        boolean divisible = leaf.descriptor().getMaxRepetitionLevel() == 0;
        int value = 0;
        for (int from = 0; from < shreds.entries; ) {
            int to = divisible ? Math.min(shreds.entries, from + PAGE_ROWS - levels.rows) : shreds.entries;
            int count = to - from;
            if (to == shreds.entries) {
                count = shreds.count - value;
            } else if (shreds.count < shreds.entries) {
                for (int i = from; i < to; i++) {
                    count -= shreds.definitions[i] == maxDefinition ? 0 : 1;
                }
            }
            addValues(shreds, value, value + count);
            levels.add(shreds, from, to, count);
            entries += to - from;
            probe();
            endPageIfFull();
            from = to;
            value += count;
        }
    }

    /** Adds rows in which the whole column is null. */
    void addAbsent(long rows) throws IOException {
        for (long left = rows; left > 0; ) {
            int count = (int) Math.min(left, PAGE_ROWS - levels.rows);
            levels.addAbsent(count);
            entries += count;
            left -= count;
            endPageIfFull();
        }
    }

    private void endPageIfFull() throws IOException {
        if (levels.rows >= PAGE_ROWS || plain.size >= PAGE_BYTES || levels.entries >= PAGE_BYTES / 4) {
            endPage();
        }
    }

    /** Whether a PLAIN page of this size is as good copied as encoded again. */
    boolean takesCopy(int rawBytes) {
        return dictionary == null && rawBytes >= MIN_COPIED_BYTES && rawBytes <= 8 * PAGE_BYTES;
    }

    void copy(StoredPage page, int nulls, Bounds.Range range) throws IOException {
        endPage();
        pages.add(new Page(Page.Kind.PLAIN, page.rows(), page.rows(), nulls, page.rawBytes(), range, page.data()));
        entries += page.rows();
        plainValues += page.rows() - nulls;
    }

    private void addValues(Shreds shreds, int from, int to) throws IOException {
        Dictionary known = dictionary;
        if (known != null) {
            codes = grow(codes, coded + to - from);
            if (!translate(known, shreds, from, to)) {
                shreds.expand();
                if (known.encode(shreds.values, from, to, shreds.heap, codes, coded) < to - from) {
                    leaveDictionary(known);
                }
            }
        }
        if (known == null || dictionary == null) {
            shreds.expand();
            addPlain(shreds.values, from, to, shreds.heap);
            return;
        }
        coded += to - from;
    }

    /** A list's page holds more values than it has rows, and so pays for a larger dictionary. */
    private void probe() {
        if (dictionary != null && !probed && !dictionaryUsed && coded >= PROBE_VALUES && levels.rows >= PROBE_VALUES) {
            probed = true;
            if (dictionary.size > coded * 0.95 || (dictionary.size > coded * 0.2 && neverReturnsToAValue())) {
                dropDictionary(dictionary);
            }
        }
    }

    private static int[] grow(int[] array, int length) {
        return length <= array.length ? array : Arrays.copyOf(array, Math.max(length, array.length * 3 / 2));
    }

    private boolean translate(Dictionary known, Shreds shreds, int from, int to) {
        if (shreds.dictionary == null) {
            return false;
        }
        Translation current = translation;
        if (current == null || !current.isFor(shreds)) {
            current = new Translation(shreds.dictionary, known);
        }
        translation = current.apply(shreds, from, to, codes, coded) ? current : null;
        return translation != null;
    }

    /** True of a sorted key, whose dictionary would only grow. */
    private boolean neverReturnsToAValue() {
        int returns = 0;
        for (int i = 1; i < coded; i++) {
            returns += codes[i] < codes[i - 1] ? 1 : 0;
        }
        return returns < coded / 100;
    }

    private void addPlain(long[] values, int from, int to, ByteHeap heap) {
        physical.encode(values, from, to, heap, plain);
        bounds.add(values, from, to, heap);
        plainValues += to - from;
    }

    /** Takes over what an earlier trial of a dictionary found for the same values. */
    void keepEncoding(boolean withDictionary) {
        probed = true;
        if (!withDictionary && dictionary != null && entries == 0) {
            forgetDictionary();
        }
    }

    /** Ends the coded pages, and writes their dictionary. */
    private void leaveDictionary(Dictionary known) throws IOException {
        endPage();
        if (dictionaryUsed) {
            dictionaryPage.add(dictionaryPage(known));
            dictionaryValues = known.size;
        }
        forgetDictionary();
    }

    /** Makes the first page PLAIN after all. */
    private void dropDictionary(Dictionary known) {
        addPlain(decodedValues(known), 0, coded, known.heap);
        forgetDictionary();
    }

    private void forgetDictionary() {
        dictionary = null;
        translation = null;
        codes = new int[0];
        coded = 0;
    }

    private long[] decodedValues(Dictionary known) {
        long[] values = scratch.values(coded);
        for (int i = 0; i < coded; i++) {
            values[i] = known.values[codes[i]];
        }
        return values;
    }

    private Page dictionaryPage(Dictionary known) throws IOException {
        scratch.raw.size = 0;
        physical.encode(known.values, 0, known.size, known.heap, scratch.raw);
        return new Page(
                Page.Kind.DICTIONARY, known.size, 0, 0, scratch.raw.size, Bounds.Range.UNKNOWN, scratch.compressRaw());
    }

    private void endPage() throws IOException {
        if (levels.entries == 0) {
            return;
        }
        if (dictionary != null && !dictionaryUsed && coded > 0 && !shrinks(dictionary)) {
            dropDictionary(dictionary);
        }
        ByteHeap raw = scratch.raw;
        raw.size = 0;
        levels.encode(raw, scratch);
        Page.Kind kind = Page.Kind.PLAIN;
        if (dictionary != null && (coded > 0 || dictionaryUsed)) {
            kind = Page.Kind.CODED;
            encodeCodes(dictionary, raw);
        } else if (physical.kind() == Physical.Kind.BOOLEAN) {
            packBooleans(raw);
        } else {
            raw.append(plain.bytes, 0, plain.size);
        }
        pages.add(new Page(
                kind, levels.entries, levels.rows, levels.nulls, raw.size, bounds.range(), scratch.compressRaw()));
        if (bounds.hasAncientTime() && WARNED.add(leaf.descriptor())) {
            LoggerFactory.getLogger(ChunkWriter.class)
                    .warn(
                            "column {} has timestamps before 1582-10-15, which are stored exactly; Hive shows them in the Julian calendar"
                                    + " unless the table has timestamps: int64, and Impala shows those before 1400 as null",
                            String.join(".", leaf.descriptor().getPath()));
        }
        bounds = new Bounds(physical);
        levels.clear();
        plain.size = 0;
        coded = 0;
    }

    private boolean shrinks(Dictionary known) {
        long plainBytes = physical.kind() == Physical.Kind.BYTES
                ? physical.plainBytes(decodedValues(known), 0, coded)
                : (long) coded * physical.width();
        return known.plainBytes() + (long) coded * RunLength.bitWidth(known.size - 1) / 8 < plainBytes;
    }

    private void encodeCodes(Dictionary known, ByteHeap raw) {
        int width = Math.max(1, RunLength.bitWidth(known.size - 1));
        raw.append(new byte[] {(byte) width});
        RunLength.encode(codes, coded, width, raw);
        dictionaryUsed = true;

        long[] distinct = scratch.values(known.size + 1);
        bounds.add(distinct, 0, known.distinct(codes, coded, scratch.seen(known.size), distinct), known.heap);
        if (bounds.range().nans() > 0) {
            // Statistics count each NaN.
            bounds = new Bounds(physical);
            bounds.add(decodedValues(known), 0, coded, known.heap);
        }
    }

    private void packBooleans(ByteHeap raw) {
        byte[] bits = new byte[(plain.size + 7) / 8];
        for (int i = 0; i < plain.size; i++) {
            bits[i >>> 3] |= (byte) (plain.bytes[i] << (i & 7));
        }
        raw.append(bits);
    }

    /** Compresses what is open, so that its size is known. */
    void settle() throws IOException {
        endPage();
        if (dictionary != null && dictionary.plainBytes() > measuredPlainBytes) {
            measuredBytes = dictionaryPage(dictionary).data().length;
            measuredPlainBytes = dictionary.plainBytes();
        }
    }

    /** Gives up its working memory, at the price of a small page and of any large dictionary. */
    void shed() throws IOException {
        endPage();
        if (dictionary != null && dictionary.retainedBytes() > SMALL_DICTIONARY_BYTES) {
            leaveDictionary(dictionary);
        }
        levels.release();
        codes = new int[0];
        plain = new ByteHeap(0);
    }

    Chunk finish() throws IOException {
        if (dictionary != null) {
            leaveDictionary(dictionary);
        }
        shed();
        return new Chunk(leaf, entries, maxDistinct(), dictionaryPage, pages);
    }
}
