package dev.weir.sql;

import dev.weir.table.Table;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The engines that read the tables, as catalog-sync keeps them informed. */
public interface Readers {
    /** @param min as SQL text, like {@code max}; null for no rows, and for text */
    record ColumnStatistics(
            long nulls,
            long distinct,
            @Nullable String min,
            @Nullable String max,
            long maxLength,
            double averageLength,
            long trues) {}

    /** Brings what other engines wrote into the ledger, as far as it can. */
    void adopt(Table table) throws IOException;

    /** Returns once they see the table's latest commit. */
    void show(Table table) throws IOException;

    void putStatistics(Table table, Map<String, ColumnStatistics> columns) throws IOException;
}
