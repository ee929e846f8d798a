package dev.weir.columnar.sort;

import dev.weir.columnar.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.page.Words;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.util.Arrays;
import java.util.List;

/** Ascending by some top-level columns, nulls last. */
final class RowOrder {
    private final int[] keys;
    private final boolean prefixIsWhole;

    RowOrder(StructType columns, List<String> names) {
        keys = names.stream().mapToInt(columns::indexOf).toArray();
        for (int i = 0; i < keys.length; i++) {
            if (keys[i] < 0 || columns.field(keys[i]).type().isNested()) {
                throw new WeirException("sort_by names " + names.get(i)
                        + ", which is not a plain column of the files; choose among " + columns.names());
            }
        }
        prefixIsWhole = keys.length == 1 && !columns.field(keys[0]).type().isBytes();
    }

    /** Whether rows that share this prefix can still differ. */
    boolean hasMoreThanPrefix(long prefix) {
        return !prefixIsWhole || prefix == Long.MAX_VALUE;
    }

    /** Rows whose prefixes differ are in their order. */
    long prefix(Batch batch, int row) {
        return prefix((LeafVector) batch.vectors[keys[0]], row);
    }

    private static long prefix(LeafVector column, int row) {
        if (!column.present[row]) {
            return Long.MAX_VALUE;
        }
        long value = column.values[row];
        if (column.isBytes) {
            return Words.prefix(column.heap.bytes, value) ^ (column.type instanceof DecimalType ? 0 : Long.MIN_VALUE);
        }
        return column.type == Primitive.FLOAT || column.type == Primitive.DOUBLE
                ? value ^ ((value >> 63) >>> 1)
                : value;
    }

    int compare(Batch first, int firstRow, Batch second, int secondRow) {
        for (int key : keys) {
            LeafVector a = (LeafVector) first.vectors[key];
            LeafVector b = (LeafVector) second.vectors[key];
            int order = a.present[firstRow] != b.present[secondRow]
                    ? (a.present[firstRow] ? -1 : 1)
                    : Long.compare(prefix(a, firstRow), prefix(b, secondRow));
            if (order == 0 && a.isBytes && a.present[firstRow]) {
                order = compareBytes(a.heap, a.values[firstRow], b.heap, b.values[secondRow]);
            }
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static int compareBytes(ByteHeap first, long a, ByteHeap second, long b) {
        return Arrays.compareUnsigned(
                first.bytes,
                ByteHeap.start(a),
                ByteHeap.start(a) + ByteHeap.length(a),
                second.bytes,
                ByteHeap.start(b),
                ByteHeap.start(b) + ByteHeap.length(b));
    }
}
