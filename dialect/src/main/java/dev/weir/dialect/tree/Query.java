package dev.weir.dialect.tree;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public sealed interface Query {
    Position at();

    /** @param text the expression as it was written, which heads a column that has no other name */
    record Item(Expression value, @Nullable String alias, String text) {
        public static Item star(Position at) {
            return new Item(new Expression.Star(at, List.of(), List.of(), List.of()), null, "*");
        }
    }

    /**
     * @param distinctOn null without DISTINCT, and empty for the whole row
     * @param groupBy null without GROUP BY, and empty for DuckDB's {@code GROUP BY ALL}
     */
    record Select(
            Position at,
            @Nullable List<Expression> distinctOn,
            List<Item> items,
            @Nullable Relation from,
            @Nullable Expression where,
            @Nullable List<Expression> groupBy,
            @Nullable Expression having,
            Map<String, Window> windows,
            @Nullable Expression qualify)
            implements Query {
        /** {@code SELECT values FROM from WHERE where}, or {@code SELECT *} if there are none. */
        public static Select of(List<Expression> values, Relation from, @Nullable Expression where) {
            List<Item> items = values.isEmpty()
                    ? List.of(Item.star(from.at()))
                    : values.stream().map(value -> new Item(value, null, "")).toList();
            return new Select(from.at(), null, items, from, where, null, null, Map.of(), null);
        }

        /** Whether it is {@code SELECT *} with no clause but FROM and WHERE. */
        public boolean takesWholeRows() {
            return items.equals(List.of(Item.star(items.get(0).value().at()))) && onlyFilters();
        }

        /** Whether it has no clause but FROM and WHERE. */
        public boolean onlyFilters() {
            return distinctOn == null && groupBy == null && having == null && qualify == null;
        }
    }

    /** The first row's values may be labelled, which names the columns. */
    record Values(Position at, List<Expression.Parentheses> rows) implements Query {}

    /** @param operators one between each two operands, applied from the left: UNION, UNION ALL BY NAME and so on */
    record SetOperation(Position at, List<Query> operands, List<String> operators) implements Query {}

    record Ordered(
            Position at,
            Query body,
            List<SortKey> orderBy,
            @Nullable Expression limit,
            @Nullable Expression offset) implements Query {}

    record With(Position at, boolean recursive, List<NamedQuery> definitions, Query body) implements Query {}

    record NamedQuery(Position at, String name, List<String> columns, Query query) {}
}
