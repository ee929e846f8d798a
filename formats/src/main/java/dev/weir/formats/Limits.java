package dev.weir.formats;

/** What a record may not pass. Each is far above real use. */
public final class Limits {
    public static final int RECORD_BYTES = 32 << 20;
    public static final int NESTING = 64;
    /** Counts the leaves of nested columns. */
    public static final int COLUMNS = 5_000;

    /** The values in all the arrays and maps of one record, null ones included. */
    public static final int ELEMENTS = 4_000_000;

    private Limits() {}

    public static void checkSize(Payload payload) throws BadRecordException {
        if (payload.length() > RECORD_BYTES) {
            throw exceeded("has " + payload.length() + " bytes, and the limit is " + RECORD_BYTES);
        }
    }

    public static void checkNesting(int depth) throws BadRecordException {
        if (depth > NESTING) {
            throw exceeded("nests more than " + NESTING + " deep");
        }
    }

    public static void checkElements(long count) throws BadRecordException {
        if (count > ELEMENTS) {
            throw exceeded("has more than " + ELEMENTS + " values in arrays and maps");
        }
    }

    public static BadRecordException exceeded(String how) {
        return new BadRecordException(BadRecordException.Kind.LIMIT, "the record " + how);
    }
}
