package dev.weir.formats;

import dev.weir.base.WeirException;
import dev.weir.columnar.text.Outgrown;
import org.jspecify.annotations.Nullable;

/** A schema changed in a way that the table cannot follow. The message names the field and the way out. */
public final class SchemaConflictException extends WeirException {
    private final transient @Nullable Outgrown outgrown;

    public SchemaConflictException(String message) {
        this(message, null);
    }

    public SchemaConflictException(String message, @Nullable Outgrown outgrown) {
        super(message);
        this.outgrown = outgrown;
    }

    /** The column that Weir chose, if a wider one would end the conflict. */
    public @Nullable Outgrown outgrown() {
        return outgrown;
    }
}
