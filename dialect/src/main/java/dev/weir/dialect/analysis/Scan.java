package dev.weir.dialect.analysis;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One mention of a table, and what the statement needs of it there. Before the statement runs, DuckDB must have a view of that name.
 *
 * @param version null for the table as it is now
 * @param alias what the statement's SQL calls the view
 * @param columns the top-level columns that are read
 * @param filters a row that fails any of them cannot change the result, and may be left out
 * @param ranges those filters that bound one column by constants
 */
public record Scan(
        String database,
        String table,
        @Nullable Long version,
        String view,
        String alias,
        Set<String> columns,
        List<Filter> filters,
        List<Range> ranges) {
    /** @param sql a condition on these columns, by their bare names, which gives the same answer whenever it is evaluated */
    public record Filter(String sql, Set<String> columns) {}

    /** Both ends are included, and null is no limit. */
    public record Range(
            String column, @Nullable String low, @Nullable String high) {}

    Scan(String database, String table, @Nullable Long version, String view, String alias) {
        this(database, table, version, view, alias, new LinkedHashSet<>(), new ArrayList<>(), new ArrayList<>());
    }
}
