package dev.weir.table.change;

import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.SuspendedException;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.partition.PartitionPath;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** DROP TABLE, TRUNCATE and DROP PARTITION. They only commit: files go when no query can still be reading them. */
public record Drops(WriteContext context) {
    private static final Logger LOG = LoggerFactory.getLogger(Drops.class);

    public Report table(TableName name) throws IOException {
        Table table = context.warehouse().table(name);
        TableView changes = KeyedTables.changesOf(context, name);
        // A keyed table exists only from its first merge on, and its change table goes with it.
        boolean went = ChangeTable.keyedTableOf(name) != null && table.head().version() > 0;
        if (!table.head().exists() && (changes != null || went)) {
            if (changes != null && !context.isDryRun()) {
                KeyedTables.drop(context, name, changes.table(), null);
            }
            return context.report("DROP TABLE", name);
        }
        table.requireExists();
        boolean plain = table.otherFormat() == null;
        TableView view = plain ? context.target(name) : TableView.latest(table);
        boolean keepFiles = !plain || view.definition().isAttached();
        Report report = report("DROP TABLE", view, keepFiles ? List.of() : view.files());
        if (!context.isDryRun()) {
            drop(table, keepFiles, Edit.DROP_TABLE);
            warnIfSuspended(name);
        }
        return report;
    }

    void drop(Table table, boolean keepFiles, @Nullable Edit edit) throws IOException {
        TableView changes = KeyedTables.changesOf(context, table.name());
        if (changes != null) {
            KeyedTables.drop(context, table.name(), changes.table(), edit);
        }
        table.drop(keepFiles, 0, edit);
    }

    public void warnIfSuspended(TableName name) throws IOException {
        try {
            Objects.requireNonNullElse(
                            context.warehouse().changesOf(name),
                            context.warehouse().table(name))
                    .requireNotSuspended();
        } catch (SuspendedException e) {
            LOG.warn("{}", e.getMessage());
        }
    }

    public Report truncate(TableView view) throws IOException {
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.OVERWRITE)) {
            rewrite.asEdit(Edit.TRUNCATE);
            view.snapshot().partitions().forEach(partition -> rewrite.empty(partition.path()));
            if (KeyedTables.changesOf(context, view.table().name()) != null) {
                rewrite.define(view.definition().withProperty(ChangeTable.TRUNCATED, "true"));
                LOG.warn(
                        "{} is keyed, and its source keeps the rows; a row comes back only with its next change",
                        view.table());
            }
            context.commit(rewrite, CrossCheck.rows(0));
            return report("TRUNCATE", view, rewrite.retired());
        }
    }

    /** As in Impala, the files of an external table stay. */
    public Report partitions(TableView view, List<Partition> partitions) throws IOException {
        new UnplacedFiles(context, view).requirePlaced(view.files());
        boolean keepFiles = view.definition().isAttached();
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.OVERWRITE)) {
            rewrite.asEdit(Edit.DROP_PARTITION);
            partitions.stream().map(Partition::path).forEach(keepFiles ? rewrite::release : rewrite::drop);
            context.commit(rewrite, CrossCheck.rows(0));
            return report("ALTER TABLE", view, keepFiles ? List.of() : rewrite.retired());
        }
    }

    /** RECOVER PARTITIONS: takes back those whose files {@link #partitions} left, and that still have some. */
    public Report recoverPartitions(TableView view) throws IOException {
        Table table = view.table();
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.ALTER)) {
            for (Partition partition : view.snapshot().changedSince(0)) {
                if (partition.filesKept()
                        && !table.store()
                                .list(PartitionPath.join(table.location(), partition.path()))
                                .isEmpty()) {
                    rewrite.empty(partition.path());
                }
            }
            context.commit(rewrite, CrossCheck.rows(0));
        }
        if (!context.isDryRun()) {
            context.readers().adopt(table);
        }
        return context.report("ALTER TABLE", table.name());
    }

    private Report report(String statement, TableView view, List<DataFile> retired) throws IOException {
        return new Report(
                statement,
                view.table().name(),
                0,
                0,
                view.index().countRows(retired),
                0,
                retired.size(),
                context.isDryRun());
    }
}
