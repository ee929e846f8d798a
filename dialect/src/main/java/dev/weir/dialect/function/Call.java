package dev.weir.dialect.function;

import java.util.List;

/**
 * A function call with its clauses, which are DuckDB's SQL without their keywords, or empty.
 *
 * @param arguments none for {@code count(*)}
 * @param window {@code (PARTITION BY ...)}, or a window's name
 */
public record Call(
        String name,
        List<Typed> arguments,
        boolean distinct,
        boolean ignoreNulls,
        String orderBy,
        String filter,
        String window) {

    Call with(String newName, List<Typed> newArguments) {
        return new Call(newName, newArguments, distinct, ignoreNulls, orderBy, filter, window);
    }

    boolean hasClauses() {
        return distinct || ignoreNulls || !(orderBy + filter + window).isEmpty();
    }

    /** A call of one of DuckDB's functions, with this call's clauses. */
    String write(String function, String inputs) {
        return function + "(" + (distinct ? "DISTINCT " : "") + inputs
                + (orderBy.isEmpty() ? "" : " ORDER BY " + orderBy)
                + (ignoreNulls ? " IGNORE NULLS" : "") + ")"
                + (filter.isEmpty() ? "" : " FILTER (WHERE " + filter + ")")
                + (window.isEmpty() ? "" : " OVER " + window);
    }
}
