package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import java.util.Arrays;

/** Copies chosen rows of a vector to null positions of another, whose structs may have other fields, in another order. */
final class Gather {
    private static final boolean[] PRESENT = new boolean[Batch.MAX_ROWS];

    static {
        Arrays.fill(PRESENT, true);
    }

    private Gather() {}

    /**
     * @param part the fields to copy, which both vectors have
     * @param sources ascending, as are the targets
     */
    static void copy(DataType part, Vector from, int[] sources, Vector to, int[] targets, int count) {
        if (from instanceof LeafVector leaf) {
            if (leaf.isBytes) {
                copyBytes(leaf, sources, (LeafVector) to, targets, count);
            } else {
                copyLongs(leaf, sources, (LeafVector) to, targets, count);
            }
        } else if (from instanceof StructVector struct) {
            for (int i = 0; i < count; i++) {
                to.present[targets[i]] = from.present[sources[i]];
            }
            for (Field field : ((StructType) part).fields()) {
                copy(field.type(), field(struct, field), sources, field((StructVector) to, field), targets, count);
            }
        } else {
            copyLists(part, (ListVector) from, sources, (ListVector) to, targets, count);
        }
    }

    private static void copyLongs(LeafVector from, int[] sources, LeafVector to, int[] targets, int count) {
        long[] values = from.values;
        long[] copies = to.values;
        if (isDense(from, sources, targets, count)) {
            int first = targets[0];
            Arrays.fill(to.present, first, first + count, true);
            for (int i = 0; i < count; i++) {
                copies[first + i] = values[sources[i]];
            }
            return;
        }
        for (int i = 0; i < count; i++) {
            to.present[targets[i]] = from.present[sources[i]];
            copies[targets[i]] = values[sources[i]];
        }
    }

    /** Whether the sources have no null among them, and the targets no gap. */
    private static boolean isDense(Vector from, int[] sources, int[] targets, int count) {
        if (count == 0 || targets[count - 1] - targets[0] != count - 1) {
            return false;
        }
        int span = sources[count - 1] + 1 - sources[0];
        return span <= PRESENT.length && Arrays.equals(from.present, sources[0], sources[0] + span, PRESENT, 0, span);
    }

    private static void copyBytes(LeafVector from, int[] sources, LeafVector to, int[] targets, int count) {
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += from.present[sources[i]] ? ByteHeap.length(from.values[sources[i]]) : 0;
        }
        to.heap.reserve(Math.toIntExact(bytes));
        byte[] source = from.heap.bytes;
        byte[] target = to.heap.bytes;
        int at = to.heap.size;
        for (int i = 0; i < count; i++) {
            if (from.present[sources[i]]) {
                long slice = from.values[sources[i]];
                Words.copy(source, ByteHeap.start(slice), target, at, ByteHeap.length(slice));
                to.set(targets[i], ByteHeap.slice(at, ByteHeap.length(slice)));
                at += ByteHeap.length(slice);
            }
        }
        to.heap.size = at;
    }

    private static Vector field(StructVector struct, Field field) {
        return struct.fields[((StructType) struct.type).indexOf(field.name())];
    }

    private static void copyLists(
            DataType part, ListVector from, int[] sources, ListVector to, int[] targets, int count) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += from.present[sources[i]] ? from.lengths[sources[i]] : 0;
        }
        int[] elements = new int[total];
        int[] copies = new int[total];
        int first = to.addElements(total);
        for (int i = 0, next = 0; i < count; i++) {
            int row = sources[i];
            if (from.present[row]) {
                to.set(targets[i], first + next, from.lengths[row]);
                for (int element = 0; element < from.lengths[row]; element++, next++) {
                    elements[next] = from.starts[row] + element;
                    copies[next] = first + next;
                }
            }
        }
        DataType element = part instanceof MapType map ? map.entry() : ((ArrayType) part).element();
        copy(element, from.elements, elements, to.elements, copies, total);
    }
}
