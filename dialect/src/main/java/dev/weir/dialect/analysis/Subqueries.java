package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;

import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Query;
import java.util.List;
import java.util.StringJoiner;

/** Translates the queries that stand in expressions. */
record Subqueries(Expressions expressions, Analysis analysis) {

    Typed scalar(Query query) {
        Rows rows = rows(query, 1);
        Rows.Output column = rows.columns().get(0);
        return analysis.loose.mark(Typed.of("(" + rows.sql() + ")", column.type()), column.loose());
    }

    Typed exists(Query written) {
        // SELECT * would have every column fetched and checked.
        Query query = written instanceof Query.Select select && select.takesWholeRows() && select.from() != null
                ? Query.Select.of(
                        List.of(new Expression.Literal(select.at(), Expression.Literal.Kind.NUMBER, "1")),
                        select.from(),
                        select.where())
                : written;
        return Typed.of("(EXISTS (" + rows(query).sql() + "))", SqlType.BOOLEAN);
    }

    Typed quantified(Expression.Quantified test) {
        List<Typed> values = expressions.translate(
                test.value() instanceof Expression.Parentheses row ? row.items() : List.of(test.value()));
        Rows rows = rows(test.query(), values.size());
        From from = rows.enclosed("subquery", analysis);
        StringJoiner left = new StringJoiner(", ", "(", ")");
        StringJoiner right = new StringJoiner(", ");
        for (int i = 0; i < values.size(); i++) {
            List<Typed> pair = analysis.functions.predicates.comparable(
                    List.of(values.get(i), from.frame().star().get(i).value()));
            left.add(pair.get(0).sql());
            right.add(pair.get(1).sql());
        }
        String unchanged =
                from.frame().star().stream().map(it -> it.value().sql()).collect(joining(", "));
        String query = unchanged.equals(right.toString()) ? rows.sql() : "SELECT " + right + " FROM " + from.sql();
        return Typed.of("(" + left + " " + test.operator() + " (" + query + "))", SqlType.BOOLEAN);
    }

    private Rows rows(Query query, int width) {
        Rows rows = rows(query);
        if (rows.columns().size() != width) {
            throw query.at()
                    .refuse("this subquery gives " + rows.columns().size() + " columns, and must give " + width);
        }
        return rows;
    }

    private Rows rows(Query query) {
        expressions.otherInputs++;
        return new Queries(analysis).translate(query, expressions.names);
    }
}
