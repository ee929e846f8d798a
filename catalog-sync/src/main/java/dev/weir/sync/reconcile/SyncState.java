package dev.weir.sync.reconcile;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What one reconciler hands to the next.
 *
 * @param version every commit up to this one is shown, but for routes with a problem
 * @param watermarkMillis partitions that end by this time have been marked complete
 * @param cataloged whether a metastore has been told of the table
 * @param sweptTo the last partition that a sweep reached, or empty to start at the first
 * @param nextEndMillis no partition that is not yet complete ends before this time
 * @param sweepAfterMillis a large table is not swept again before this time
 */
record SyncState(
        long version,
        long watermarkMillis,
        long nextEndMillis,
        boolean cataloged,
        String sweptTo,
        long sweepAfterMillis,
        Map<String, Route> routes) {
    static final SyncState EMPTY = new SyncState(0, 0, 0, false, "", 0, Map.of());

    SyncState withRoutes(Map<String, Route> changed) {
        return new SyncState(
                version, watermarkMillis, nextEndMillis, cataloged, sweptTo, sweepAfterMillis, new TreeMap<>(changed));
    }

    List<String> partitionsWhere(Predicate<Route> test) {
        return routes.entrySet().stream()
                .filter(route -> test.test(route.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }
}
