package dev.weir.ingest.intake;

import dev.weir.table.definition.TableName;
import org.jspecify.annotations.Nullable;

/** @param failure why the table stopped, or null */
public record TableReport(
        TableName table,
        long rows,
        long files,
        long bytes,
        long deadLetters,
        long tombstones,
        long filtered,
        long lagRecords,
        @Nullable String failure) {}
