package dev.weir.columnar.sort;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.PackedValues;
import dev.weir.columnar.batch.Words;
import java.util.Arrays;

/**
 * A row as one stretch of bytes, so that moving it misses the cache once and not once a column.
 *
 * <pre>
 * length of the row (4 bytes), prefix (8), length of the key (4), key, {@link PackedValues}
 * </pre>
 */
final class PackedRow {
    static final int HEADER_BYTES = 16;
    private static final int PREFIX = 4;
    private static final int KEY_LENGTH = 12;

    private PackedRow() {}

    static int length(byte[] bytes, int row) {
        return Words.getInt(bytes, row);
    }

    static long prefix(byte[] bytes, int row) {
        return Words.getLong(bytes, row + PREFIX);
    }

    static int compareKeys(byte[] first, int firstRow, byte[] second, int secondRow) {
        return Arrays.compareUnsigned(
                first,
                firstRow + HEADER_BYTES,
                values(first, firstRow),
                second,
                secondRow + HEADER_BYTES,
                values(second, secondRow));
    }

    private static int values(byte[] bytes, int row) {
        return row + HEADER_BYTES + Words.getInt(bytes, row + KEY_LENGTH);
    }

    static void pack(Batch batch, int row, RowOrder order, ByteHeap out) {
        int start = out.size;
        long prefix = order.prefix(batch, row);
        out.reserve(HEADER_BYTES);
        out.size += HEADER_BYTES;
        if (order.needsKey(prefix)) {
            order.appendKey(batch, row, out);
        }
        Words.putLong(out.bytes, start + PREFIX, prefix);
        Words.putInt(out.bytes, start + KEY_LENGTH, out.size - start - HEADER_BYTES);
        PackedValues.pack(batch.vectors, row, out);
        Words.putInt(out.bytes, start, out.size - start);
    }

    /** Adds the row to a batch, whose heap takes it whole. */
    static void unpack(byte[] bytes, int row, Batch out) {
        int values = values(bytes, row);
        int start = ByteHeap.start(out.heap.append(bytes, values, row + length(bytes, row) - values));
        PackedValues.unpack(out.heap.bytes, start, out.vectors, out.size++);
    }
}
