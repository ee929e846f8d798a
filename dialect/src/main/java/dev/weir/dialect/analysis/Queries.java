package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;

import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Position;
import dev.weir.dialect.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Translates WITH, VALUES and set operations. A {@link SelectClauses} does each SELECT. */
record Queries(Analysis analysis) {

    Rows translate(Query query, Names outer) {
        return query.at().blame(() -> dispatch(query, outer));
    }

    private Rows dispatch(Query query, Names outer) {
        if (query instanceof Query.Select it) {
            return SelectClauses.of(it, null, analysis, outer);
        } else if (query instanceof Query.Ordered it) {
            return it.body() instanceof Query.Select select
                    ? SelectClauses.of(select, it, analysis, outer)
                    : SelectClauses.ordering(translate(it.body(), outer), it, analysis, outer);
        } else if (query instanceof Query.Values it) {
            return values(it, new Expressions(analysis, outer.nested(Frame.EMPTY)));
        } else if (query instanceof Query.SetOperation it) {
            return setOperation(it, outer);
        }
        return with((Query.With) query, outer.nested(Frame.EMPTY));
    }

    private Rows with(Query.With with, Names names) {
        StringJoiner sql = new StringJoiner(", ", with.recursive() ? "WITH RECURSIVE " : "WITH ", " ");
        for (Query.NamedQuery definition : with.definitions()) {
            if (names.queries.containsKey(definition.name())) {
                throw definition.at().refuse("WITH defines " + definition.name() + " twice; rename one");
            }
            String name = DuckSql.name(analysis.uniqueAlias("with " + definition.name()));
            Rows rows = with.recursive() && definition.query() instanceof Query.SetOperation union
                    ? recursive(definition, union, name, names)
                    : translate(definition.query(), names);
            declare(definition, name, rows, names);
            sql.add(name + " AS (" + rows.sql() + ")");
        }
        Rows body = translate(with.body(), names);
        return new Rows(sql + "SELECT * FROM (" + body.sql() + ")", body.columns());
    }

    /** Its scans serve every mention, so no one mention's conditions may filter them. */
    private static void declare(Query.NamedQuery definition, String name, Rows rows, Names names) {
        List<Rows.Output> columns = Relations.renamed(rows.columns(), definition.columns(), definition.at()).stream()
                .map(column -> column.retyped(column.type(), column.loose()))
                .toList();
        names.queries.put(definition.name(), new Names.NamedRows(name, columns));
    }

    /** The operands before the last give the types, which the last one's values must then fit. */
    private Rows recursive(Query.NamedQuery definition, Query.SetOperation union, String name, Names names) {
        int last = union.operators().size() - 1;
        Rows first = setOperation(
                new Query.SetOperation(
                        union.at(),
                        union.operands().subList(0, last + 1),
                        union.operators().subList(0, last)),
                names);
        List<Rows.Output> columns = first.columns().stream()
                .map(column -> column.retyped(LooseTypes.settled(column.type(), column.loose()), false))
                .toList();
        Rows start = new Rows(converted(first, columns, positions(first)), columns);
        declare(definition, name, start, names);
        Query step = union.operands().get(last + 1);
        Rows next = translate(step, names);
        requireWidth(next.columns().size(), columns.size(), step.at());
        return new Rows(
                "(" + start.sql() + ") " + union.operators().get(last) + " ("
                        + converted(next, columns, positions(next)) + ")",
                columns);
    }

    private Rows values(Query.Values values, Expressions expressions) {
        List<Expression> first = values.rows().get(0).items();
        List<List<Typed>> rows = new ArrayList<>();
        for (Expression.Parentheses row : values.rows()) {
            requireWidth(row.items().size(), first.size(), row.at());
            rows.add(row.items().stream()
                    .map(item -> expressions.translate(item instanceof Expression.Labelled it ? it.value() : item))
                    .toList());
        }
        List<Rows.Output> columns = new ArrayList<>();
        for (Expression item : first) {
            int position = columns.size();
            String name = item instanceof Expression.Labelled it ? it.name() : "col" + position;
            List<Typed> column = rows.stream().map(row -> row.get(position)).toList();
            columns.add(item.at().blame(() -> common(new Rows.Output(name, true, SqlType.NULL, false, null), column)));
        }
        String sql = rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> analysis.functions
                                .casts
                                .implicit(row.get(i), columns.get(i).type())
                                .sql())
                        .collect(joining(", ", "(", ")")))
                .collect(joining(", ", "VALUES ", ""));
        return new Rows(sql, columns);
    }

    private Rows setOperation(Query.SetOperation operation, Names outer) {
        List<Rows> operands =
                operation.operands().stream().map(it -> translate(it, outer)).toList();
        List<Rows.Output> headings = new ArrayList<>(operands.get(0).columns());
        List<String> names = new ArrayList<>(operands.get(0).names());
        // For each operand, which of its columns goes to each of the result's.
        List<List<Integer>> layouts = new ArrayList<>(List.of(positions(operands.get(0))));
        for (int i = 1; i < operands.size(); i++) {
            Rows operand = operands.get(i);
            if (operation.operators().get(i - 1).endsWith("BY NAME")) {
                List<String> own = operand.names();
                for (String name :
                        own.stream().filter(it -> !names.contains(it)).toList()) {
                    names.add(name);
                    headings.add(operand.columns().get(own.indexOf(name)));
                }
                layouts.add(names.stream().map(own::indexOf).toList());
            } else {
                requireWidth(
                        operand.columns().size(),
                        names.size(),
                        operation.operands().get(i).at());
                layouts.add(positions(operand));
            }
        }
        List<Rows.Output> columns = new ArrayList<>();
        for (Rows.Output heading : headings) {
            columns.add(common(
                    heading,
                    IntStream.range(0, operands.size())
                            .mapToObj(i -> value(operands.get(i), layouts.get(i), columns.size()))
                            .toList()));
        }
        StringJoiner sql = new StringJoiner(" ");
        for (int i = 0; i < operands.size(); i++) {
            sql.add((i == 0 ? "" : operation.operators().get(i - 1).replace(" BY NAME", "") + " ") + "("
                    + converted(operands.get(i), columns, layouts.get(i)) + ")");
        }
        return new Rows(sql.toString(), columns);
    }

    private Rows.Output common(Rows.Output heading, List<Typed> values) {
        SqlType type = analysis.functions.commonType(values);
        return heading.retyped(type, analysis.loose.isLoose(type, values));
    }

    private static List<Integer> positions(Rows rows) {
        return IntStream.range(0, rows.columns().size()).boxed().toList();
    }

    private Typed value(Rows rows, List<Integer> layout, int column) {
        int position = column < layout.size() ? layout.get(column) : -1;
        if (position < 0) {
            return Typed.NULL;
        }
        Rows.Output output = rows.columns().get(position);
        return analysis.loose.mark(Typed.of("operand.c" + position, output.type()), output.loose());
    }

    private String converted(Rows rows, List<Rows.Output> columns, List<Integer> layout) {
        String values = IntStream.range(0, columns.size())
                .mapToObj(i -> analysis.functions
                        .casts
                        .implicit(value(rows, layout, i), columns.get(i).type())
                        .sql())
                .collect(joining(", "));
        String names = positions(rows).stream().map(i -> "c" + i).collect(joining(", "));
        return values.replace("operand.", "").equals(names)
                ? rows.sql()
                : "SELECT " + values + " FROM (" + rows.sql() + ") operand(" + names + ")";
    }

    private static void requireWidth(int width, int first, Position at) {
        if (width != first) {
            throw at.refuse("there are " + width + " values here and " + first + " before; give each the same number");
        }
    }
}
