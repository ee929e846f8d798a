package dev.weir.columnar.write;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * A finished page.
 *
 * @param entries its values, nulls included
 * @param data compressed
 */
record Page(Kind kind, int entries, int rows, int nulls, int rawBytes, Bounds.Range range, byte[] data) {
    enum Kind {
        DICTIONARY,
        CODED,
        PLAIN,
        /** A block of {@link WaitingRows}, which is never in a file. */
        ROWS
    }

    /** The most that a header and the entries in the two page indexes take, apart from bounds. */
    private static final int OVERHEAD_BYTES = 80;

    static final int MAX_OVERHEAD_BYTES = OVERHEAD_BYTES + 2 * FileAssembler.INDEX_VALUE_BYTES;

    long fileBytes() {
        return (long) data.length
                + OVERHEAD_BYTES
                + Math.min(range.min().length, FileAssembler.INDEX_VALUE_BYTES)
                + Math.min(range.max().length, FileAssembler.INDEX_VALUE_BYTES);
    }

    long retainedBytes() {
        return 160L + data.length + range.min().length + range.max().length;
    }

    void spillTo(DataOutputStream out) throws IOException {
        out.writeByte(kind.ordinal());
        for (int number : new int[] {entries, rows, nulls, rawBytes, range.nans()}) {
            out.writeInt(number);
        }
        out.writeBoolean(range.known());
        for (byte[] bytes : List.of(range.min(), range.max(), data)) {
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    static Page unspill(DataInputStream in) throws IOException {
        Kind kind = Kind.values()[in.readByte()];
        int entries = in.readInt();
        int rows = in.readInt();
        int nulls = in.readInt();
        int rawBytes = in.readInt();
        int nans = in.readInt();
        Bounds.Range range = new Bounds.Range(in.readBoolean(), bytes(in), bytes(in), nans);
        return new Page(kind, entries, rows, nulls, rawBytes, range, bytes(in));
    }

    private static byte[] bytes(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }
}
