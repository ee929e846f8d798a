package dev.weir.table.ledger;

import java.util.Map;

/**
 * Ends the table and forgets its offsets. The ledger goes on, so a paused writer of the old table is refused by a new
 * one of the same name.
 *
 * @param keepFiles whether the files are left to their owner rather than retired
 */
public record Drop(boolean keepFiles) implements Change {
    @Override
    public void check(Head head) {
        if (!head.exists()) {
            throw new CommitRefusedException("the table was dropped meanwhile");
        }
    }

    @Override
    public Head applyTo(Head head) {
        return head.withDefinition(null).withIngest(Map.of(), Map.of(), head.unpublished(), 0);
    }
}
