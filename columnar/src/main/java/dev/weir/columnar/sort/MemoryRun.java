package dev.weir.columnar.sort;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Values;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.write.FileSeries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Batches held in memory, and read back in order. */
final class MemoryRun {
    private static final int ROW_BITS = 12;
    private static final int ROW_MASK = Batch.MAX_ROWS - 1;
    private static final int INSERTION_SORT_ROWS = 16;
    /** Two arrays of prefixes and two of references. */
    private static final int SORT_BYTES_PER_ROW = 24;

    private final RowOrder order;
    private final List<Batch> batches = new ArrayList<>();
    private long bytes;
    private int rows;

    MemoryRun(RowOrder order) {
        this.order = order;
    }

    long bytes() {
        return bytes;
    }

    void add(Batch batch) {
        Batch copy = new Batch(batch.columns, batch.size);
        copy.heap.reserve(batch.heap.size);
        for (int column = 0; column < copy.vectors.length; column++) {
            for (int row = 0; row < batch.size; row++) {
                Values.copy(batch.vectors[column], row, copy.vectors[column], row);
            }
        }
        copy.size = batch.size;
        batches.add(copy);
        rows += batch.size;
        bytes += copy.variableBytes() * 5 / 4
                + (long) batch.size * (9L * batch.columns.leafCount() + SORT_BYTES_PER_ROW);
    }

    void drainTo(Batch out, FileSeries series) throws IOException {
        long[] prefixes = new long[rows];
        int[] references = new int[rows];
        int at = 0;
        for (int i = 0; i < batches.size(); i++) {
            for (int row = 0; row < batches.get(i).size; row++, at++) {
                prefixes[at] = order.prefix(batches.get(i), row);
                references[at] = i << ROW_BITS | row;
            }
        }
        mergeSort(prefixes.clone(), references.clone(), prefixes, references, 0, rows);
        // Rows of average size fill a batch's heap no more than halfway.
        int step = (int) Math.max(1, Math.min(out.capacity, Batch.MAX_VARIABLE_BYTES / 2L * rows / Math.max(1, bytes)));
        for (int from = 0; from < rows; from += step) {
            gather(references, from, Math.min(rows, from + step), out);
            series.append(out);
            out.clear();
        }
    }

    private void gather(int[] references, int from, int to, Batch out) {
        for (int column = 0; column < out.vectors.length; column++) {
            int index = column;
            Vector[] sources =
                    batches.stream().map(batch -> batch.vectors[index]).toArray(Vector[]::new);
            for (int i = from; i < to; i++) {
                Values.copy(
                        sources[references[i] >>> ROW_BITS], references[i] & ROW_MASK, out.vectors[column], i - from);
            }
        }
        out.size = to - from;
    }

    /** Both pairs of arrays start alike, and the second ends sorted. The JDK sorts no pairs of primitives. */
    private void mergeSort(long[] inKeys, int[] in, long[] outKeys, int[] out, int from, int to) {
        if (to - from <= INSERTION_SORT_ROWS) {
            for (int i = from + 1; i < to; i++) {
                long key = outKeys[i];
                int reference = out[i];
                int at = i;
                for (; at > from && isAfter(outKeys[at - 1], out[at - 1], key, reference); at--) {
                    outKeys[at] = outKeys[at - 1];
                    out[at] = out[at - 1];
                }
                outKeys[at] = key;
                out[at] = reference;
            }
            return;
        }
        int middle = (from + to) >>> 1;
        mergeSort(outKeys, out, inKeys, in, from, middle);
        mergeSort(outKeys, out, inKeys, in, middle, to);
        for (int i = from, left = from, right = middle; i < to; i++) {
            int source = left == middle || (right < to && isAfter(inKeys[left], in[left], inKeys[right], in[right]))
                    ? right++
                    : left++;
            outKeys[i] = inKeys[source];
            out[i] = in[source];
        }
    }

    private boolean isAfter(long firstKey, int first, long secondKey, int second) {
        return firstKey != secondKey
                ? firstKey > secondKey
                : order.hasMoreThanPrefix(firstKey)
                        && order.compare(
                                        batches.get(first >>> ROW_BITS),
                                        first & ROW_MASK,
                                        batches.get(second >>> ROW_BITS),
                                        second & ROW_MASK)
                                > 0;
    }
}
