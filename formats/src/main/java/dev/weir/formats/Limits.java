package dev.weir.formats;

/** What a record may not pass. Each is far above real use. */
public final class Limits {
    public static final int RECORD_BYTES = 32 << 20;
    public static final int NESTING = 64;
    /** Counts the leaves of nested columns. */
    public static final int COLUMNS = 5_000;

    private Limits() {}
}
