package dev.weir.table.ledger;

import org.jspecify.annotations.Nullable;

/**
 * One numbered commit.
 *
 * @param table the ledger's id, the same in all its entries
 * @param id tells a writer its own entry after a time-out
 * @param edit null unless it is one, and the table keeps history
 */
public record Entry(
        int format,
        String table,
        long version,
        String id,
        long timeMillis,
        Action change,
        @Nullable Edit edit) {}
