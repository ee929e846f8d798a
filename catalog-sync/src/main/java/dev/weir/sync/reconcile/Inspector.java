package dev.weir.sync.reconcile;

import dev.weir.table.HiveTable;
import dev.weir.table.directory.Inventory;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Looks for {@link Interference} before a partition moves, and follows it or stops the partition. */
final class Inspector {
    /**
     * @param conflicts by partition, why it stops
     * @param changed partitions whose inventory is now out of date
     */
    record Findings(Map<String, String> conflicts, Set<String> changed) {
        boolean concern(String partition) {
            return conflicts.containsKey(partition) || changed.contains(partition);
        }
    }

    private final HiveTable table;
    private final Adopter adopter;
    private final RecentCommits commits;
    private final boolean accepts;
    private final Set<String> accepted = new TreeSet<>();

    /** @param accepts whether to go on despite the conflicts that an earlier pass reported */
    Inspector(HiveTable table, Adopter adopter, RecentCommits commits, boolean accepts) {
        this.table = table;
        this.adopter = adopter;
        this.commits = commits;
        this.accepts = accepts;
    }

    Findings inspect(Head head, List<Inventory> inventories, SyncState state) throws IOException {
        Findings findings = new Findings(new TreeMap<>(), new TreeSet<>());
        List<DataFile> deleted = new ArrayList<>();
        List<DataFile> lookalikes = new ArrayList<>();
        for (Inventory inventory : inventories) {
            String path = inventory.partition().path();
            Route route = state.route(path);
            Interference interference = interference(head, inventory, route, state.version());
            String conflict = interference.conflict("run weir sync --accept " + table);
            if (conflict != null && accepts && conflict.equals(route.problem())) {
                accepted.add(path);
                inventory.directories().forEach(directory -> lookalikes.addAll(inventory.lookalikesIn(directory)));
            } else if (conflict != null && !accepted.contains(path)) {
                findings.conflicts.put(path, conflict);
                continue;
            }
            deleted.addAll(interference.deleted());
        }
        adopter.restamp(head, lookalikes);
        adopter.followDeletes(head, deleted);
        Stream.concat(lookalikes.stream(), deleted.stream()).forEach(file -> findings.changed.add(file.partition()));
        return findings;
    }

    private Interference interference(Head head, Inventory inventory, Route route, long shown) throws IOException {
        Partition partition = inventory.partition();
        Sighting seen = route.seen();
        if (seen == null || head.layout() > seen.version() || !Move.isListed(head, partition)) {
            return new Interference(inventory, null, new RecentCommits.Changes());
        }
        // Appends alone take nothing from a home, so a partition at rest needs no entry read.
        long touchedAt = seen.files().isEmpty() && route.leftMillis().isEmpty()
                ? partition.rewrittenAt()
                : partition.changedAt();
        if (touchedAt <= seen.version()) {
            return new Interference(inventory, seen, new RecentCommits.Changes());
        }
        // A commit that has been shown since would have led to another look. So would one that has been trimmed.
        long after = Math.max(
                seen.version(), route.problem() == null ? shown : table.ledger().oldest());
        return new Interference(inventory, seen, commits.between(after, head.version(), partition.path()));
    }
}
