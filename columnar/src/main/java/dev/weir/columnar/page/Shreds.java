package dev.weir.columnar.page;

import dev.weir.columnar.batch.ByteHeap;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A stretch of one leaf column as Parquet holds it: levels for each entry, and values for those that are not null. */
public final class Shreds {
    public int rows;
    public int entries;
    /** Filled only if some entry is null. */
    public int[] definitions = {};
    /** Filled only under a list. */
    public int[] repetitions = {};

    public int count;
    /** Filled unless there is a dictionary. */
    public long[] values = {};

    public ByteHeap heap = new ByteHeap(0);

    /** If not null, the values are those of this dictionary at {@link #codes}. */
    public @Nullable Shreds dictionary;

    public int[] codes = {};

    /** Whether every row of its chunk goes where this page does, so that the whole dictionary may go too. */
    public boolean comesWhole;

    /** An array that holds this many: the same one, or an empty one. Most pages need only one of the four. */
    public static int[] reserve(int[] array, int capacity) {
        return capacity <= array.length ? array : new int[Math.max(capacity, array.length * 3 / 2)];
    }

    public static long[] reserve(long[] array, int capacity) {
        return capacity <= array.length ? array : new long[Math.max(capacity, array.length * 3 / 2)];
    }

    /** Takes rows out of a column that is not nested. */
    public void drop(BitSet dropped) {
        boolean hasNulls = count < entries;
        // Short runs of kept rows are not worth a copy each.
        if (!hasNulls && dropped.cardinality() > entries / 32) {
            BitSet kept = (BitSet) dropped.clone();
            kept.flip(0, entries);
            count = dictionary == null ? sift(values, kept.toLongArray()) : sift(codes, kept.toLongArray());
            rows = count;
            entries = count;
            return;
        }
        Object payload = dictionary == null ? values : codes;
        int keptEntries = 0;
        int keptValues = 0;
        for (int from = 0, value = 0; from < entries; ) {
            int next = dropped.nextSetBit(from);
            int to = next < 0 ? entries : Math.min(entries, next);
            int present = hasNulls ? present(from, to) : to - from;
            System.arraycopy(payload, value, payload, keptValues, present);
            keptValues += present;
            value += present + (hasNulls && to < entries ? present(to, to + 1) : 1);
            if (hasNulls) {
                System.arraycopy(definitions, from, definitions, keptEntries, to - from);
            }
            keptEntries += to - from;
            from = to + 1;
        }
        rows = keptEntries;
        entries = keptEntries;
        count = keptValues;
    }

    private static int sift(long[] values, long[] kept) {
        int count = 0;
        for (int word = 0; word < kept.length; word++) {
            for (long bits = kept[word]; bits != 0; bits &= bits - 1) {
                values[count++] = values[word * Long.SIZE + Long.numberOfTrailingZeros(bits)];
            }
        }
        return count;
    }

    private static int sift(int[] codes, long[] kept) {
        int count = 0;
        for (int word = 0; word < kept.length; word++) {
            for (long bits = kept[word]; bits != 0; bits &= bits - 1) {
                codes[count++] = codes[word * Long.SIZE + Long.numberOfTrailingZeros(bits)];
            }
        }
        return count;
    }

    private int present(int from, int to) {
        int present = 0;
        for (int i = from; i < to; i++) {
            present += definitions[i];
        }
        return present;
    }

    /** Replaces codes by their values. */
    public void expand() {
        if (dictionary != null) {
            long[] known = dictionary.values;
            values = reserve(values, count);
            for (int i = 0; i < count; i++) {
                values[i] = known[codes[i]];
            }
            heap = dictionary.heap;
            dictionary = null;
        }
    }
}
