package dev.weir.compactor;

import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Partition;
import org.jspecify.annotations.Nullable;

/**
 * What a pass did to one partition, or would do. In a dry run the figures after are estimates.
 *
 * @param copiedBytes those of the files that stay, which a store without links copies into the side directory
 * @param problem why it failed or gave way
 */
public record Outcome(
        TableName table,
        String partition,
        Action action,
        int filesBefore,
        long bytesBefore,
        int filesAfter,
        long bytesAfter,
        long copiedBytes,
        @Nullable String problem) {
    public enum Action {
        COMPACTED,
        SORTED,
        EXPIRED,
        /** Worth compacting once it is quiet. */
        BUSY,
        /** Another rewrite got there first. */
        SUPERSEDED,
        FAILED
    }

    /** Of a table that could not be worked on at all. */
    public static Outcome failed(TableName table, @Nullable String problem) {
        return new Outcome(table, "", Action.FAILED, 0, 0, 0, 0, 0, problem);
    }

    static Outcome unchanged(TableName table, Partition partition, Action action, @Nullable String problem) {
        int files = partition.files().size();
        return new Outcome(
                table, partition.path(), action, files, partition.bytes(), files, partition.bytes(), 0, problem);
    }
}
