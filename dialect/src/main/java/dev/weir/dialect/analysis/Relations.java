package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.Widening;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.parse.Parser;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.dialect.tree.Position;
import dev.weir.dialect.tree.Query;
import dev.weir.dialect.tree.Relation;
import dev.weir.dialect.tree.Relation.Alias;
import dev.weir.dialect.tree.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Translates the items of a FROM clause. */
record Relations(Analysis analysis) {

    /** The column's value, which its scan must then supply. */
    static Typed read(Column column) {
        if (column.origin() != null) {
            column.origin().scan().columns().add(column.origin().column());
        }
        return column.value();
    }

    /** @param left the tables before it in the same clause */
    From translate(Relation relation, Names outer, Frame left) {
        return relation.at().blame(() -> dispatch(relation, outer, left));
    }

    private From dispatch(Relation relation, Names outer, Frame left) {
        if (relation instanceof Relation.Named it) {
            return named(it, outer.nested(left));
        } else if (relation instanceof Relation.Join it) {
            return new Joins(analysis, outer).translate(it);
        } else if (relation instanceof Relation.Derived it) {
            Rows rows =
                    new Queries(analysis).translate(it.query(), it.lateral() ? outer.nested(left) : outer.beside(left));
            return aliased("(" + rows.sql() + ")", rows.columns(), it.alias(), "unnamed_subquery", it.at());
        } else if (relation instanceof Relation.LateralView it) {
            return new Unnesting(analysis).lateralView(it, translate(it.left(), outer, left), outer);
        } else if (relation instanceof Relation.TableFunction it) {
            return tableFunction(it, new Expressions(analysis, outer.nested(left)));
        } else if (relation instanceof Relation.File it) {
            String path = DuckSql.text(it.path());
            return aliased(path, describe(path), it.alias(), "file", it.at());
        }
        Relation.Sample sample = (Relation.Sample) relation;
        From from = translate(sample.relation(), outer, left);
        return new From(
                from.operand() + " TABLESAMPLE bernoulli(" + sample.percent() + " PERCENT)"
                        + (sample.seed() == null ? "" : " REPEATABLE (" + sample.seed() + ")"),
                from.frame().unfilterable(),
                from.alias());
    }

    private From named(Relation.Named named, Names names) {
        Name name = named.name();
        List<String> parts = name.parts();
        Names.NamedRows query = parts.size() == 1 ? names.query(name.last()) : null;
        if (named.asOf() != null && (query != null || parts.size() > 2)) {
            throw named.at().refuse(name + " is not a table, and so has no earlier state");
        }
        if (query != null) {
            return aliased(query.name(), query.columns(), named.alias(), name.last(), named.at());
        }
        Frame.Match collection = names.findQualified(name);
        Unnesting unnesting = new Unnesting(analysis);
        if (collection != null && isNested(collection.column())) {
            return unnesting.collection(NestedValues.path(read(collection.column()), collection.fields()), named);
        }
        for (int length = Math.min(2, parts.size()); length > 0; length--) {
            String database = length == 2 ? parts.get(0) : names.database;
            boolean whole = length == parts.size();
            From table = stored(database, parts.get(length - 1), whole ? named : null, named.at());
            if (table == null && named.asOf() != null) {
                break;
            }
            if (table != null && whole) {
                return table;
            }
            Frame.Match within = table == null
                    ? null
                    : table.frame().findQualified(new Name(name.at(), parts.subList(length - 1, parts.size())));
            if (table != null && within != null) {
                From items = unnesting.collection(NestedValues.path(read(within.column()), within.fields()), named);
                return new From(table.sql() + " CROSS JOIN " + items.sql(), items.frame(), null);
            }
        }
        throw named.at()
                .refuse("there is no table " + name + "; SHOW TABLES lists them, and a bare name is looked up in "
                        + names.database);
    }

    private static boolean isNested(Column column) {
        var type = column.value().type().dataType();
        return type == null || type.isNested();
    }

    /** @param mention null where the name goes on to a collection */
    private @Nullable From stored(String database, String table, Relation.@Nullable Named mention, Position at) {
        Relation.AsOf asOf = mention == null ? null : mention.asOf();
        Catalog.Entry entry = asOf == null
                ? analysis.catalog.find(database, table)
                : analysis.catalog.findAsOf(database, table, asOf.byTime(), moment(asOf, database));
        Alias alias = mention == null ? Alias.NONE : mention.alias();
        From from;
        if (entry instanceof Catalog.View view) {
            Rows rows = expand(database + "." + table, view, at);
            from = aliased("(" + rows.sql() + ")", renamed(rows.columns(), view.columns(), at), alias, table, at);
        } else if (entry instanceof Catalog.Table stored) {
            Scan scan = new Scan(
                    database,
                    table,
                    stored.version(),
                    analysis.uniqueAlias("weir_scan"),
                    analysis.uniqueAlias(alias.orElse(table)));
            analysis.scans.add(scan);
            if (mention != null) {
                analysis.mentions.put(mention, scan);
            }
            from = scanned(scan, stored, alias, at);
        } else {
            return null;
        }
        List<Column> columns = from.frame().star();
        return alias.name() != null
                ? from
                : from.with(Frame.of(
                        new Frame.Source(List.of(List.of(table), List.of(database, table)), columns, columns)));
    }

