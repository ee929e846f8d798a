package dev.weir.sql.statement;

import static java.util.stream.Collectors.joining;

import dev.weir.base.Text;
import dev.weir.dialect.analysis.Rows;
import dev.weir.dialect.analysis.Scan;
import dev.weir.dialect.tree.Definition;
import dev.weir.dialect.tree.Query;
import dev.weir.dialect.tree.Relation;
import dev.weir.dialect.tree.RowChange;
import dev.weir.dialect.tree.Statement;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Pruner;
import dev.weir.sql.engine.Scope;
import dev.weir.sql.output.Output;
import dev.weir.table.TableView;
import dev.weir.table.ledger.Totals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** EXPLAIN: what a statement would read of each table, and the query that DuckDB would get. It opens no data file. */
final class Explain {
    private Explain() {}

    static void print(Statement.Explain explain, Context context, Output output) throws IOException {
        Scope scope = context.scope();
        Rows rows = scope.analyzer().query(query(explain, scope));
        scope.bindToNoFiles();
        context.engine().columns(rows.sql());
        List<String> lines = new ArrayList<>();
        for (Scan scan : scope.analyzer().scans()) {
            TableView table = scope.tableOf(scan);
            Totals read = Totals.of(Pruner.matching(context.engine(), table, scan));
            lines.add("SCAN " + table.table().name() + " [" + scan.view() + "]");
            lines.add("  partitions=" + read.partitions() + "/"
                    + table.snapshot().partitions().size() + " files=" + read.files() + " rows=" + read.rows()
                    + " size=" + Text.bytes(read.bytes()));
            lines.add("  columns: " + (scan.columns().isEmpty() ? "none" : String.join(", ", scan.columns())));
            if (!scan.filters().isEmpty()) {
                lines.add("  predicates: "
                        + scan.filters().stream().map(Scan.Filter::sql).collect(joining(", ")));
            }
        }
        lines.add("DuckDB runs: " + rows.sql());
        new Show(context, output).print(lines.stream().map(List::of).toList(), 1, "plan");
    }

    /** The query that finds the statement's rows. */
    private static Query query(Statement.Explain explain, Scope scope) {
        Statement statement = explain.statement();
        if (statement instanceof Statement.Select it) {
            return it.query();
        } else if (statement instanceof RowChange.Insert it) {
            return it.query();
        } else if (statement instanceof Definition.CreateTable it && it.query() != null) {
            return it.query();
        } else if (statement instanceof RowChange.Update it) {
            return Query.Select.of(
                    it.set().stream().map(RowChange.SetClause::value).toList(),
                    Update.Tables.of(it.target(), it.from(), scope).all(),
                    it.where());
        } else if (statement instanceof RowChange.Delete it) {
            return Query.Select.of(
                    List.of(), Update.Tables.of(it.target(), it.from(), scope).all(), it.where());
        } else if (statement instanceof RowChange.Merge it) {
            Relation.JoinKind kind = Merge.readsWholeTarget(it) ? Relation.JoinKind.FULL : Relation.JoinKind.RIGHT;
            return Query.Select.of(
                    List.of(), new Relation.Join(explain.at(), kind, it.target(), it.source(), it.on(), null), null);
        }
        throw explain.at().refuse("EXPLAIN takes a query, INSERT, UPDATE, DELETE, MERGE or CREATE TABLE ... AS SELECT");
    }
}
