package dev.weir.table.definition;

import org.jspecify.annotations.Nullable;

/**
 * One column's statistics over a whole table.
 *
 * @param min the least value as SQL prints it, or null if there is none or the type has no order
 * @param trues how many values of a boolean column are true
 */
public record ColumnSummary(
        long nulls,
        long distinct,
        @Nullable String min,
        @Nullable String max,
        long maxLength,
        double averageLength,
        long trues) {}
