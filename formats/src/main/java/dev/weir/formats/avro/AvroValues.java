package dev.weir.formats.avro;

import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.value.LogicalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.UUID;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Avro's encodings, for code that is not tied to a column. */
final class AvroValues {
    private AvroValues() {}

    static boolean bool(BinaryCursor in) throws BadRecordException {
        byte b = in.readByte();
        if ((b & ~1) != 0) {
            throw in.malformed("a boolean is " + b);
        }
        return b == 1;
    }

    static long integer(BinaryCursor in, Schema schema) throws BadRecordException {
        return schema.getType() == Schema.Type.INT ? int32(in) : in.zigzag();
    }

    static int int32(BinaryCursor in) throws BadRecordException {
        return in.narrow(in.zigzag());
    }

    static int branchOfTwo(BinaryCursor in) throws BadRecordException {
        if (!isBranchOfTwo(in.bytes, in.at, in.end)) {
            throw badBranch(in);
        }
        return in.bytes[in.at++] >> 1;
    }

    static boolean isBranchOfTwo(byte[] record, int at, int end) {
        return at < end && (record[at] & ~2) == 0;
    }

    static BadRecordException badBranch(BinaryCursor in) throws BadRecordException {
        in.take(1);
        return in.malformed("a union of 2 has another index");
    }

    /** Which of so many branches or symbols follows. */
    static int index(BinaryCursor in, int count) throws BadRecordException {
        long index = in.zigzag();
        if (index < 0 || index >= count) {
            throw in.malformed("a union or enum of " + count + " has the index " + index);
        }
        return (int) index;
    }

    /** The number of elements in the next block of an array or map; zero ends it. */
    static long block(BinaryCursor in, int leavesEach) throws BadRecordException {
        long count = in.zigzag();
        if (count < 0) {
            // The block's size in bytes follows.
            in.zigzag();
            count = count == Long.MIN_VALUE ? Long.MAX_VALUE : -count;
        }
        in.countElements(count, leavesEach);
        return count;
    }

    /** Of a string, bytes or a fixed. */
    static long length(BinaryCursor in, Schema schema) throws BadRecordException {
        return schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.zigzag();
    }

    private static BigInteger unscaled(BinaryCursor in, long length) throws BadRecordException {
        return LogicalType.unscaled(in.bytes, in.take(length), in.at);
    }

    /** A decimal, a big-decimal, or Debezium's record of a scale and a value. */
    static BigDecimal decimal(BinaryCursor in, Schema schema, @Nullable LogicalType logical) throws BadRecordException {
        if (schema.getType() == Schema.Type.RECORD) {
            int scale = int32(in);
            return new BigDecimal(unscaled(in, in.zigzag()), scale);
        }
        long length = length(in, schema);
        if (logical != null) {
            return new BigDecimal(unscaled(in, length), logical.scale());
        }
        long end = in.at + length;
        BigInteger unscaled = unscaled(in, in.zigzag());
        long scale = in.zigzag();
        if (in.at != end || scale != (int) scale) {
            throw in.malformed("a big-decimal is not a number and a scale");
        }
        return new BigDecimal(unscaled, (int) scale);
    }

    static String uuid(BinaryCursor in) throws BadRecordException {
        return new UUID(Long.reverseBytes(in.fixed64()), Long.reverseBytes(in.fixed64())).toString();
    }

    static String symbol(BinaryCursor in, Schema schema) throws BadRecordException {
        return schema.getEnumSymbols().get(index(in, schema.getEnumSymbols().size()));
    }

    static Schema branch(BinaryCursor in, Schema union) throws BadRecordException {
        return union.getTypes().get(index(in, union.getTypes().size()));
    }
}
