package dev.weir.ingest.shuffle;

import static java.util.Objects.requireNonNull;

import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.kafka.GroupOffsets;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.Table;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import dev.weir.table.partition.PartitionTime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;

/**
 * Tells the ledger how far event time has got in each Kafka partition, and lag tools how far the ledger has. Under a
 * shuffle no writer can say so with its own commit.
 */
final class Watermarks {
    private static final int MAX_WAITING = 1000;

    private final Positions positions;
    private final Table table;
    private final GroupOffsets lagTools;
    private final Runnable onCommit;
    private final Map<String, Quiet> quiet = new HashMap<>();
    /** Event times that this writer has seen: by source, then by the offset that the ledger must reach. */
    private final Map<String, NavigableMap<Long, Long>> waiting = new ConcurrentHashMap<>();

    private record Quiet(long end, long sinceMillis) {}

    Watermarks(Positions positions, String group, Runnable onCommit) {
        this.positions = positions;
        this.table = positions.table();
        this.lagTools = new GroupOffsets(positions.kafka(), group);
        this.onCommit = onCommit;
    }

    /** @param source its time holds once the ledger has its offsets, most of which are other writers' */
    void seen(Source source) {
        NavigableMap<Long, Long> times = timesOf(source);
        if (times.size() >= MAX_WAITING) {
            times.pollLastEntry();
        }
        times.merge(source.offsets().end(), source.eventTimeMillis(), Math::max);
    }

    /** The latest time that holds for this source of the ledger's, or 0. */
    private long proven(Source source) {
        NavigableMap<Long, Long> passed =
                timesOf(source).headMap(source.offsets().floor(), true);
        passed.values().removeIf(time -> time <= source.eventTimeMillis());
        return passed.values().stream().reduce(0L, Math::max);
    }

    private NavigableMap<Long, Long> timesOf(Source source) {
        return waiting.computeIfAbsent(source.key(), key -> new ConcurrentSkipListMap<>());
    }

    /** @param leading whether this worker is the one that finds Kafka partitions idle */
    synchronized void advance(List<LogRange> ranges, boolean leading) throws IOException {
        long now = table.nowMillis();
        for (LogRange range : ranges) {
            quiet.merge(range.key(), new Quiet(range.end(), now), (old, seen) -> old.end == seen.end ? old : seen);
        }
        long limit = now - Landing.idleMillis(positions.feed());
        commit(ranges, range -> leading && requireNonNull(quiet.get(range.key())).sinceMillis < limit);
        if (leading) {
            lagTools.report(ranges, table, false);
        }
    }

    /** @param silent Kafka partitions that count as idle, since there is no time to wait */
    synchronized void finish(List<LogRange> ranges, Set<String> silent) throws IOException {
        table.head();
        commit(ranges, range -> silent.contains(range.key()));
        lagTools.report(ranges, table, true);
    }

    private void commit(List<LogRange> ranges, Predicate<LogRange> isSilent) throws IOException {
        Head head = table.lastSeen();
        TableDefinition definition = head.definition();
        boolean timed = definition != null && PartitionTime.eventTimeKey(definition) != null;
        List<Source> news = new ArrayList<>();
        for (LogRange range : ranges) {
            Source source = range.in(head);
            if (source != null) {
                long time = proven(source);
                boolean idle = range.lag(head) == 0 && (source.idle() || isSilent.test(range));
                // Any other table only needs to know that it has had rows.
                if (timed
                        ? time > source.eventTimeMillis() || idle != source.idle()
                        : time > 0 && source.eventTimeMillis() == 0) {
                    news.add(new Source(
                            source.topic(), source.topicId(), source.partition(), OffsetSet.EMPTY, time, idle));
                }
            }
        }
        if (!news.isEmpty()) {
            positions.note(head, news);
            onCommit.run();
        }
    }
}
