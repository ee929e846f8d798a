package dev.weir.sql.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.analysis.ChangedTables;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Query;
import dev.weir.dialect.tree.Relation;
import dev.weir.sql.engine.Assignment;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Scope;
import dev.weir.table.TableView;
import dev.weir.table.change.Inserter;
import dev.weir.table.change.RowRouter;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@code SELECT ... FROM t WHERE ...} into a table laid out as {@code t} is, with most columns as they are, which is how
 * Impala's users compact, delete and update. DuckDB works out only the condition, and those new values that Weir has no
 * kernels for. The other columns go from file to file without passing through it.
 */
public final class RowCopy {
    private final Context context;
    private final Scope.Target source;
    private final String alias;
    private final String rows;
    private final String condition;

    private RowCopy(Context context, Scope.Target source, ChangedTables sources, String condition) {
        this.context = context;
        this.source = source;
        this.alias = sources.alias();
        this.rows = sources.sql();
        this.condition = condition;
    }

    /** Null unless the query has that form, and keeps enough rows for this to be the cheaper way. */
    public static Inserter.@Nullable Rows of(Query query, TableDefinition into, Context context) throws IOException {
        if (!(query instanceof Query.Select select)
                || !(select.from() instanceof Relation.Named table)
                || table.asOf() != null
                || !select.onlyFilters()) {
            return null;
        }
        TableView view = context.scope().find(table.name());
        Map<Field, Expression> changes =
                view == null || !isLaidOutAs(view.definition(), into) ? null : changes(select, into);
        if (view == null || changes == null || !goRowByRow(changes.values(), select, table, context)) {
            return null;
        }
        Analyzer analyzer = context.scope().analyzer();
        ChangedTables sources = analyzer.from(table);
        ComputedValues computed = ComputedValues.of(changes, into.dataColumns());
        Map<Field, String> values = new LinkedHashMap<>();
        if (computed == null) {
            changes.forEach((field, value) -> values.put(field, sources.valueFor(field.type(), value)));
        }
        String condition = select.where() == null ? "true" : sources.where(select.where());
        RowCopy copy = new RowCopy(context, context.scope().target(view, analyzer.scanOf(table)), sources, condition);
        if (!copy.readsAsAQueryWould()) {
            return null;
        }
        long kept = context.engine().count(copy.rows + " WHERE " + condition);
        if (kept * 2 < DataFile.rows(copy.source.files())) {
            return null;
        }
        return computed != null ? router -> copy.copy(computed, router) : copy.changedRows(values, kept);
    }

    private static boolean goRowByRow(
            Collection<Expression> values, Query.Select select, Relation.Named table, Context context) {
        try {
            ChangedTables sources = context.scope().trialAnalyzer().from(table);
            if (select.where() != null) {
                sources.where(select.where());
            }
            return values.stream().allMatch(sources::isOfOneRow);
        } catch (WeirException e) {
            // A name may be an item's alias. If it is a mistake, the query itself will say so.
            return false;
        }
    }

    /** The columns that the items do not give as they are. Null if that is most of them, or may move a row to another partition. */
    private static @Nullable Map<Field, Expression> changes(Query.Select select, TableDefinition table) {
        StructType columns = table.queryColumns();
        List<Expression> items = new ArrayList<>();
        for (Query.Item item : select.items()) {
            if (!(item.value() instanceof Expression.Star star)) {
                items.add(item.value());
                continue;
            }
            Map<String, Expression> all = new LinkedHashMap<>();
            columns.names().forEach(name -> all.put(name, new Expression.Name(star.at(), List.of(name))));
            Set<String> replaced = new HashSet<>();
            for (Expression.Labelled value : star.replaced()) {
                if (all.put(value.name(), value.value()) == null || !replaced.add(value.name())) {
                    return null;
                }
            }
            if (!star.qualifier().isEmpty() || !star.excluded().isEmpty()) {
                return null;
            }
            items.addAll(all.values());
        }
        if (items.size() != columns.size()) {
            return null;
        }
        Map<Field, Expression> changes = new LinkedHashMap<>();
        for (int i = 0; i < items.size(); i++) {
            Field column = columns.field(i);
            if (!(items.get(i) instanceof Expression.Name name && name.parts().equals(List.of(column.name())))) {
                changes.put(column, items.get(i));
            }
        }
        List<String> names = changes.keySet().stream().map(Field::name).toList();
        return names.size() * 2 > table.dataColumns().size() || Mutation.movesRows(table, names) ? null : changes;
    }

