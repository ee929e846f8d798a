package dev.weir.formats.protobuf;

import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.BinaryCursor;

/** The wire format: each field is a tag, {@code number << 3 | wireType}, and a value. */
final class ProtoWire {
    static final int VARINT = 0;
    static final int FIXED64 = 1;
    static final int DELIMITED = 2;
    static final int FIXED32 = 5;

    private ProtoWire() {}

    static int tag(BinaryCursor in) throws BadRecordException {
        long tag = in.varint();
        if (tag < 8 || tag >>> Integer.SIZE != 0) {
            throw in.malformed("a field has the number " + (tag >>> 3));
        }
        return (int) tag;
    }

    /** Narrows the cursor to the delimited value here, and returns the end to put back afterwards. */
    static int enter(BinaryCursor in) throws BadRecordException {
        int outerEnd = in.end;
        int from = in.take(in.varint());
        in.end = in.at;
        in.at = from;
        return outerEnd;
    }

    static void skip(BinaryCursor in, int tag) throws BadRecordException {
        switch (tag & 7) {
            case VARINT -> in.varint();
            case FIXED64 -> in.take(Long.BYTES);
            case DELIMITED -> in.take(in.varint());
            case FIXED32 -> in.take(Integer.BYTES);
            default -> throw in.malformed("field " + (tag >>> 3) + " has wire type " + (tag & 7));
        }
    }
}
