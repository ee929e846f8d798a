package dev.weir.formats;

import dev.weir.columnar.text.Outgrown;
import org.jspecify.annotations.Nullable;

/** A record that cannot become a row. The message names the field, the value and the cause. */
public final class BadRecordException extends Exception {
    /** Few enough to label a metric with. */
    public enum Kind {
        /** Not a record of this format. */
        MALFORMED,
        /** A value does not fit its column. */
        VALUE,
        /** The record names no schema, or one that the registry does not have. */
        SCHEMA,
        /** Past a stated limit. */
        LIMIT,
        /** Its partition value cannot be used. */
        PARTITION,
        /** {@code where} or a computed column fails on it. */
        EXPRESSION
    }

    private final Kind kind;

    private final transient @Nullable Outgrown outgrown;

    public BadRecordException(Kind kind, String message) {
        this(kind, message, null);
    }

    public BadRecordException(Kind kind, String message, @Nullable Outgrown outgrown) {
        // No stack trace: a topic full of bad records should not be slow as well.
        super(message, null, false, false);
        this.kind = kind;
        this.outgrown = outgrown;
    }

    public Kind kind() {
        return kind;
    }

    /** The column that Weir chose, if a wider one would take the value. */
    public @Nullable Outgrown outgrown() {
        return outgrown;
    }
}
