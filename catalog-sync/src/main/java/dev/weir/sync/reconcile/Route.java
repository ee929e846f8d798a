package dev.weir.sync.reconcile;

import dev.weir.table.directory.Directory;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of a partition that is not at rest in its home.
 *
 * @param away whether readers are pointed at a side directory
 * @param rewrittenAt the rewrite that the home's timer belongs to
 * @param leftMillis by generation, or {@link Directory#HOME}: when readers were last pointed there, or {@link #WATCHED}
 * @param dueMillis when to look again, even if no commit touches it
 * @param problem why it does not show its latest commit
 * @param seen null if nothing is known of its directories
 */
record Route(
        boolean away,
        long rewrittenAt,
        Map<String, Long> leftMillis,
        long dueMillis,
        @Nullable String problem,
        @Nullable Sighting seen) {
    static final long WATCHED = -1;

    /** In place of a route, for a partition that has none. */
    static Route atRest(long shownVersion) {
        return new Route(false, 0, Map.of(), 0, null, shownVersion == 0 ? null : Sighting.atRest(shownVersion));
    }

    /** Whether the last move was to a side directory, even if it was cut short. */
    boolean leadsAway() {
        String whole = seen == null ? null : seen.whole();
        return whole == null ? away : !whole.equals(Directory.HOME);
    }

    Route withSeen(Sighting sighting) {
        return new Route(away, rewrittenAt, leftMillis, dueMillis, problem, sighting);
    }

    Route stuck(String reason, long retryMillis) {
        return new Route(away, rewrittenAt, leftMillis, retryMillis, reason, seen);
    }
}