    private static boolean isLaidOutAs(TableDefinition one, TableDefinition other) {
        return one.queryColumns().equals(other.queryColumns())
                && one.partitionBy().equals(other.partitionBy())
                && one.timeZone().equals(other.timeZone());
    }

    /** A query casts another writer's values and cuts nanoseconds, where a copy refuses to. */
    private boolean readsAsAQueryWould() throws IOException {
        StructType columns = source.table().definition().dataColumns();
        boolean hasTimestamps = DuckSql.type(columns).contains("TIMESTAMP");
        for (DataFile file : source.files()) {
            if (source.table().index().deletesFor(file) > 0
                    || source.table().index().unplaced(file) != null) {
                return false;
            }
            if (file.foreign() != null) {
                try (ParquetFile input = context.scope().files().openFooter(source.table(), file)) {
                    if (hasTimestamps || !input.holdsPlainly(columns)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private void copy(ComputedValues computed, RowRouter router) throws IOException {
        Edits dropped = new Edits(context.engine(), source);
        dropped.remove(alias, rows + " WHERE " + condition + " IS NOT TRUE");
        Map<DataFile, Edits.Range> byFile = byFile(dropped.ranges());
        List<DataFile> staying = source.files().stream()
                .filter(file -> !byFile.containsKey(file) || byFile.get(file).deletions() < file.rows())
                .toList();
        try (ParquetFile list = ParquetFile.open(dropped.drain())) {
            router.copy(staying, (file, splicer) -> {
                Edits.Range range = byFile.get(file);
                return splice(
                        file, computed.edits(range == null ? new BitSet() : EditCursor.rows(list, range)), splicer);
            });
        }
    }

    /** The new values of every kept row are too many to sort. Null if DuckDB does not give them in the files' order. */
    private Inserter.@Nullable Rows changedRows(Map<Field, String> values, long kept) throws IOException {
        List<Field> changed = List.copyOf(values.keySet());
        List<Field> fields = new ArrayList<>(List.of(Edits.FILE, Edits.ROW.withType(Primitive.INT)));
        fields.addAll(changed);
        String query = "SELECT " + alias + "." + Scope.FILE + ", " + alias + "." + Scope.ROW + "::INTEGER, "
                + String.join(", ", values.values()) + " FROM " + rows + " WHERE " + condition;
        Path path = context.engine()
                .export(
                        Assignment.of(context.engine(), query, fields),
                        Edits.rowsPerGroup(kept, source.files().size()),
                        true);
        List<Edits.Range> ranges = Edits.rangesIfSorted(path, source.files());
        if (ranges == null) {
            Files.delete(path);
            return null;
        }
        return router -> {
            try (ParquetFile list = ParquetFile.open(path)) {
                Map<DataFile, Edits.Range> byFile = byFile(ranges);
                router.copy(ranges.stream().map(Edits.Range::file).toList(), (file, splicer) -> {
                    Edits.Range range = requireNonNull(byFile.get(file));
                    BitSet dropped = EditCursor.rows(list, range);
                    dropped.flip(0, Math.toIntExact(file.rows()));
                    return splice(file, EditCursor.edits(list, range, changed, dropped), splicer);
                });
            }
        };
    }

    private static Map<DataFile, Edits.Range> byFile(List<Edits.Range> ranges) {
        return ranges.stream().collect(toMap(Edits.Range::file, range -> range));
    }

    private long splice(DataFile file, FileEdits edits, Splicer splicer) throws IOException {
        try (ParquetFile input = context.scope().files().open(source.table(), file)) {
            splicer.append(input, edits);
            return input.rows() - edits.dropped().cardinality();
        }
    }
}
