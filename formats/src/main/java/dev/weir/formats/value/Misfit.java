package dev.weir.formats.value;

import org.jspecify.annotations.Nullable;

/** Why a value does not fit. {@link LeafWriter} adds the field and the value. */
final class Misfit extends Exception {
    /** The number, if a wider column would take it. */
    final @Nullable String digits;

    Misfit(String cause) {
        this(cause, null);
    }

    Misfit(String cause, @Nullable String digits) {
        super(cause, null, false, false);
        this.digits = digits;
    }
}
