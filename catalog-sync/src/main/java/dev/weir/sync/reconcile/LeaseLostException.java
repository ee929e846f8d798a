package dev.weir.sync.reconcile;

import dev.weir.table.Table;
import java.io.IOException;

/** This process was silent for so long that another took over its work. */
final class LeaseLostException extends IOException {
    LeaseLostException(Table table) {
        super("another process took over the sync of " + table);
    }
}
