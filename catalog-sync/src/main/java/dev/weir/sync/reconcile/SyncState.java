package dev.weir.sync.reconcile;

import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.table.definition.TableName;
import dev.weir.table.directory.Directory;
import dev.weir.table.partition.PartitionPath;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How far a table's sync has come, as one reconciler hands it to the next.
 *
 * @param version every commit up to this one is shown, but for routes with a problem
 * @param watermarkMillis partitions that end by this time have been marked complete
 * @param cataloged whether a metastore has been told of the table
 * @param sweptTo the last partition that a sweep reached, or empty to start at the first
 * @param nextEndMillis no partition that is not yet complete ends before this time
 * @param sweepAfterMillis a large table is not swept again before this time
 */
public record SyncState(
        long version,
        long watermarkMillis,
        long nextEndMillis,
        boolean cataloged,
        String sweptTo,
        long sweepAfterMillis,
        Map<String, Route> routes) {
    public static final SyncState EMPTY = new SyncState(0, 0, 0, false, "", 0, Map.of());

    SyncState withRoutes(Map<String, Route> changed) {
        return new SyncState(
                version, watermarkMillis, nextEndMillis, cataloged, sweptTo, sweepAfterMillis, new TreeMap<>(changed));
    }

    Route route(String partition) {
        Route route = routes.get(partition);
        return route != null ? route : Route.atRest(version);
    }

    /** No later pass needs an entry up to this one. A partition that is stuck is judged from its last look on. */
    public long entriesNeededAfter() {
        return routes.values().stream()
                .filter(route -> route.problem() != null)
                .flatMap(route -> Stream.ofNullable(route.seen()))
                .mapToLong(Sighting::version)
                .reduce(version, Math::min);
    }

    /** The partitions that readers find in a side directory. */
    public List<String> away() {
        return partitionsWhere(Route::away);
    }

    /** When the grace period of the last of their homes began. */
    public long homesLeftMillis() {
        return routes.values().stream()
                .filter(Route::away)
                .mapToLong(route -> route.leftMillis().getOrDefault(Directory.HOME, Route.WATCHED))
                .max()
                .orElse(0);
    }

    /** When a pass has work even if no commit comes. */
    public long dueMillis() {
        return routes.values().stream().mapToLong(Route::dueMillis).min().orElse(Long.MAX_VALUE);
    }

    /** Those, and the ones that still have a directory to clear. */
    public List<String> unsettled() {
        return partitionsWhere(route -> true);
    }

    /** Whether every partition is at rest, but for those that were rewritten after this version. */
    public boolean hasSettled(long through) {
        return routes.values().stream().allMatch(route -> route.rewrittenAt() > through);
    }

    /** Those whose directory readers of the partition are or lately were pointed at. */
    public Set<String> generationsWatched(String partition) {
        return route(partition).leftMillis().keySet();
    }

    /** Those that do not show their latest commit. */
    public List<String> stuck() {
        return partitionsWhere(route -> route.problem() != null);
    }

    /** @throws WeirException that says why the first is */
    public void requireNoneStuck(TableName table) {
        List<String> stuck = stuck();
        if (!stuck.isEmpty()) {
            throw new WeirException(table + ", partition " + PartitionPath.describe(stuck.get(0))
                    + (stuck.size() > 1 ? " and " + (stuck.size() - 1) + " more" : "") + ": "
                    + requireNonNull(routes.get(stuck.get(0))).problem());
        }
    }

    List<String> partitionsWhere(Predicate<Route> test) {
        return routes.entrySet().stream()
                .filter(route -> test.test(route.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }
}
