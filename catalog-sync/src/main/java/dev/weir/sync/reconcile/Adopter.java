package dev.weir.sync.reconcile;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.read.UnreadableFileException;
import dev.weir.table.HiveTable;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.directory.Directory;
import dev.weir.table.directory.Inventory;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Adopt;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits what other engines have added to the directories, and taken from them. */
final class Adopter {
    private static final Logger LOG = LoggerFactory.getLogger(Adopter.class);

    private final HiveTable table;

    private final SyncMeters meters;
    private final Set<String> unreadable = new HashSet<>();

    Adopter(HiveTable table, SyncMeters meters) {
        this.table = table;
        this.meters = meters;
    }

    /** @return the partitions whose inventory is now out of date */
    Set<String> adopt(Head head, List<Inventory> inventories) throws IOException {
        List<DataFile> found = new ArrayList<>();
        List<DataFile> lost = new ArrayList<>();
        List<DataFile> forgotten = new ArrayList<>();
        for (Inventory inventory : inventories) {
            if (PartitionTree.belongs(head, inventory.partition().path())) {
                for (Directory directory : inventory.directories()) {
                    addStrangers(inventory, directory, found);
                }
            }
            lost.addAll(inventory.lost());
            forgotten.addAll(inventory.forgettable());
        }
        Set<String> changed = new TreeSet<>();
        Stream.of(found, lost, forgotten).flatMap(List::stream).forEach(file -> changed.add(file.partition()));
        if (!found.isEmpty()) {
            table.requirePlain();
        }
        if (!changed.isEmpty() && commit(new Adopt(head.version(), found, lost, forgotten))) {
            meters.adopted().increment(found.size());
            if (!found.isEmpty()) {
                LOG.info("{}: adopted {} files that another engine wrote", table, found.size());
            }
            reportLost(lost);
        }
        return changed;
    }

    /** Retires files that someone has deleted from one directory, so that their copies in others go too. */
    void followDeletes(Head head, List<DataFile> files) throws IOException {
        if (files.isEmpty()) {
            return;
        }
        List<Rewrite.Part> parts = new ArrayList<>();
        files.stream()
                .collect(groupingBy(DataFile::partition, TreeMap::new, mapping(DataFile::name, toList())))
                .forEach((partition, names) -> parts.add(new Rewrite.Part(partition, names, List.of(), false)));
        if (commit(new Rewrite(Rewrite.Operation.DELETE, head.version(), table.uniqueName(), parts, null))) {
            reportLost(files);
        }
    }

    /** Ends the drop of an external table's partition that someone has listed again, so that its files are adopted. */
    void takeBack(Head head, String partition) throws IOException {
        Rewrite.Part part = new Rewrite.Part(partition, List.of(), List.of(), false);
        commit(new Rewrite(Rewrite.Operation.ALTER, head.version(), table.uniqueName(), List.of(part), null));
    }

    /** Takes each of these retired files to be the one that now has its name. */
    void restamp(Head head, List<DataFile> files) throws IOException {
        if (!files.isEmpty()) {
            commit(new Adopt(head.version(), List.of(), List.of(), List.of(), files));
        }
    }

    /** Comes straight after the deletes, so that a new file of the same name and size is not doubted. */
    void forget(Head head, List<DataFile> files) throws IOException {
        if (!files.isEmpty()) {
            commit(new Adopt(head.version(), List.of(), List.of(), files));
        }
    }

    /** Returns false if the ledger has moved on, and the directories must be listed again. */
    private boolean commit(Action action) throws IOException {
        try {
            table.ledger().commit(action);
            return true;
        } catch (CommitRefusedException e) {
            LOG.debug("{}: looking again", table, e);
            return false;
        }
    }

    private void reportLost(List<DataFile> files) {
        meters.lost().increment(files.size());
        for (DataFile file : files) {
            LOG.warn(
                    "{}: {} in {} was deleted or replaced outside Weir; its {} rows have left the table",
                    table,
                    file.firstName(),
                    PartitionPath.describe(file.partition()),
                    file.rows());
        }
    }

    private void addStrangers(Inventory inventory, Directory directory, List<DataFile> found) throws IOException {
        for (FileInfo file : inventory.strangersIn(directory)) {
            String path = directory.path(file.name());
            try (ParquetFile footer = table.store().footer(path)) {
                found.add(table.describe(inventory.partition().path(), directory.generation(), file, footer.rows()));
                unreadable.remove(path);
            } catch (UnreadableFileException e) {
                // Perhaps it is still being written.
                if (unreadable.add(path)) {
                    LOG.warn("{}: left alone: {}", table, e.getMessage());
                }
            } catch (FileNotFoundException | NoSuchFileException e) {
                LOG.debug("{} went before it could be adopted", path, e);
            }
        }
    }
}
