package dev.weir.ingest.landing;

import dev.weir.base.WeirException;
import dev.weir.table.change.ClosedFile;
import dev.weir.table.change.PartitionBuffers;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Keeps with each open file the offsets of its rows, so that the two commit together. */
final class BufferedOffsets implements PartitionBuffers.Owner<Offsets> {
    private static final int MAX_PARTITIONS_A_DAY = 50_000;

    interface Sink {
        void closed(ClosedFile closed, Offsets offsets, long openedMillis);
    }

    private final Sink sink;
    private final Set<String> seenToday = new HashSet<>();
    private Cursor[] cursors = {};
    private long[] offsets = {};
    private long today;
    private long rows;

    BufferedOffsets(Sink sink) {
        this.sink = sink;
    }

    long rows() {
        return rows;
    }

    /** An offset takes a bit in each buffer's bitmap, or two bytes in one buffer's list. */
    long bytes(int buffers) {
        return Math.min(rows * 2, rows * buffers / Byte.SIZE);
    }

    /** The batch whose rows are appended next. */
    void expect(Rows batch, long nowMillis) {
        cursors = batch.cursors();
        offsets = batch.records().offsets;
        if (today != TimeUnit.MILLISECONDS.toDays(nowMillis)) {
            today = TimeUnit.MILLISECONDS.toDays(nowMillis);
            seenToday.clear();
        }
    }

    /** Lets go of the last batch. */
    void forget() {
        cursors = new Cursor[0];
        offsets = new long[0];
    }

    @Override
    public Offsets opened(String partition) {
        if (seenToday.add(partition) && seenToday.size() > MAX_PARTITIONS_A_DAY) {
            throw new WeirException("the records fall into more than " + MAX_PARTITIONS_A_DAY + " partitions, such as "
                    + partition + "; partition by something coarser, such as day(c) or bucket(16, c), in a new table");
        }
        return new Offsets();
    }

    @Override
    public void appended(Offsets behind, int[] selection, int from, int to) {
        behind.add(cursors, offsets, selection, from, to);
        rows += to - from;
    }

    @Override
    public void closed(ClosedFile closed, Offsets behind, long openedMillis) {
        rows -= closed.file().rows();
        sink.closed(closed, behind, openedMillis);
    }
}
