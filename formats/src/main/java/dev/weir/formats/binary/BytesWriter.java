package dev.weir.formats.binary;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.text.Utf8;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.LeafWriter;

/** Puts the strings or bytes of a record into a column: as slices where it can, converted where it must. */
public final class BytesWriter {
    private final LeafVector vector;
    private final LeafWriter writer;
    private final boolean string;
    private final boolean binary;

    /** @param source string or binary */
    public BytesWriter(Target target, DataType source) {
        this.writer = target.writerOf(source);
        this.vector = (LeafVector) target.vector();
        this.string = target.type() == Primitive.STRING;
        this.binary = target.type() == Primitive.BINARY;
    }

    /** Whether the column takes these bytes of a record as they are. */
    boolean isSlice(byte[] record, int from, int to) {
        return string ? Utf8.isValidPadded(record, from, to) : binary;
    }

    /** Takes the next bytes of the record. */
    public void write(BinaryCursor in, long length, int position) throws BadRecordException {
        int from = in.take(length);
        if (isSlice(in.bytes, from, in.at)) {
            vector.set(position, ByteHeap.slice(from, (int) length));
        } else {
            writer.text(position, in.bytes, from, in.at);
        }
    }
}
