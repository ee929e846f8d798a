package dev.weir.table.directory;

import dev.weir.table.Shelf;
import dev.weir.table.Table;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.FileInfo;
import java.util.ArrayList;
import java.util.List;

/**
 * Says whether a data file may be deleted. Apart from these cases, only a writer deletes anything: its own files, when
 * it knows that they are in no commit.
 */
public final class Deletions {
    private Deletions() {}

    /** Whether a staged file, or a side directory that no commit names, is Weir's and can never be committed. */
    public static boolean isAbandoned(Head head, String name) {
        return FileNames.isOwn(head, name) && FileNames.seenBy(name) < head.fence();
    }

    /**
     * What may go from the home, or from a side directory that is committed or abandoned.
     *
     * @param watched whether a query may still be reading the directory
     * @param shown the directory that readers are pointed at
     */
    public static List<FileInfo> allowedIn(Inventory inventory, Directory directory, boolean watched, Directory shown) {
        if (watched) {
            return List.of();
        }
        List<FileInfo> allowed = new ArrayList<>(inventory.staleIn(directory));
        for (DataFile file : inventory.keptIn(directory)) {
            if (isSpare(file, directory, inventory.home(), shown)) {
                allowed.add(directory.copyOf(file));
            }
        }
        return allowed;
    }

    /** @param head read after the shelf was listed */
    static boolean hasExpired(Table table, Head head, Shelf shelf) {
        return head.edited() == null || shelf.editVersion() <= head.purgedAt() || !table.remembers(shelf.editMillis());
    }

    /** A file that is still wanted stays in the home for good, and where it was written until it has reached the home. */
    private static boolean isSpare(DataFile file, Directory directory, Directory home, Directory shown) {
        if (directory.isHome()) {
            return false;
        }
        return home.holds(file) || (shown.holds(file) && !directory.isOriginOf(file));
    }
}
