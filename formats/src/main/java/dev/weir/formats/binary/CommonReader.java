package dev.weir.formats.binary;

import dev.weir.columnar.batch.LeafVector;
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

    private final Kind kind;
    private final LeafVector vector;
    private final LeafWriter writer;
    private final BytesWriter bytes;

    public CommonReader(Kind kind, Target target, DataType source) {
        this.kind = kind;
        this.vector = (LeafVector) target.vector();
        this.writer = target.writerOf(source);
        this.bytes = new BytesWriter(target, source);
    }

    /** For loops over fields. */
    public static void read(FieldReader reader, BinaryCursor in, int position) throws BadRecordException {
        if (reader instanceof CommonReader common) {
            common.read(in, position);
        } else {
            reader.read(in, position);
        }
    }

    @Override
    public void read(BinaryCursor in, int position) throws BadRecordException {
        if (kind == Kind.FIXED_64) {
            vector.set(position, in.fixed64());
            return;
        }
        if (kind == Kind.FIXED_32) {
            vector.set(position, in.fixed32());
            return;
        }
        long varint = in.varint();
        long zigzag = BinaryCursor.unzigzag(varint);
        if (kind == Kind.ZIGZAG_BYTES || kind == Kind.VARINT_BYTES) {
            bytes.write(in, kind == Kind.ZIGZAG_BYTES ? zigzag : varint, position);
        } else if (kind == Kind.ZIGZAG_LONG) {
            vector.set(position, zigzag);
        } else if (kind == Kind.ZIGZAG_DAY) {
            writer.day(position, in.narrow(zigzag));
        } else if (kind == Kind.ZIGZAG_INT) {
            vector.set(position, in.narrow(zigzag));
        } else {
            vector.set(position, kind == Kind.VARINT_INT ? (int) varint : varint);
        }
    }
}
