package dev.weir.sql.statement;

import dev.weir.dialect.analysis.ChangedTables;
import dev.weir.dialect.analysis.Scan;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.dialect.tree.Relation;
import dev.weir.dialect.tree.RowChange;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Scope;
import dev.weir.sql.write.Mutation;
import dev.weir.table.TableView;
import dev.weir.table.change.Report;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** UPDATE and DELETE, in the standard form and in Impala's, where the target is one of the tables after FROM. */
final class Update {
    /** @param all the target, joined to any others */
    record Tables(Relation.Named target, Relation all) {
        static Tables of(Relation.Named named, @Nullable Relation from, Scope scope) {
            if (from == null) {
                return new Tables(named, named);
            }
            Relation.Named mention = named.alias().name() == null ? mention(named.name(), from, scope) : null;
            return mention != null
                    ? new Tables(mention, from)
                    : new Tables(named, new Relation.Join(from.at(), Relation.JoinKind.INNER, named, from, null, null));
        }

        private static Relation.@Nullable Named mention(Name name, Relation from, Scope scope) {
            if (from instanceof Relation.Join join) {
                Relation.Named left = mention(name, join.left(), scope);
                return left != null ? left : mention(name, join.right(), scope);
            }
            if (from instanceof Relation.LateralView view) {
                return mention(name, view.left(), scope);
            }
            if (!(from instanceof Relation.Named table) || table.asOf() != null) {
                return null;
            }
            boolean same = name.parts().size() == 1
                    ? table.alias().orElse(table.name().last()).equals(name.last())
                    : table.alias().name() == null
                            && table.name().parts().size() <= 2
                            && scope.name(table.name()).equals(scope.name(name));
            return same ? table : null;
        }
    }

    private final Context context;
    private final Tables tables;
    private final TableView view;
    private final ChangedTables sources;
    private final Scan scan;
    private final List<String> key;

    /** Tables and a WHERE clause. */
    private final String rows;

    private Update(Context context, Relation.Named named, @Nullable Relation from, @Nullable Expression where)
            throws IOException {
        Scope scope = context.scope();
        this.context = context;
        tables = Tables.of(named, from, scope);
        view = context.target(scope.name(tables.target().name()));
        sources = scope.analyzer().from(tables.all());
        rows = sources.sql() + (where == null ? "" : " WHERE " + sources.where(where));
        scan = scope.analyzer().scanOf(tables.target());
        key = from == null ? List.of() : keyColumns(view, scan);
    }

    static Report update(RowChange.Update statement, Context context) throws IOException {
        Update update = new Update(context, statement.target(), statement.from(), statement.where());
        TableDefinition definition = update.view.definition();
        Map<String, String> values = assignments(statement.set(), update.tables.target(), definition, update.sources);
        update.scan.columns().addAll(Mutation.carried(definition, values.keySet()));
        Mutation mutation = update.mutation();
        mutation.willSet(values.keySet());
        mutation.update(values, update.rows);
        return mutation.asEdit(Edit.UPDATE).commit(Rewrite.Operation.UPDATE);
    }

    static Report delete(RowChange.Delete statement, Context context) throws IOException {
        Update delete = new Update(context, statement.target(), statement.from(), statement.where());
        Mutation mutation = delete.mutation();
        String alias = DuckSql.name(delete.scan.alias());
        // A row that is matched twice is simply deleted.
        String place = alias + "." + Scope.FILE + ", " + alias + "." + Scope.ROW;
        mutation.delete(
                statement.from() == null
                        ? delete.rows
                        : "(SELECT DISTINCT " + place + " FROM " + delete.rows + ") " + alias);
        return mutation.asEdit(Edit.DELETE).commit(Rewrite.Operation.DELETE);
    }

    private Mutation mutation() throws IOException {
        Mutation mutation = new Mutation(context, context.scope().target(view, scan), scan.alias());
        mutation.matchBy(key);
        return mutation;
    }

    /** From column to expression. */
    static Map<String, String> assignments(
            List<RowChange.SetClause> set, Relation.Named target, TableDefinition definition, ChangedTables sources) {
        String alias = target.alias().orElse(target.name().last());
        Map<String, String> values = new LinkedHashMap<>();
        for (RowChange.SetClause clause : set) {
            Name column = clause.column();
            if (column.parts().size() > 1 && !column.parts().equals(List.of(alias, column.last()))) {
                throw column.at()
                        .refuse("SET " + column + " names no column of " + alias
                                + "; to change a struct's field, set the whole struct");
            }
            String value = column.at()
                    .blame(() -> sources.valueFor(
                            Mutation.field(definition.queryColumns(), column.last())
                                    .type(),
                            clause.value()));
            if (values.put(column.last(), value) != null) {
                throw column.at().refuse("column " + column.last() + " is set twice; keep one");
            }
        }
        return values;
    }

    /** The target's columns that the conditions so far have read, or else all, which the scan must then supply. */
    static List<String> keyColumns(TableView view, Scan scan) {
        if (scan.columns().isEmpty()) {
            scan.columns().addAll(view.definition().queryColumns().names());
        }
        return List.copyOf(scan.columns());
    }
}
