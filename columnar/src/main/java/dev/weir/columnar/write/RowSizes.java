package dev.weir.columnar.write;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;

/** The most that rows can add to a file. */
final class RowSizes {
    /** The widest fixed value, a dictionary code and its levels. */
    static final int ENTRY_BYTES = 16 + 3 + 2;

    private RowSizes() {}

    /** How many of the rows certainly fit. */
    static int fitting(Batch batch, int[] rows, int from, int to, int leaves, long room) {
        if (((long) (to - from) * leaves + batch.nestedElements()) * ENTRY_BYTES + batch.heapBytes() <= room) {
            return to - from;
        }
        long left = room;
        for (int i = from; i < to; i++) {
            left -= of(batch, rows[i]);
            if (left < 0) {
                return i - from;
            }
        }
        return to - from;
    }

    static long of(Batch batch, int row) {
        long bytes = 0;
        for (Vector vector : batch.vectors) {
            bytes += bytes(vector, row);
        }
        return bytes;
    }

    private static long bytes(Vector vector, int position) {
        if (!vector.present[position]) {
            return 2L * vector.type.leafCount();
        }
        if (vector instanceof LeafVector leaf) {
            return (long) ENTRY_BYTES + (leaf.isBytes ? ByteHeap.length(leaf.values[position]) : 0);
        }
        long bytes = 0;
        if (vector instanceof StructVector struct) {
            for (Vector field : struct.fields) {
                bytes += bytes(field, position);
            }
            return bytes;
        }
        ListVector list = (ListVector) vector;
        for (int i = 0; i < list.lengths[position]; i++) {
            bytes += bytes(list.elements, list.starts[position] + i);
        }
        return bytes + 2L * vector.type.leafCount();
    }
}
