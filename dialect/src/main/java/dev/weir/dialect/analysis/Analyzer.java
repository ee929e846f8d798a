package dev.weir.dialect.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.Functions;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Query;
import dev.weir.dialect.tree.Relation;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Translates the parts of one statement, and gathers what they need of its tables. */
public final class Analyzer {
    private static final Catalog NO_TABLES = new Catalog() {
        @Override
        public @Nullable Entry find(String database, String name) {
            throw new WeirException("this expression sees one row, and cannot read a table");
        }

        @Override
        public List<Described> describe(String query) {
            throw new WeirException("only Hive's types can be used here, and no table function");
        }
    };

    /** @param value names each column by its bare name */
    public record OfRow(Typed value, Set<String> columns) {}

    private final Analysis analysis;
    private final Names names;

    /** @param database where bare names are looked up */
    public Analyzer(Catalog catalog, Functions functions, String database) {
        this.analysis = new Analysis(catalog, functions);
        this.names = new Names(database);
    }

    /** An expression over one row of these columns, with no table behind them. */
    public static OfRow ofRow(Expression expression, StructType row, Functions functions) {
        Scan scan = new Scan("", "", null, "", "");
        Frame frame = Frame.of(
                "",
                row.fields().stream()
                        .map(field -> new Column(
                                field.name(),
                                Typed.of(DuckSql.name(field.name()), field.type()),
                                new Column.Origin(scan, field.name(), false)))
                        .toList());
        Expressions expressions =
                new Expressions(new Analysis(NO_TABLES, functions), new Names("default").nested(frame));
        return new OfRow(guarded(() -> expressions.translate(expression)), scan.columns());
    }

    public Rows query(Query query) {
        return guarded(() -> new Queries(analysis).translate(query, names));
    }

    /** The query, for columns that take its values by position. */
    public String toward(Rows rows, List<Field> targets) {
        if (targets.size() != rows.columns().size()) {
            return rows.sql();
        }
        return select(
                rows,
                (value, position) ->
                        analysis.toward(value, targets.get(position).type()));
    }

    /** The query, with its values as users are to see them. */
    public String displayed(Rows rows) {
        return select(
                rows, (value, position) -> analysis.functions.displayed(value).sql());
    }

    private String select(Rows rows, BiFunction<Typed, Integer, String> item) {
        From from = rows.enclosed("result", analysis);
        List<Column> columns = from.frame().star();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> item.apply(columns.get(i).value(), i))
                .collect(joining(", ", "SELECT ", " FROM " + from.sql()));
    }

    public ChangedTables from(Relation relation) {
        return new ChangedTables(
                analysis, names, guarded(() -> new Relations(analysis).translate(relation, names, Frame.EMPTY)));
    }

    /** For expressions that read no column. */
    public ChangedTables withoutTables() {
        return new ChangedTables(analysis, names, new From("", Frame.EMPTY, null));
    }

    /** The scan of a table that {@link #from} has translated. */
    public Scan scanOf(Relation.Named table) {
        return requireNonNull(analysis.mentions.get(table));
    }

    /** Every scan so far. Each learns of more columns and filters until the whole statement is translated. */
    public List<Scan> scans() {
        return List.copyOf(analysis.scans);
    }

    public boolean readsView(String database, String name) {
        return analysis.readViews.contains(database + "." + name);
    }

    static <T> T guarded(Supplier<T> translation) {
        try {
            return translation.get();
        } catch (StackOverflowError e) {
            throw new WeirException("the statement is nested too deeply; split it up");
        }
    }
}
