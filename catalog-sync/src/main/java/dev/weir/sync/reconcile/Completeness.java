package dev.weir.sync.reconcile;

import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.partition.PartitionTime;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Which partitions' event time has passed. Those still open are indexed, so a pass does not visit the others. */
final class Completeness {
    private final NavigableMap<Long, Set<String>> openByEnd = new TreeMap<>();
    private @Nullable PartitionTime time;
    private Head head;
    private long indexedVersion;
    private long announcedMillis;
    private long watermarkMillis;

    Completeness(Head head) {
        this.head = head;
    }

    /** @return the partitions that have become complete since the state was stored */
    List<String> advance(Snapshot snapshot, SyncState state) {
        head = snapshot.head();
        time = head.exists() ? new PartitionTime(head.requireDefinition()) : null;
        long announced = head.layout() > state.version() ? 0 : state.watermarkMillis();
        if (announced < announcedMillis) {
            indexedVersion = 0;
        }
        announcedMillis = announced;
        watermarkMillis = Math.max(announced, head.watermarkMillis());
        if (watermarkMillis == 0) {
            return List.of();
        }
        for (Partition partition : snapshot.changedSince(indexedVersion)) {
            openByEnd
                    .computeIfAbsent(endOf(partition.path()), end -> new TreeSet<>())
                    .add(partition.path());
        }
        indexedVersion = snapshot.version();
        openByEnd.remove(Long.MAX_VALUE);
        openByEnd.headMap(announcedMillis, true).clear();
        return openByEnd.headMap(watermarkMillis, true).values().stream()
                .flatMap(Set::stream)
                .filter(path -> !snapshot.partition(path).dropped())
                .toList();
    }

    long watermarkMillis() {
        return watermarkMillis;
    }

    boolean isComplete(String partition) {
        return watermarkMillis > 0 && endOf(partition) <= watermarkMillis;
    }

    boolean wasAnnounced(String partition) {
        return announcedMillis > 0 && endOf(partition) <= announcedMillis;
    }

    private long endOf(String partition) {
        Instant end = time == null || !PartitionTree.belongs(head, partition) ? null : time.endOf(partition);
        return end == null ? Long.MAX_VALUE : end.toEpochMilli();
    }
}
