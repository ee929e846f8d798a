package dev.weir.dialect.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a FROM clause holds. Joins nest to the left, and a comma binds as JOIN does. */
public sealed interface Relation {
    Position at();

    /** @param columns new names for the first columns */
    record Alias(@Nullable String name, List<String> columns) {
        public static final Alias NONE = new Alias(null, List.of());

        public String orElse(String otherwise) {
            return name == null ? otherwise : name;
        }
    }

    /** A table, a view, a query of a WITH clause, or a collection nested in one of them. */
    record Named(
            Position at,
            Expression.Name name,
            Alias alias,
            @Nullable AsOf asOf) implements Relation {
        public Named(Position at, Expression.Name name, Alias alias) {
            this(at, name, alias, null);
        }
    }

    /** FOR SYSTEM_TIME AS OF, or FOR SYSTEM_VERSION AS OF. */
    record AsOf(boolean byTime, Expression value) {}

    record Derived(Position at, Query query, boolean lateral, Alias alias) implements Relation {}

    /** One of DuckDB's, such as {@code range(10)} or {@code read_csv('a.csv')}. */
    record TableFunction(Position at, Expression.Call call, Alias alias) implements Relation {}

    /** A path in quotes, which DuckDB reads by its extension. */
    record File(Position at, String path, Alias alias) implements Relation {}

    record Sample(
            Position at,
            Relation relation,
            String percent,
            @Nullable String seed) implements Relation {}

    /** @param using null without USING, and empty for a NATURAL join */
    record Join(
            Position at,
            JoinKind kind,
            Relation left,
            Relation right,
            @Nullable Expression on,
            @Nullable List<String> using)
            implements Relation {}

    record LateralView(Position at, Relation left, boolean outer, Expression.Call generator, Alias alias)
            implements Relation {}

    enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        LEFT_SEMI,
        LEFT_ANTI,
        RIGHT_SEMI,
        RIGHT_ANTI,
        ASOF,
        ASOF_LEFT,
        POSITIONAL
    }
}
