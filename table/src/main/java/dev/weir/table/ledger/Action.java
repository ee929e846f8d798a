package dev.weir.table.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one commit does. Each kind says when it is refused and what it does to the head. */
public sealed interface Action permits Define, Append, Rewrite, Adopt, Fence, Drop, Reposition, Handover, Trim {
    /** @throws CommitRefusedException if the change cannot follow this head */
    void check(Head head);

    void applyTo(Head.Builder head);

    /** The files that it loads, if it is a load. */
    default @Nullable Loaded loaded() {
        return null;
    }

    /** Whether it uses a field that format 1 lacks. */
    default boolean needsNewestFormat() {
        return false;
    }

    /** The files that it makes live. */
    default List<DataFile> added() {
        return List.of();
    }
}
