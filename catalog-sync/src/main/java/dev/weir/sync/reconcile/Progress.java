package dev.weir.sync.reconcile;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far a table's sync has come.
 *
 * @param version the last commit shown
 * @param away partitions that readers find in a side directory
 * @param unsettled those, and the ones that still have a directory to clear
 * @param problems by partition, why it is behind
 */
public record Progress(long version, List<String> away, List<String> unsettled, Map<String, String> problems) {
    static Progress of(SyncState state) {
        Map<String, String> problems = new TreeMap<>();
        state.routes().forEach((partition, route) -> {
            if (route.problem() != null) {
                problems.put(partition, route.problem());
            }
        });
        return new Progress(
                state.version(), state.partitionsWhere(Route::away), state.partitionsWhere(route -> true), problems);
    }
}
