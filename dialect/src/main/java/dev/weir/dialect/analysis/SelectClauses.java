package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;

import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Query;
import dev.weir.dialect.tree.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Translates one SELECT, clause by clause. */
final class SelectClauses {
    private final Expressions expressions;
    private final SelectList list;
    private final StringBuilder clauses = new StringBuilder();
    private final List<Column> groupedBy = new ArrayList<>();

    private SelectClauses(@Nullable From from, Analysis analysis, Names outer) {
        expressions = new Expressions(analysis, outer.nested(from == null ? Frame.EMPTY : from.frame()));
        list = new SelectList(expressions);
        clauses.append(from == null ? "" : " FROM " + from.sql());
    }

    static Rows of(Query.Select select, Query.@Nullable Ordered ordered, Analysis analysis, Names outer) {
        From from = select.from() == null ? null : new Relations(analysis).translate(select.from(), outer, Frame.EMPTY);
        return new SelectClauses(from, analysis, outer).translate(select, ordered);
    }

    /** For an ORDER BY or LIMIT that follows anything but a SELECT. */
    static Rows ordering(Rows body, Query.Ordered ordered, Analysis analysis, Names outer) {
        From from = body.enclosed("unordered", analysis);
        SelectClauses selection = new SelectClauses(from, analysis, outer);
        for (int i = 0; i < body.columns().size(); i++) {
            Rows.Output output = body.columns().get(i);
            selection.list.add(
                    output.heading(), output.named(), from.frame().star().get(i));
        }
        selection.order(ordered);
        return selection.rows("", false);
    }

    private Rows translate(Query.Select select, Query.@Nullable Ordered ordered) {
        expressions.names.windows.putAll(select.windows());
        select.items().forEach(list::add);
        if (select.where() != null) {
            clauses.append(" WHERE ").append(new Conditions(expressions).translate(select.where()));
        }
        List<Expression> groupBy = select.groupBy();
        if (groupBy != null) {
            clauses.append(" GROUP BY ").append(groupBy.isEmpty() ? "ALL" : groupKeys(groupBy));
        }
        if (groupBy == null ? select.having() != null : !groupBy.isEmpty()) {
            expressions.names.overriding.addAll(expressions.names.aliases.keySet());
            groupedBy.forEach(column -> expressions.names.overriding.remove(column.name()));
        }
        if (select.having() != null) {
            clauses.append(" HAVING ").append(having(select.having()).sql());
        }
        if (select.qualify() != null) {
            clauses.append(" QUALIFY " + expressions.condition(select.qualify()).sql());
        }
        if (ordered != null) {
            order(ordered);
        }
        List<Expression> distinctOn = select.distinctOn();
        boolean picksRows = distinctOn != null && !distinctOn.isEmpty();
        String distinct =
                distinctOn == null ? "" : picksRows ? "DISTINCT ON (" + groupKeys(distinctOn) + ") " : "DISTINCT ";
        boolean limited = ordered != null && (ordered.limit() != null || ordered.offset() != null);
        return rows(distinct, groupBy == null && !picksRows && !limited && expressions.analyticCalls == 0);
    }

    /** @param rowByRow whether a row that is left out of a table takes only its own rows out of the result */
    private Rows rows(String distinct, boolean rowByRow) {
        String items = list.items.stream().map(item -> item.value().sql()).collect(joining(", "));
        return new Rows(
                "SELECT " + distinct + items + clauses,
                list.items.stream()
                        .map(item -> new Rows.Output(
                                item.heading(),
                                item.named(),
                                item.value().type(),
                                expressions.analysis.loose.has(item.value()),
                                rowByRow ? item.origin() : null))
                        .toList());
    }

    private String groupKeys(List<Expression> keys) {
        return keys.stream().map(this::groupKey).collect(joining(", "));
    }

    private String groupKey(Expression key) {
        if (key instanceof Expression.Grouping grouping) {
            return grouping.kind() + " (" + groupKeys(grouping.sets()) + ")";
        }
        if (key instanceof Expression.Parentheses set && set.items().size() != 1) {
            return "(" + groupKeys(set.items()) + ")";
        }
        int position = list.position(key);
        if (position > 0) {
            groupedBy.addAll(list.items.get(position - 1).reads());
            return String.valueOf(position);
        }
        int firstRead = expressions.reads.size();
        Typed value = expressions.translate(key);
        groupedBy.addAll(expressions.reads.subList(firstRead, expressions.reads.size()));
        return value.sql();
    }

    private Typed having(Expression condition) {
        int position = condition instanceof Expression.Name name ? list.position(name) : 0;
        return position == 0
                ? expressions.condition(condition)
                : condition
                        .at()
                        .blame(() -> expressions.analysis.functions.condition(
                                list.items.get(position - 1).value()));
    }

    private void order(Query.Ordered ordered) {
        StringJoiner keys = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (SortKey key : ordered.orderBy()) {
            int position = key.value() == null ? 0 : list.position(key.value());
            if (key.value() == null || position > 0) {
                keys.add((position > 0 ? position : "ALL") + Calls.direction(key));
                continue;
            }
            Typed value = expressions.translate(key.value());
            // A constant orders nothing, and DuckDB refuses one.
            if (value.constant() == null && !value.equals(Typed.NULL)) {
                keys.add(value.sql() + Calls.direction(key));
            }
        }
        clauses.append(keys);
        if (ordered.limit() != null) {
            clauses.append(" LIMIT " + expressions.translate(ordered.limit()).bare());
        }
        if (ordered.offset() != null) {
            clauses.append(" OFFSET " + expressions.translate(ordered.offset()).bare());
        }
    }
}
