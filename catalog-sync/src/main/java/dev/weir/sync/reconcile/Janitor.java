package dev.weir.sync.reconcile;

import dev.weir.base.WeirException;
import dev.weir.table.HiveTable;
import dev.weir.table.Layout;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.directory.Deletions;
import dev.weir.table.directory.Inventory;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Fence;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.TrimmedException;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.LoggerFactory;

/** Cleans up after writers that died. It fences first, since a writer that looks dead may only be slow. */
record Janitor(HiveTable table, Duration abandonedAfter, SyncMeters meters) {
    /** So that only a writer that was frozen for this long is left in doubt about its commit. */
    private static final Duration ENTRIES_KEPT = Duration.ofHours(1);

    /** Removes the entries that neither sync nor the table's history needs. Nothing waits for that, so it fails no pass. */
    void trimLedger(SyncState state) throws IOException {
        try {
            Duration keep = Collections.max(List.of(table.keepHistory(), ENTRIES_KEPT));
            table.ledger().trimmer().upkeep(state.entriesNeededAfter(), keep);
        } catch (TrimmedException | CommitRefusedException anotherCameFirst) {
            // The next sweep looks again.
        } catch (WeirException e) {
            LoggerFactory.getLogger(Janitor.class).warn("{}: its ledger cannot be trimmed: {}", table, e.getMessage());
        }
    }

    /** @return by partition, the side directories that hold something and that no route knows */
    Map<String, Set<String>> sweep(SyncState state) throws IOException {
        Snapshot snapshot = table.snapshot();
        Head head = snapshot.head();
        table.staging().publish(head);
        table.deleteSpentDeadLetters(head);
        Map<String, Long> touchedMillis = new TreeMap<>();
        for (FileInfo file : table.store().list(table.layout().staging())) {
            String name = file.name().replace(Layout.STAGED_SUFFIX, "");
            if (FileNames.isOwn(head, name)) {
                touchedMillis.put(name, file.modifiedMillis());
            }
        }
        List<String> staged = List.copyOf(touchedMillis.keySet());
        Map<String, Set<String>> sides = new TreeMap<>();
        for (FileInfo side : table.store().list(table.layout().sides())) {
            if (side.isDirectory() && FileNames.isOwn(head, side.name())) {
                PartitionTree.walk(table.store(), table.layout().side(side.name(), ""))
                        .forEach((partition, files) -> {
                            if (state.route(partition).leftMillis().containsKey(side.name())) {
                                return;
                            }
                            sides.computeIfAbsent(partition, first -> new TreeSet<>())
                                    .add(side.name());
                            if (!Inventory.generationsOf(head, snapshot.partition(partition))
                                    .contains(side.name())) {
                                touchedMillis.merge(side.name(), side.modifiedMillis(), Math::max);
                                files.forEach(
                                        file -> touchedMillis.merge(side.name(), file.modifiedMillis(), Math::max));
                            }
                        });
            }
        }
        long floor = floorAbove(touchedMillis, head.fence());
        Head fenced = floor > head.fence() ? table.ledger().commit(new Fence(floor)) : head;
        table.staging().publish(fenced);
        List<String> abandoned = staged.stream()
                .filter(name -> Deletions.isAbandoned(fenced, name))
                .toList();
        table.staging().discard(abandoned);
        meters.abandoned().increment(abandoned.size());
        return sides;
    }

    /** The floor that shuts out as much abandoned work as it can without any that is still going on. */
    private long floorAbove(Map<String, Long> touchedMillis, long fence) {
        long cutOff = table.nowMillis() - abandonedAfter.toMillis();
        long limit = touchedMillis.entrySet().stream()
                .filter(work -> work.getValue() > cutOff)
                .mapToLong(work -> FileNames.seenBy(work.getKey()))
                .filter(seen -> seen >= fence)
                .min()
                .orElse(Long.MAX_VALUE);
        long version = table.lastSeen().version();
        return touchedMillis.keySet().stream()
                        .mapToLong(FileNames::seenBy)
                        .filter(seen -> seen < limit && seen <= version)
                        .max()
                        .orElse(-1)
                + 1;
    }
}