    /** It sees no column, so it is the same for every row. */
    private String moment(Relation.AsOf asOf, String database) {
        Position at = asOf.value().at();
        Expressions expressions = new Expressions(analysis, new Names(database).nested(Frame.EMPTY));
        int scans = analysis.scans.size();
        DataType given = expressions.translate(asOf.value()).type().dataType();
        if (analysis.scans.size() > scans) {
            throw at.refuse("AS OF takes a constant, and cannot read a table");
        }
        boolean number = given != null && Widening.asDecimal(given) != null;
        if (asOf.byTime() == number || (given instanceof DecimalType decimal && decimal.scale() > 0)) {
            throw at.refuse(
                    asOf.byTime()
                            ? "FOR SYSTEM_TIME AS OF takes a time, such as '2027-01-31 08:00:00' or now() - INTERVAL 5 MINUTES"
                            : "FOR SYSTEM_VERSION AS OF takes a whole number, as weir history lists them");
        }
        DataType type = asOf.byTime() ? Primitive.TIMESTAMP : Primitive.BIGINT;
        return expressions
                .translate(new Expression.Cast(at, asOf.value(), new TypeName(at, type.toString(), type), null, false))
                .sql();
    }

    private From scanned(Scan scan, Catalog.Table table, Alias alias, Position at) {
        requireColumns(alias.columns(), table.columns().size(), at);
        String unique = DuckSql.name(scan.alias());
        List<Column> columns = new ArrayList<>();
        for (var field : table.columns().fields()) {
            columns.add(new Column(
                    columns.size() < alias.columns().size() ? alias.columns().get(columns.size()) : field.name(),
                    Typed.of(unique + "." + DuckSql.name(field.name()), field.type()),
                    new Column.Origin(scan, field.name(), true)));
        }
        return new From(scan.view() + " AS " + unique, Frame.of(alias.orElse(scan.table()), columns), unique);
    }

    private Rows expand(String name, Catalog.View view, Position at) {
        if (!analysis.openViews.add(name)) {
            throw at.refuse("view " + name + " reads itself; change it with ALTER VIEW");
        }
        analysis.readViews.add(name);
        int scans = analysis.scans.size();
        try {
            Query query = Parser.query(view.query());
            Names names = new Names(view.database());
            Rows rows = new Queries(analysis).translate(query, names);
            if (rows.names().equals(view.sources())) {
                return rows;
            }
            List<Expression> columns = view.sources().stream()
                    .<Expression>map(column -> new Name(query.at(), List.of(column)))
                    .toList();
            Relation whole = new Relation.Derived(query.at(), query, false, Alias.NONE);
            analysis.scans.subList(scans, analysis.scans.size()).clear();
            return new Queries(analysis).translate(Query.Select.of(columns, whole, null), names);
        } catch (Position.Refusal e) {
            throw at.refuse("in view " + name + ", " + e.getMessage());
        } finally {
            analysis.openViews.remove(name);
        }
    }

    private From tableFunction(Relation.TableFunction function, Expressions expressions) {
        Expression.Call call = function.call();
        if (call.name().equals("unnest")) {
            return new Unnesting(analysis).zipped(expressions.translate(call.arguments()), function);
        }
        StringJoiner sql = new StringJoiner(", ", DuckSql.name(call.name()) + "(", ")");
        // DuckDB describes the call with a typed NULL for each value that comes from a table.
        StringJoiner alone = new StringJoiner(", ", DuckSql.name(call.name()) + "(", ")");
        for (Expression written : call.arguments()) {
            Expression argument = written instanceof Expression.Binary it
                            && it.operator().equals("=")
                            && it.left() instanceof Name option
                    ? new Expression.Labelled(it.at(), option.last(), it.right())
                    : written;
            String label = argument instanceof Expression.Labelled it ? DuckSql.name(it.name()) + " := " : "";
            int inputs = expressions.reads.size() + expressions.otherInputs;
            Typed value = expressions.translate(argument instanceof Expression.Labelled it ? it.value() : argument);
            String type = value.type().duckDb();
            boolean constant = inputs == expressions.reads.size() + expressions.otherInputs;
            sql.add(label + value.bare());
            alone.add(label + (constant ? value.bare() : type.isEmpty() ? "NULL" : "CAST(NULL AS " + type + ")"));
        }
        return aliased(sql.toString(), describe(alone.toString()), function.alias(), call.name(), function.at());
    }

    private List<Rows.Output> describe(String source) {
        return analysis.catalog.describe("SELECT * FROM " + source).stream()
                .map(column -> new Rows.Output(column.name(), true, SqlType.ofDuckDb(column.type()), false, null))
                .toList();
    }

    From aliased(String source, List<Rows.Output> columns, Alias alias, String otherwise, Position at) {
        return Rows.relation(source, renamed(columns, alias.columns(), at), alias.orElse(otherwise), analysis);
    }

    static List<Rows.Output> renamed(List<Rows.Output> columns, List<String> names, Position at) {
        requireColumns(names, columns.size(), at);
        List<Rows.Output> renamed = new ArrayList<>(columns);
        for (int i = 0; i < names.size(); i++) {
            renamed.set(i, columns.get(i).renamed(names.get(i)));
        }
        return renamed;
    }

    private static void requireColumns(List<String> names, int count, Position at) {
        if (names.size() > count) {
            throw at.refuse(names.stream().collect(joining(", ", "(", ")")) + " names more columns than the " + count
                    + " that there are");
        }
    }
}
