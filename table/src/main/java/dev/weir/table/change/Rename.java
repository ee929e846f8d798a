package dev.weir.table.change;

import dev.weir.base.Parallel;
import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ALTER TABLE RENAME TO. Two ledgers cannot commit as one, so the copy comes first: a crash in between leaves both
 * tables, never neither. The copy says what it was made from, so that running the statement again finishes it.
 */
public final class Rename {
    private static final Logger LOG = LoggerFactory.getLogger(Rename.class);
    private static final String ORIGIN = "renamedFrom";

    private Rename() {}

    public static void run(TableView old, TableName name, WriteContext context) throws IOException {
        Head fed = Objects.requireNonNullElse(
                        KeyedTables.changesOf(context, old.table().name()), old)
                .snapshot()
                .head();
        if (!fed.sources().isEmpty() && !fed.suspended()) {
            throw new WeirException(
                    "Kafka feeds " + old.table()
                            + ", and under a new name it would lose its offsets; copy it with CREATE TABLE ... AS SELECT instead");
        }
        boolean copied = isCopied(old, name, context);
        if (!copied) {
            NewTable.requireAbsent(context, name);
        }
        if (context.isDryRun()) {
            return;
        }
        if (!copied) {
            new UnplacedFiles(context, old).requirePlaced(old.files());
            copy(old, name, context);
        }
        TableView changes = KeyedTables.changesOf(context, name);
        String through = CopiedOffsets.mergedThrough(old.definition(), name);
        if (changes != null && through != null) {
            KeyedTables.rewind(context, changes, Long.parseLong(through));
        }
        try {
            old.table().drop(old.definition().isAttached(), old.snapshot().version());
        } catch (CommitRefusedException e) {
            // An earlier run's copy may have been used since, and a racing run may have dropped the old table for this
            // one.
            if (!copied && old.table().head().exists()) {
                new Drops(context).drop(context.warehouse().table(name), false, null);
            }
            throw e;
        }
        if (old.definition().isAttached()) {
            LOG.warn(
                    "{} is a copy. The files in {} stay, and are no longer any table's",
                    name,
                    old.table().location());
        }
        new Drops(context).warnIfSuspended(name);
        context.readers().show(old.table());
    }

    /** Whether an earlier run got as far as its copy. */
    private static boolean isCopied(TableView old, TableName name, WriteContext context) throws IOException {
        TableDefinition copy = context.warehouse().table(name).head().definition();
        String origin = copy == null ? "" : copy.properties().getOrDefault(ORIGIN, "");
        Head head = old.snapshot().head();
        if (!origin.startsWith(originPrefix(head))) {
            return false;
        }
        long version = Long.parseLong(origin.substring(originPrefix(head).length()));
        if (head.layout() > version) {
            // The table that was renamed is gone, and this is a new one of its name.
            return false;
        }
        if (head.definedAt() > version || !old.snapshot().changedSince(version).isEmpty()) {
            throw new WeirException("an earlier RENAME was cut short after it had copied " + old.table() + " to " + name
                    + ", and " + old.table() + " has changed since; drop " + name + " and rename again, or drop "
                    + old.table());
        }
        return true;
    }

    private static String originPrefix(Head old) {
        return old.table() + "@";
    }

    private static void copy(TableView old, TableName name, WriteContext context) throws IOException {
        // The copy is Weir's own, in a directory of its own.
        TableDefinition definition = CopiedOffsets.forget(old.definition(), name)
                .withProperty(TableDefinition.ATTACHED, null)
                .withProperty(TableDefinition.LISTED_ONLY, null)
                .withProperty(ChangeTable.MERGED_THROUGH, CopiedOffsets.mergedThrough(old.definition(), name))
                .withProperty(
                        ORIGIN,
                        originPrefix(old.snapshot().head()) + old.snapshot().version());
        List<Source> offsets = CopiedOffsets.of(old.definition(), name);
        List<DataFile> files = old.files();
        TableView place = NewTable.place(context, name, definition);
        // A purge must reach what stays under the old name.
        place.table()
                .store()
                .put(place.table().layout().renamedFrom() + "/" + old.table().name(), new byte[0]);
        try (PendingRewrite rewrite = place.rewrite(Rewrite.Operation.ALTER)) {
            rewrite.define(definition);
            if (offsets != null) {
                rewrite.resumeFrom(offsets);
            }
            old.snapshot().partitions().forEach(partition -> rewrite.empty(partition.path()));
            Parallel.forEach(files, context.threads(), file -> {
                context.cancellation().check();
                // A file's ids and deletes belong to its own Iceberg table.
                if (old.index().fieldIds() == null) {
                    rewrite.copy(old, file);
                } else {
                    try (ParquetFile input = old.open(file)) {
                        StructType columns = definition.dataColumns();
                        FileConversion.write(
                                input,
                                file,
                                columns,
                                columns,
                                context.settings(name).write(definition),
                                rewrite,
                                context.budget());
                    }
                }
            });
            LoadedFiles loads = new LoadedFiles(rewrite.base());
            if (!files.isEmpty()) {
                loads.addAllOf(old.table());
                if (CopiedOffsets.isCopyOf(old.definition(), name)) {
                    loads.addAllOf(rewrite.base().table());
                }
            }
            rewrite.record(loads.next(true));
            context.commit(rewrite, CrossCheck.rows(old.liveRows(files)));
        }
    }
}
