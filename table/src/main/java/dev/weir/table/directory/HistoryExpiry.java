package dev.weir.table.directory;

import dev.weir.table.Layout;
import dev.weir.table.Shelf;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.util.List;

/** Deletes what no undo can need any more. Idempotent, and safe to race. */
public final class HistoryExpiry {
    private HistoryExpiry() {}

    public static void run(Table table) throws IOException {
        List<Shelf> shelves = Shelf.all(table);
        if (shelves.isEmpty()) {
            return;
        }
        Head head = table.head();
        Shelf.returnLetters(table, head.deadLetters().keySet());
        Layout layout = table.layout();
        Store store = table.store();
        for (Shelf shelf : shelves) {
            if (Deletions.hasExpired(table, head, shelf)) {
                for (FileInfo file : store.list(shelf.path())) {
                    String name = file.name();
                    if (name.endsWith(Shelf.TRASH)) {
                        store.move(shelf.path(name), layout.trash() + "/" + name.replace(Shelf.TRASH, ""));
                    } else {
                        store.delete(shelf.path(name));
                    }
                }
                store.deleteIfEmpty(shelf.path());
            }
        }
        store.deleteIfEmpty(layout.history());
    }
}
