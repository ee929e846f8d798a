package dev.weir.ingest.shuffle;

import dev.weir.ingest.landing.Cursor;
import dev.weir.ingest.landing.Fetched;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Turns shuffled records back into those of the table's topics, and lets each offset through once, and only if the
 * ledger lacks it. It lasts as long as the landing that it feeds.
 */
public final class Arrivals {
    private record Key(Uuid topicId, int partition) {}

    private static final class Inflow {
        final Cursor cursor;
        /** In the ledger, or let through before the last {@link Arrivals#seal}. */
        OffsetSet known;

        OffsetSet.Builder recent = new OffsetSet.Builder();
        OffsetSet gapsSinceSeal = OffsetSet.EMPTY;
        /** One past the highest offset let through. */
        long end;

        OffsetSet.Builder gaps = new OffsetSet.Builder();
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();

        Inflow(Source source) {
            cursor = Cursor.scattered(source);
            known = source.offsets();
        }

        void admit(Provenance origin, ConsumerRecord<ByteBuffer, ByteBuffer> shuffled) {
            long offset = origin.offset();
            long gapEnd = origin.isGap() ? offset + 1 : offset;
            if (origin.gapFrom() < gapEnd) {
                gaps.addRange(origin.gapFrom(), gapEnd);
            }
            if (!origin.isGap() && !known.contains(offset) && !recent.contains(offset)) {
                recent.add(offset);
                end = Math.max(end, offset + 1);
                records.add(origin.restore(cursor.range.partition().topic(), shuffled.value(), shuffled.headers()));
            }
            cursor.noteLeaderEpoch(origin.leaderEpoch());
        }
    }

    private final Table table;
    private final Map<Key, Optional<Inflow>> inflows = new HashMap<>();
    private long newestTimestampMillis;

    public Arrivals(Table table) {
        this.table = table;
    }

    /** The latest Kafka timestamp that has arrived, or 0. */
    public long newestTimestampMillis() {
        return newestTimestampMillis;
    }

    /** What cannot be placed is dropped. If it stood for a record, the sweep finds that missing. */
    public List<Fetched> admit(Iterable<ConsumerRecord<ByteBuffer, ByteBuffer>> shuffled) throws IOException {
        Set<Inflow> touched = new LinkedHashSet<>();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : shuffled) {
            Provenance origin = Provenance.parse(record.key());
            Inflow inflow = origin == null ? null : inflow(new Key(origin.topicId(), origin.partition()));
            if (origin != null && inflow != null) {
                inflow.admit(origin, record);
                touched.add(inflow);
                newestTimestampMillis = Math.max(newestTimestampMillis, origin.timestamp());
            }
        }
        List<Fetched> fetched = new ArrayList<>();
        for (Inflow inflow : touched) {
            OffsetSet gaps = inflow.gaps.build().minus(inflow.known);
            if (!gaps.isEmpty()) {
                inflow.known = inflow.known.union(gaps);
                inflow.gapsSinceSeal = inflow.gapsSinceSeal.union(gaps);
            }
            fetched.add(Fetched.scattered(inflow.cursor, inflow.records, gaps));
            inflow.records = new ArrayList<>();
            inflow.gaps = new OffsetSet.Builder();
        }
        return fetched;
    }

    private @Nullable Inflow inflow(Key key) throws IOException {
        Optional<Inflow> inflow = inflows.get(key);
        if (inflow == null) {
            String name = Source.key(key.topicId.toString(), key.partition);
            Head head = table.lastSeen().sources().containsKey(name) ? table.lastSeen() : table.head();
            inflow = Optional.ofNullable(head.sources().get(name)).map(Inflow::new);
            inflows.put(key, inflow);
        }
        return inflow.orElse(null);
    }

    /** For each Kafka partition, the latest event time decoded, with all the offsets up to the highest let through. */
    public List<Source> eventTimes() {
        return inflows.values().stream()
                .flatMap(Optional::stream)
                .map(inflow -> inflow.cursor.source(OffsetSet.below(inflow.end)))
                .toList();
    }

    /** The offsets let through since the last call. */
    public List<Source> seal() {
        Head head = table.lastSeen();
        List<Source> sealed = new ArrayList<>();
        inflows.values().removeIf(Optional::isEmpty);
        for (Optional<Inflow> each : inflows.values()) {
            Inflow inflow = each.orElseThrow();
            OffsetSet recent = inflow.recent.build().union(inflow.gapsSinceSeal);
            inflow.recent = new OffsetSet.Builder();
            inflow.gapsSinceSeal = OffsetSet.EMPTY;
            inflow.known = inflow.known.union(recent).union(inflow.cursor.range.landed(head));
            if (!recent.isEmpty()) {
                sealed.add(inflow.cursor.range.source(recent));
            }
        }
        return sealed;
    }
}
