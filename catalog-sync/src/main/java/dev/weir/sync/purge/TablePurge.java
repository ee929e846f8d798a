package dev.weir.sync.purge;

import dev.weir.sync.reconcile.SyncState;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import dev.weir.table.directory.Directory;
import dev.weir.table.directory.HistoryExpiry;
import dev.weir.table.directory.Inventory;
import dev.weir.table.directory.Unowned;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Fence;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.Trim;
import dev.weir.table.store.FileInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The purge of one table. It deletes no data file of a Hive table itself: it ends the history, fences what is under
 * way, and has the reconciler do what it would have done in time. So each step is safe beside any service, and after a kill.
 */
final class TablePurge {
    private final Table table;
    private final HiveTable ledger;
    private final Purge.Passes passes;
    private final List<String> unreached = new ArrayList<>();
    private final Set<String> staleCopies = new HashSet<>();
    private final Set<DataFile> retiredForeign = new HashSet<>();
    private long begunMillis;
    private long fence;
    private boolean hasTrash;

    TablePurge(Table table, HiveTable ledger, Purge.Passes passes) {
        this.table = table;
        this.ledger = ledger;
        this.passes = passes;
    }

    List<TableName> earlierNames() throws IOException {
        return ledger.store().list(ledger.layout().renamedFrom()).stream()
                .map(FileInfo::name)
                .filter(name -> !name.startsWith("."))
                .map(TableName::parse)
                .toList();
    }

    private boolean isIceberg() {
        return ledger.lastSeen().isIceberg();
    }

    /** From here on nothing needs what was deleted, except the queries that are running. */
    void begin() throws IOException {
        table.head();
        ledger.head();
        if (isIceberg()) {
            unreached.addAll(table.letGoOfEarlierStates());
        } else {
            passes.run(ledger, true);
            dropEmptyPartitions();
            long trimmedAt = trim(ledger.head(), List.of()).version();
            fence = ledger.ledger().commit(new Fence(trimmedAt + 1)).fence();
            noteStaleFiles(passes.run(ledger, true));
        }
        HistoryExpiry.run(table);
        hasTrash = !table.store().list(ledger.layout().trash()).isEmpty();
        begunMillis = table.nowMillis();
    }

    /** A partition's name is a value of the rows that it had. */
    private void dropEmptyPartitions() throws IOException {
        Snapshot snapshot = ledger.snapshot();
        if (!snapshot.head().exists()) {
            return;
        }
        try (PendingRewrite rewrite = ledger.rewrite(snapshot, Rewrite.Operation.COMPACT)) {
            snapshot.partitions().stream()
                    .filter(partition ->
                            partition.files().isEmpty() && !partition.path().isEmpty())
                    .forEach(partition -> rewrite.drop(partition.path()));
            rewrite.commit();
        } catch (CommitRefusedException fencedOrAltered) {
            dropEmptyPartitions();
        }
    }

    private Head trim(Head head, List<String> forgotten) throws IOException {
        ledger.publish(head);
        return ledger.ledger().commit(new Trim(head.version(), forgotten));
    }

    /** A partition that is rewritten again and again never comes to rest, so the files themselves are waited for. */
    private void noteStaleFiles(SyncState state) throws IOException {
        Snapshot snapshot = ledger.snapshot();
        for (String path : state.unsettled()) {
            Partition partition = snapshot.partition(path);
            retiredForeign.addAll(partition.retiredForeign());
            Inventory inventory = new Inventory(snapshot.head(), partition, partition, Map.of());
            for (String generation : state.generationsWatched(path)) {
                Directory directory = Directory.list(ledger, generation, path);
                inventory.ownStaleIn(directory).stream()
                        .filter(name -> FileNames.seenBy(name) < fence)
                        .forEach(name -> staleCopies.add(directory.path(name)));
            }
        }
    }

    /** Takes the steps that are due, and returns whether they were the last. */
    boolean advance(Duration grace) throws IOException {
        if (hasTrash && table.nowMillis() - begunMillis >= grace.toMillis()) {
            table.emptyTrash(grace);
            hasTrash = false;
        }
        if (isIceberg()) {
            return !hasTrash;
        }
        if (!passes.run(ledger, false).hasSettled(fence)) {
            return false;
        }
        for (Iterator<String> copies = staleCopies.iterator(); copies.hasNext(); copies.remove()) {
            if (table.store().stat(copies.next()) != null) {
                return false;
            }
        }
        Snapshot snapshot = ledger.snapshot();
        return !hasTrash
                && retiredForeign.stream()
                        .noneMatch(file -> snapshot.partition(file.partition())
                                .retiredForeign()
                                .contains(file));
    }

    /** Takes the names of dropped partitions out of the ledger, and returns what is left in the table's directories. */
    List<String> finish() throws IOException {
        SyncState shown = isIceberg() ? null : passes.run(ledger, false);
        Snapshot before = ledger.snapshot();
        Set<String> unsettled = shown == null ? Set.of() : Set.copyOf(shown.unsettled());
        List<String> forgotten = new ArrayList<>();
        for (Partition partition : before.changedSince(0)) {
            if ((shown == null || partition.changedAt() <= shown.version())
                    && !unsettled.contains(partition.path())
                    && isGone(partition)) {
                forgotten.add(partition.path());
                ledger.spellings().forget(partition.path());
                if (shown == null) {
                    removeHome(partition.path());
                }
            }
        }
        trim(before.head(), forgotten);
        Snapshot after = ledger.snapshot();
        if (shown == null) {
            // No reconciler works on an Iceberg table, and the last one's notes name partitions.
            deleteUnder(ledger.layout().sync(), file -> true);
        } else {
            // Sync then needs none of the entries, and its own log has moved past the partitions' names.
            passes.run(ledger, false);
            unreached.addAll(Unowned.in(ledger));
        }
        ledger.ledger().trimmer().erase(after);
        HistoryExpiry.run(table);
        deleteUnder(
                ledger.layout().work(),
                file -> file.name().matches("\\..*\\.tmp")
                        && file.modifiedMillis() < begunMillis - Purge.LONGEST_WRITE.toMillis());
        return unreached;
    }

    private boolean isGone(Partition partition) throws IOException {
        if (!partition.dropped()
                || partition.filesKept()
                || !partition.retiredForeign().isEmpty()) {
            return false;
        }
        return partition.released().isEmpty()
                || Directory.list(ledger, Directory.HOME, partition.path())
                        .visible()
                        .isEmpty();
    }

    /** What a Hive table left when it was converted. */
    private void removeHome(String partition) throws IOException {
        table.store().delete(ledger.layout().home(partition) + "/" + Directory.SUCCESS);
        for (String path = partition; !path.isEmpty(); path = path.substring(0, Math.max(0, path.lastIndexOf('/')))) {
            table.store().deleteIfEmpty(ledger.layout().home(path));
        }
    }

    private void deleteUnder(String directory, Predicate<FileInfo> which) throws IOException {
        for (Map.Entry<String, FileInfo> file : table.store().walk(directory).entrySet()) {
            if (which.test(file.getValue())) {
                table.store().delete(file.getKey());
            }
        }
    }
}
