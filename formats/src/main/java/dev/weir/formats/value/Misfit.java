package dev.weir.formats.value;

/** Why a value does not fit. {@link LeafWriter} adds the field and the value. */
final class Misfit extends Exception {
    Misfit(String cause) {
        super(cause, null, false, false);
    }
}
