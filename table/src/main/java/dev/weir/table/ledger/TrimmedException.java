package dev.weir.table.ledger;

import dev.weir.base.WeirException;

/** A commit that was asked for has been removed from the ledger. */
public final class TrimmedException extends WeirException {
    private final long version;

    TrimmedException(String ledger, long version) {
        super("commit " + version + " is no longer kept in " + ledger + ", since it expired or the table was purged");
        this.version = version;
    }

    /** Only a state at this version or later can be followed. */
    long version() {
        return version;
    }
}
