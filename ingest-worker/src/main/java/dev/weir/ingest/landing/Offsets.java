package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.table.ledger.OffsetSet;
import java.util.HashMap;
import java.util.Map;

/** The offsets behind one buffer, by Kafka partition. */
final class Offsets {
    private static final ThreadLocal<int[]> LOWS = ThreadLocal.withInitial(() -> new int[Batch.MAX_ROWS]);

    private final Map<Cursor, Part> parts = new HashMap<>(4);

    /** @param eventTimeBefore how far the Kafka partition's event time had got without these records */
    private record Part(OffsetSet.Builder offsets, long eventTimeBefore) {}

    OffsetSet.Builder of(Cursor cursor) {
        return parts.computeIfAbsent(cursor, key -> new Part(new OffsetSet.Builder(), key.eventTimeMillis)).offsets;
    }

    /** Adds those of the rows {@code selection[from]} to {@code selection[to - 1]}, which come in long runs from one Kafka partition. */
    @SuppressWarnings("ReferenceEquality")
    void add(Cursor[] cursors, long[] offsets, int[] selection, int from, int to) {
        int[] lows = LOWS.get();
        for (int at = from; at < to; ) {
            Cursor cursor = cursors[selection[at]];
            long high = offsets[selection[at]] >>> Integer.SIZE;
            int count = 0;
            for (;
                    at < to && cursors[selection[at]] == cursor && offsets[selection[at]] >>> Integer.SIZE == high;
                    at++) {
                lows[count++] = (int) offsets[selection[at]];
            }
            of(cursor).addAll(high, lows, count);
        }
    }

    void drainTo(Map<Cursor, OffsetSet> sets) {
        parts.forEach((cursor, part) -> sets.merge(cursor, part.offsets.build(), OffsetSet::union));
        parts.clear();
    }

    /** Lowers each Kafka partition's time to the one that holds while these records are uncommitted. */
    void holdBack(Map<Cursor, Long> eventTimes) {
        parts.forEach((cursor, part) -> eventTimes.merge(cursor, part.eventTimeBefore, Math::min));
    }
}
