package dev.weir.table.change;

import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.Drop;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Source;
import dev.weir.table.ledger.TrimmedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What DROP and RENAME of a keyed table do to its {@link ChangeTable}, which has the offsets. */
final class KeyedTables {
    private KeyedTables() {}

    /** Null unless the name is a keyed table's. */
    static @Nullable TableView changesOf(WriteContext context, TableName name) throws IOException {
        Table changes = context.warehouse().changesOf(name);
        TableDefinition definition = changes == null ? null : changes.head().definition();
        return changes != null && definition != null && ChangeTable.is(definition) ? TableView.latest(changes) : null;
    }

    /**
     * Comes before the keyed table's own drop, so that no merge makes that again from the pending changes alone. While
     * a copy may take the name, the keys' versions are kept for it.
     */
    static void drop(WriteContext context, TableName name, Table changes, @Nullable Edit edit) throws IOException {
        boolean copied = context.warehouse().tables().stream()
                .map(table -> table.lastSeen().definition())
                .anyMatch(definition -> definition != null && CopiedOffsets.mergedThrough(definition, name) != null);
        // A worker goes on committing, and would win against a commit that names the offsets.
        if (copied) {
            changes.reposition(new Reposition(List.of(), List.of(), List.of(), true));
        } else {
            changes.drop(false, 0, edit);
        }
    }

    /**
     * Takes a suspended change table back to the version that a copy of the keyed table had consumed, so that the changes since
     * land and merge again. It stays suspended if its offsets at that version cannot be known.
     */
    static void rewind(WriteContext context, TableView changes, long through) throws IOException {
        Head head = changes.snapshot().head();
        List<ChangeTable.Rewind> earlier = ChangeTable.rewinds(changes.definition());
        long after = through;
        for (ChangeTable.Rewind rewind : earlier) {
            if (rewind.from() > through && rewind.to() != through) {
                return;
            }
            after = Math.max(after, rewind.from());
        }
        List<Source> offsets =
                head.suspended() && after <= head.version() ? offsetsAt(after, changes.table(), head) : null;
        if (offsets != null) {
            try (PendingRewrite rewrite = changes.rewrite(Rewrite.Operation.ALTER)) {
                rewrite.empty(ChangeTable.partition(ChangeTable.PENDING));
                rewrite.define(
                        ChangeTable.withRewind(changes.definition(), new ChangeTable.Rewind(head.version(), through)));
                rewrite.resumeFrom(offsets);
                context.commit(rewrite, CrossCheck.rows(0));
            }
        }
    }

    /** Null if the commits since then are no longer kept, brought changes that cannot be read again, or moved the offsets. */
    private static @Nullable List<Source> offsetsAt(long version, Table changes, Head head) throws IOException {
        List<Entry> commits;
        try {
            commits = changes.history(version, head.version());
        } catch (TrimmedException e) {
            return null;
        }
        Map<String, OffsetSet> landed = new HashMap<>();
        for (Entry commit : commits) {
            Action action = commit.change();
            if (action instanceof Drop
                    || (action instanceof Reposition moved && !Boolean.TRUE.equals(moved.suspended()))
                    || (action instanceof Append replay
                            && !replay.files().isEmpty()
                            && replay.sources().isEmpty())) {
                return null;
            }
            if (action instanceof Append append && !append.files().isEmpty()) {
                append.sources().forEach(source -> landed.merge(source.key(), source.offsets(), OffsetSet::union));
            }
        }
        return head.sources().values().stream()
                .map(source -> source.without(landed.getOrDefault(source.key(), OffsetSet.EMPTY)))
                .toList();
    }
}
