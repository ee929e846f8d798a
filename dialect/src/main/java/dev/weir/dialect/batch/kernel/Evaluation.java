package dev.weir.dialect.batch.kernel;

import dev.weir.columnar.batch.Batch;
import java.util.BitSet;

/** One evaluation, of the first {@code count} of {@code rows}. */
public final class Evaluation {
    final Batch batch;
    final int[] rows;
    final int count;
    private final BitSet declined = new BitSet();

    public Evaluation(Batch batch, int[] rows, int count) {
        this.batch = batch;
        this.rows = rows;
        this.count = count;
    }

    /** For a vector that is too short: room to grow, yet little for a table with few records. */
    int capacity() {
        return Math.max(batch.size, Math.min(2 * batch.size, Batch.MAX_ROWS));
    }

    /** Returns a value that is harmless as a number and as a slice. */
    long decline(int row) {
        declined.set(row);
        return 0;
    }

    /** The rows whose values mean nothing. */
    public int[] declined() {
        return declined.stream().toArray();
    }
}
