package dev.weir.ingest.landing;

import dev.weir.table.ledger.OffsetSet;
import java.util.HashMap;
import java.util.Map;

/** The offsets behind one buffer, by Kafka partition. */
final class Offsets {
    private final Map<Cursor, Part> parts = new HashMap<>(4);

    /** @param eventTimeBefore how far the Kafka partition's event time had got without these records */
    private record Part(OffsetSet.Builder offsets, long eventTimeBefore) {}

    OffsetSet.Builder of(Cursor cursor) {
        return parts.computeIfAbsent(cursor, key -> new Part(new OffsetSet.Builder(), key.eventTimeMillis)).offsets;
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
