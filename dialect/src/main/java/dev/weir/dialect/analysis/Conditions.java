package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates a WHERE or ON clause, and tells each scan of the terms that only its rows decide. */
final class Conditions {
    private final Expressions expressions;

    /** The same names, for columns as their scans call them. */
    private final Expressions inScan;

    Conditions(Expressions expressions) {
        this.expressions = expressions;
        Frame bare = expressions.names.frame.map(column -> column.origin() == null
                ? column
                : new Column(
                        column.name(),
                        Typed.of(
                                DuckSql.name(column.origin().column()),
                                column.value().type()),
                        column.origin()));
        this.inScan = new Expressions(expressions.analysis, expressions.names.nested(bare));
    }

    String translate(Expression condition) {
        StringJoiner sql = new StringJoiner(" AND ", "(", ")");
        for (Expression term : terms(condition, new ArrayList<>())) {
            int firstRead = expressions.reads.size();
            int otherInputs = expressions.otherInputs;
            sql.add(expressions.condition(term).sql());
            if (expressions.otherInputs == otherInputs) {
                offer(term, expressions.reads.subList(firstRead, expressions.reads.size()));
            }
        }
        return sql.toString();
    }

    private List<Expression> terms(Expression condition, List<Expression> terms) {
        Expression plain = expressions.plain(condition);
        if (plain instanceof Expression.Chain and && and.operator().equals("AND")) {
            and.operands().forEach(term -> terms(term, terms));
        } else {
            terms.add(plain);
        }
        return terms;
    }

    private void offer(Expression term, List<Column> read) {
        List<Column.Origin> origins = new ArrayList<>();
        for (Column column : read) {
            Column.Origin origin = column.origin();
            if (origin == null || !origin.filterable()) {
                return;
            }
            origins.add(origin);
        }
        if (origins.stream().map(origin -> origin.scan().view()).distinct().count() != 1) {
            return;
        }
        Scan scan = origins.get(0).scan();
        scan.filters()
                .add(new Scan.Filter(
                        inScan.condition(term).sql(),
                        origins.stream().map(Column.Origin::column).collect(toSet())));
        // With one mention of a column, the rest of the term is constant.
        Scan.Range range = origins.size() == 1 ? range(term, origins.get(0).column()) : null;
        if (range != null) {
            scan.ranges().add(range);
        }
    }

    private Scan.@Nullable Range range(Expression term, String column) {
        if (term instanceof Expression.Between it && isColumn(it.value())) {
            List<String> ends = constants(it.value(), List.of(it.low(), it.high()));
            return new Scan.Range(column, ends.get(0), ends.get(1));
        }
        if (term instanceof Expression.In it && isColumn(it.value())) {
            String list = constants(it.value(), it.candidates()).stream().collect(joining(", ", "(", ")"));
            return new Scan.Range(column, "least" + list, "greatest" + list);
        }
        if (term instanceof Expression.Binary it
                && it.operator().matches("==?|[<>]=?")
                && (isColumn(it.left()) || isColumn(it.right()))) {
            boolean onLeft = isColumn(it.left());
            String limit = constants(onLeft ? it.left() : it.right(), List.of(onLeft ? it.right() : it.left()))
                    .get(0);
            return new Scan.Range(
                    column,
                    it.operator().startsWith(onLeft ? "<" : ">") ? null : limit,
                    it.operator().startsWith(onLeft ? ">" : "<") ? null : limit);
        }
        return null;
    }

    private boolean isColumn(Expression expression) {
        Frame.Match match = expression instanceof Name name ? inScan.names.frame.find(name) : null;
        return match != null && match.fields().isEmpty();
    }

    /** In the type in which they are compared with the column. */
    private List<String> constants(Expression column, List<Expression> constants) {
        List<Typed> operands = inScan.translate(
                Stream.concat(Stream.of(column), constants.stream()).toList());
        return inScan.analysis.functions.predicates.comparable(operands).stream()
                .skip(1)
                .map(Typed::sql)
                .toList();
    }
}
