package dev.weir.columnar.sort;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Packed rows in order, read once. */
abstract class Run implements Closeable {
    interface Sink {
        void accept(byte[] bytes, int row) throws IOException;
    }

    /** The current row is in this, from {@link #row}. */
    byte[] bytes = {};

    int row;
    long prefix;

    /** Moves to the first row and then each next, or returns false at the end. */
    abstract boolean advance() throws IOException;

    @Override
    public void close() throws IOException {}

    /** Hands on the rows of all the runs, in order. */
    static void merge(List<Run> runs, RowOrder order, Sink sink) throws IOException {
        // A binary heap. The JDK's cannot replace its least element, and would do twice the work.
        Run[] heap = new Run[runs.size()];
        int size = 0;
        for (Run run : runs) {
            if (run.advance()) {
                heap[size++] = run;
            }
        }
        for (int i = size / 2 - 1; i >= 0; i--) {
            sink(heap, i, size, order);
        }
        while (size > 0) {
            sink.accept(heap[0].bytes, heap[0].row);
            if (!heap[0].advance()) {
                heap[0] = heap[--size];
            }
            sink(heap, 0, size, order);
        }
    }

    private static void sink(Run[] heap, int from, int size, RowOrder order) {
        Run run = heap[from];
        int at = from;
        for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
            if (child + 1 < size && heap[child + 1].isBefore(heap[child], order)) {
                child++;
            }
            if (!heap[child].isBefore(run, order)) {
                break;
            }
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = run;
    }

    private boolean isBefore(Run other, RowOrder order) {
        return prefix != other.prefix
                ? prefix < other.prefix
                : order.needsKey(prefix) && PackedRow.compareKeys(bytes, row, other.bytes, other.row) < 0;
    }
}
