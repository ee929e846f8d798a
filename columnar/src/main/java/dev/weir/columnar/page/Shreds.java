package dev.weir.columnar.page;

import dev.weir.columnar.batch.ByteHeap;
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

    public void reserve(int capacity) {
        if (capacity > values.length) {
            int size = Math.max(capacity, values.length * 3 / 2);
            values = new long[size];
            definitions = new int[size];
            repetitions = new int[size];
            codes = new int[size];
        }
    }

    /** Replaces codes by their values. */
    public void expand() {
        if (dictionary != null) {
            long[] known = dictionary.values;
            for (int i = 0; i < count; i++) {
                values[i] = known[codes[i]];
            }
            heap = dictionary.heap;
            dictionary = null;
        }
    }
}
