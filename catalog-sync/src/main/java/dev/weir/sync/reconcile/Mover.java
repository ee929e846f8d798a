package dev.weir.sync.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.HiveTable;
import dev.weir.table.Shelf;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.directory.Directory;
import dev.weir.table.directory.Inventory;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** The reconciler's changes to directories, each made under the lease. */
record Mover(HiveTable table, Lease lease) {
    private static final byte[] GUARD_TEXT = """
            Weir is swapping the files in this directory, so a query would see rows twice or not at all.
            Try again. If this file stays, run: weir sync --once
            """.getBytes(UTF_8);

    /** Returns false if a source has been deleted or replaced since it was listed. */
    boolean copy(Inventory inventory, List<DataFile> files, Directory target) throws IOException {
        for (DataFile file : files) {
            Directory source = inventory.holderOf(file);
            FileInfo listed = source == null ? null : source.copyOf(file);
            if (source == null
                    || listed == null
                    || !lease.send(() -> table.store().copy(source.path(listed.name()), target.path(file.name())))) {
                return false;
            }
            if (!listed.name().equals(file.name()) && !isUnchanged(source, listed)) {
                delete(target, file.name());
                return false;
            }
            target.added(file.name(), file.bytes());
        }
        return true;
    }

    /** A foreign writer may have reused the name since the listing, so any name but Weir's is checked again. */
    void delete(Inventory inventory, Directory directory, List<FileInfo> files) throws IOException {
        Shelf shelf = Shelf.current(table, table.lastSeen());
        Set<FileInfo> kept = shelf == null || files.isEmpty() ? Set.of() : Set.copyOf(inventory.staleIn(directory));
        for (FileInfo file : files) {
            table.requirePlain();
            boolean own = FileNames.isOwn(table.lastSeen(), file.name());
            if (shelf != null && kept.contains(file) && (own || isUnchanged(directory, file))) {
                shelve(directory.path(file.name()), shelf.path(inventory.nameOf(directory, file) + Shelf.KEPT), own);
            }
            if (own || isUnchanged(directory, file)) {
                delete(directory, file.name());
                deleteIfListed(directory, "." + file.name() + ".crc");
            }
        }
    }

    /** Another's file is linked or copied, since its name may be given to a new file while a move is under way. */
    private void shelve(String source, String target, boolean own) throws IOException {
        Store store = table.store();
        if (store.stat(target) == null) {
            lease.send(() -> own ? store.move(source, target) : store.copy(source, target));
        }
    }

    void guard(Directory home) throws IOException {
        lease.run(() -> table.store().put(home.path(PartitionTree.SWAP_GUARD), GUARD_TEXT));
        home.added(PartitionTree.SWAP_GUARD, GUARD_TEXT.length);
    }

    void unguard(Directory home) throws IOException {
        deleteIfListed(home, PartitionTree.SWAP_GUARD);
    }

    void create(Directory directory) throws IOException {
        table.store().createDirectory(directory.path());
    }

    /** Removes a directory that holds no data, and its empty parents below {@code root}. Never recursive. */
    void remove(Directory directory, String root) throws IOException {
        if (directory.visible().isEmpty()) {
            deleteIfListed(directory, Directory.SUCCESS);
            deleteIfListed(directory, "." + Directory.SUCCESS + ".crc");
            for (String path = directory.path();
                    path.length() > root.length();
                    path = path.substring(0, path.lastIndexOf('/'))) {
                lease.renewIfDue();
                table.store().deleteIfEmpty(path);
            }
        }
    }

    private void deleteIfListed(Directory directory, String name) throws IOException {
        if (directory.has(name)) {
            delete(directory, name);
        }
    }

    private void delete(Directory directory, String name) throws IOException {
        lease.run(() -> table.store().delete(directory.path(name)));
        directory.removed(name);
    }

    private boolean isUnchanged(Directory directory, FileInfo listed) throws IOException {
        FileInfo now = table.store().stat(directory.path(listed.name()));
        return now != null && now.bytes() == listed.bytes() && now.stamp().equals(listed.stamp());
    }
}
