package dev.weir.ingest.shuffle;

import dev.weir.table.ledger.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Event times that one writer has seen. Each holds only once the ledger has every offset up to it, and most of those are
 * other writers'. Safe for many threads.
 */
public final class EventTimes {
    private static final int MAX_WAITING = 1000;

    /** By source, then by the offset that the ledger must reach. */
    private final Map<String, TreeMap<Long, Long>> waiting = new HashMap<>();

    /** @param source its time holds once the ledger has its offsets */
    public synchronized void seen(Source source) {
        TreeMap<Long, Long> times = waiting.computeIfAbsent(source.key(), key -> new TreeMap<>());
        if (times.size() >= MAX_WAITING) {
            times.pollLastEntry();
        }
        times.merge(source.offsets().end(), source.eventTimeMillis(), Math::max);
    }

    /** The latest time that holds for this source of the ledger's, or 0. */
    public synchronized long proven(Source source) {
        TreeMap<Long, Long> times = waiting.get(source.key());
        if (times == null) {
            return 0;
        }
        NavigableMap<Long, Long> passed = times.headMap(source.offsets().floor(), true);
        long latest = passed.values().stream().mapToLong(Long::longValue).max().orElse(0);
        if (latest <= source.eventTimeMillis()) {
            passed.clear();
        }
        return latest;
    }
}
