package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.RunLength;
import dev.weir.columnar.page.Shreds;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/** The levels of an open page. Definitions take no room until the first null, and nothing does until the first value. */
final class PageLevels {
    private static final char[] EMPTY = {};

    int entries;
    int rows;
    int nulls;

    private final int maxDefinition;
    private final int maxRepetition;
    private char[] definitions = EMPTY;
    private char[] repetitions = EMPTY;
    /** Whether every level so far is 0, and so is not stored. */
    private boolean absent = true;

    PageLevels(ColumnDescriptor column) {
        maxDefinition = column.getMaxDefinitionLevel();
        maxRepetition = column.getMaxRepetitionLevel();
    }

    /** Adds entries that start whole rows and hold {@code values} values. */
    void add(Shreds shreds, int from, int to, int values) {
        int added = to - from;
        if (absent && entries > 0) {
            storeZeros(0, entries);
        }
        absent = false;
        if (nulls > 0 || values < added) {
            definitions = grow(definitions, entries + added);
            Arrays.fill(definitions, nulls > 0 ? entries : 0, values < added ? entries : entries + added, (char)
                    maxDefinition);
            if (values < added) {
                narrow(shreds.definitions, from, to, definitions);
            }
        }
        if (maxRepetition > 0) {
            repetitions = grow(repetitions, entries + added);
            narrow(shreds.repetitions, from, to, repetitions);
        }
        rows += maxRepetition > 0 ? shreds.rows : added;
        entries += added;
        nulls += added - values;
    }

    void addAbsent(int count) {
        if (!absent) {
            storeZeros(entries, entries + count);
            Arrays.fill(definitions, 0, nulls > 0 ? 0 : entries, (char) maxDefinition);
        }
        rows += count;
        entries += count;
        nulls += count;
    }

    private void storeZeros(int from, int to) {
        definitions = grow(definitions, to);
        Arrays.fill(definitions, from, to, (char) 0);
        if (maxRepetition > 0) {
            repetitions = grow(repetitions, to);
            Arrays.fill(repetitions, from, to, (char) 0);
        }
    }

    private void narrow(int[] levels, int from, int to, char[] target) {
        for (int i = from, at = entries; i < to; i++, at++) {
            target[at] = (char) levels[i];
        }
    }

    private static char[] grow(char[] array, int length) {
        return length <= array.length ? array : Arrays.copyOf(array, Math.max(length, array.length * 2));
    }

    long maxEncodedBytes() {
        int bits = (nulls > 0 ? RunLength.bitWidth(maxDefinition) : 0) + RunLength.bitWidth(maxRepetition);
        return (long) entries * bits / 4 + 32;
    }

    long retainedBytes() {
        return 2L * (definitions.length + repetitions.length);
    }

    void encode(ByteHeap out, PageScratch scratch) {
        if (maxRepetition > 0) {
            encode(absent ? null : repetitions, maxRepetition, out, scratch);
        }
        encode(nulls > 0 && !absent ? definitions : null, maxDefinition, out, scratch);
    }

    private void encode(char @Nullable [] levels, int max, ByteHeap out, PageScratch scratch) {
        int start = out.size + Integer.BYTES;
        out.reserve(Integer.BYTES);
        out.size = start;
        if (levels == null) {
            RunLength.repeat(absent ? 0 : max, entries, RunLength.bitWidth(max), out);
        } else {
            int[] wide = scratch.levels(entries);
            for (int i = 0; i < entries; i++) {
                wide[i] = levels[i];
            }
            RunLength.encode(wide, entries, RunLength.bitWidth(max), out);
        }
        Words.putInt(out.bytes, start - Integer.BYTES, out.size - start);
    }

    void clear() {
        absent = true;
        entries = 0;
        rows = 0;
        nulls = 0;
    }

    void release() {
        definitions = EMPTY;
        repetitions = EMPTY;
    }
}
