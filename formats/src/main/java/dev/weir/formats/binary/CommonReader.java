package dev.weir.formats.binary;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.text.Utf8;
import dev.weir.columnar.type.DataType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.LeafWriter;

/**
 * Reads the values that most fields hold, into a column of their own type. They share one class because a call that can
 * reach many classes costs more than reading a number does.
 */
public final class CommonReader implements FieldReader {
    public enum Kind {
        ZIGZAG_INT,
        ZIGZAG_LONG,
        ZIGZAG_DAY,
        VARINT_INT,
        VARINT_LONG,
        FIXED_32,
        FIXED_64,
        /** Behind a zigzag length. */
        ZIGZAG_BYTES,
        /** Behind a varint length. */
        VARINT_BYTES
    }

    // A kind as bits, each of which one instruction tests.
    private static final int FIXED = 1;
    private static final int ZIGZAG = 2;
    private static final int NARROW = 4;
    private static final int BYTES = 8;
    private static final int DAY = 16;

    private final int traits;
    private final LeafVector vector;
    private final LeafWriter writer;
    private final BytesWriter bytes;
    /** A bit for each length, modulo 64, that {@link #tryRead} leaves alone. */
    private long suspectLengths;

    public CommonReader(Kind kind, Target target, DataType source) {
        this.traits = switch (kind) {
            case ZIGZAG_INT -> ZIGZAG | NARROW;
            case ZIGZAG_LONG -> ZIGZAG;
            case ZIGZAG_DAY -> ZIGZAG | NARROW | DAY;
            case VARINT_INT -> NARROW;
            case VARINT_LONG -> 0;
            case FIXED_32 -> FIXED | NARROW;
            case FIXED_64 -> FIXED;
            case ZIGZAG_BYTES -> ZIGZAG | BYTES;
            case VARINT_BYTES -> BYTES;
        };
        this.vector = (LeafVector) target.vector();
        this.writer = target.writerOf(source);
        this.bytes = new BytesWriter(target, source);
    }

    /** Makes {@link #tryRead} pass over values of this length, so that a reader in front of this one sees them. */
    public void suspect(int length) {
        suspectLengths |= 1L << length;
    }

    /**
     * For loops over fields, which keep their place in a register. Reads a value that needs no more than a word loaded
     * and no conversion, and returns where it ends. For any other, good or bad, it returns -1: call {@link #read}.
     */
    public int tryRead(byte[] record, int at, int end, int position) {
        long value = Words.getLong(record, at);
        int next;
        if ((traits & FIXED) != 0) {
            next = at + ((traits & NARROW) != 0 ? Integer.BYTES : Long.BYTES);
        } else if ((value & 0x80) == 0) {
            value &= 0x7F;
            next = at + 1;
        } else {
            long last = ~value & Utf8.HIGH_BITS;
            if (last == 0) {
                return -1;
            }
            value = BinaryCursor.varint(value, last);
            next = at + (Long.numberOfTrailingZeros(last) >>> 3) + 1;
        }
        if ((traits & ZIGZAG) != 0) {
            value = BinaryCursor.unzigzag(value);
        }
        if ((traits & BYTES) != 0) {
            if (value < 0
                    || value > end - next
                    || ((suspectLengths >>> value) & 1) != 0
                    || !bytes.isSlice(record, next, next + (int) value)) {
                return -1;
            }
            vector.set(position, ByteHeap.slice(next, (int) value));
            return next + (int) value;
        }
        if ((traits & NARROW) != 0) {
            if ((traits & DAY) != 0 ? !Fit.day(value) : (traits & ZIGZAG) != 0 && value != (int) value) {
                return -1;
            }
            value = value << Integer.SIZE >> Integer.SIZE;
        }
        if (next > end) {
            return -1;
        }
        vector.set(position, value);
        return next;
    }

    @Override
    public void read(BinaryCursor in, int position) throws BadRecordException {
        if ((traits & FIXED) != 0) {
            vector.set(position, (traits & NARROW) != 0 ? in.fixed32() : in.fixed64());
            return;
        }
        long value = (traits & ZIGZAG) != 0 ? in.zigzag() : in.varint();
        if ((traits & BYTES) != 0) {
            bytes.write(in, value, position);
        } else if ((traits & DAY) != 0) {
            writer.day(position, in.narrow(value));
        } else if ((traits & NARROW) != 0) {
            vector.set(position, (traits & ZIGZAG) != 0 ? in.narrow(value) : (int) value);
        } else {
            vector.set(position, value);
        }
    }
}
