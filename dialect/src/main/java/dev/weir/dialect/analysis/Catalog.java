package dev.weir.dialect.analysis;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the analysis knows of the world outside a statement. */
public interface Catalog {
    sealed interface Entry {}

    /** @param version null for the table as it is now */
    record Table(StructType columns, @Nullable Long version) implements Entry {
        public Table(StructType columns) {
            this(columns, null);
        }
    }

    /**
     * @param database where its query's bare names are looked up
     * @param sources the query's columns when the view was made, to which a star may since have added
     * @param columns the view's names for them
     */
    record View(String database, String query, List<String> sources, List<String> columns) implements Entry {}

    /** @param type in DuckDB's spelling */
    record Described(String name, String type) {}

    @Nullable
    Entry find(String database, String name);

    /**
     * An earlier state of a table, which may have been dropped since. Null if no table has had the name.
     *
     * @param moment DuckDB's SQL for a timestamp, or else for a version
     */
    default @Nullable Table findAsOf(String database, String name, boolean byTime, String moment) {
        throw new WeirException("no earlier state of a table can be read here");
    }

    /** The columns that DuckDB gives a query of its own, which reads no table. */
    List<Described> describe(String query);
}
