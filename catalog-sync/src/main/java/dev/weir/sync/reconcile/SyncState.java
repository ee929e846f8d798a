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
 */
record SyncState(long version, long watermarkMillis, boolean cataloged, String sweptTo, Map<String, Route> routes) {
    static final SyncState EMPTY = new SyncState(0, 0, false, "", Map.of());

    SyncState withRoutes(Map<String, Route> changed) {
        return new SyncState(version, watermarkMillis, cataloged, sweptTo, new TreeMap<>(changed));
    }

    List<String> partitionsWhere(Predicate<Route> test) {
        return routes.entrySet().stream()
                .filter(route -> test.test(route.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }
}
