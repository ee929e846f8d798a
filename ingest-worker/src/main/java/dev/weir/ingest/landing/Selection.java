package dev.weir.ingest.landing;

import java.util.function.IntPredicate;

/** Rows of a batch, ascending. */
final class Selection {
    int[] rows = {};
    int count;

    static Selection first() {
        Selection first = new Selection();
        first.set(new int[] {0}, 1);
        return first;
    }

    void clear(int capacity) {
        rows = rows.length < capacity ? new int[capacity] : rows;
        count = 0;
    }

    void set(int[] others, int size) {
        clear(size);
        System.arraycopy(others, 0, rows, 0, size);
        count = size;
    }

    void retain(IntPredicate wanted) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            rows[kept] = rows[i];
            kept += wanted.test(rows[i]) ? 1 : 0;
        }
        count = kept;
    }
}
