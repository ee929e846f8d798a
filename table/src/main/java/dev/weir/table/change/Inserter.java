package dev.weir.table.change;

import dev.weir.table.Change;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingAppend;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ways that whole rows enter a table.
 *
 * @param statement what to call it in the report
 * @param loads the files that the rows come from, if it is a load
 */
public record Inserter(
        WriteContext context,
        TableView view,
        String statement,
        @Nullable LoadedFiles loads) {
    public interface Rows {
        void writeTo(RowRouter router) throws IOException;
    }

    public Inserter(WriteContext context, TableView view, String statement) {
        this(context, view, statement, null);
    }

    /** Files enter their homes at once, as a worker's do. */
    public Report append(Rows rows) throws IOException {
        try (PendingAppend append = view.table().append(view.snapshot().head().layout())) {
            RowRouter written = write(rows, view.definition(), append);
            context.cancellation().check();
            // Showing the table publishes them.
            if (!append.added().isEmpty()) {
                TableDefinition filled =
                        CopiedOffsets.afterFill(context, view, view.definition(), isEmptyWithout(List.of()));
                if (!filled.equals(view.definition())) {
                    append.define(view.snapshot().head(), filled);
                }
                append.asEdit(loads == null ? Edit.INSERT : Edit.LOAD);
                append.record(loads == null ? null : loads.next(false));
                append.commit();
                if (written.partitions().stream()
                        .anyMatch(path -> view.snapshot().partition(path).filesKept())) {
                    // As in Impala, the files that DROP PARTITION left are rows again.
                    context.readers().adopt(view.table());
                }
            }
            return report(written, List.of());
        }
    }

    /**
     * Replaces the partitions that get rows, and any that is named to {@link RowRouter#include}.
     *
     * @param newTable the definition, if the commit is to create the table
     */
    public Report overwrite(Rows rows, @Nullable TableDefinition newTable) throws IOException {
        TableDefinition definition = newTable == null ? view.definition() : newTable;
        if (!definition.partitionBy().isEmpty()) {
            new UnplacedFiles(context, view).requirePlaced(view.files());
        }
        try (PendingRewrite rewrite = view.rewrite(Rewrite.Operation.OVERWRITE)) {
            RowRouter written = write(rows, definition, rewrite);
            written.partitions().forEach(rewrite::empty);
            if (newTable == null && definition.partitionBy().isEmpty()) {
                rewrite.empty("");
            }
            TableDefinition filled =
                    CopiedOffsets.afterFill(context, view, definition, isEmptyWithout(rewrite.retired()));
            if (newTable != null || !filled.equals(definition)) {
                rewrite.define(filled);
            }
            if (loads != null || newTable == null) {
                rewrite.asEdit(loads == null ? Edit.INSERT_OVERWRITE : Edit.LOAD);
            }
            rewrite.record(loads == null ? null : loads.next(isEmptyWithout(rewrite.retired())));
            context.commit(rewrite, CrossCheck.rows(written.rows()));
            return report(written, rewrite.retired());
        }
    }

    private boolean isEmptyWithout(List<DataFile> retired) {
        return view.snapshot().files().count() == retired.size();
    }

    private RowRouter write(Rows rows, TableDefinition definition, Change change) throws IOException {
        try (RowRouter router = new RowRouter(context, view, definition, change)) {
            rows.writeTo(router);
            router.finish();
            return router;
        }
    }

    private Report report(RowRouter written, List<DataFile> retired) throws IOException {
        TableName name = view.table().name();
        long deleted = retired.isEmpty() ? 0 : view.index().countRows(retired);
        return new Report(
                statement, name, written.rows(), 0, deleted, written.files(), retired.size(), context.isDryRun());
    }
}
