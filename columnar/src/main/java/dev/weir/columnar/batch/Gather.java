package dev.weir.columnar.batch;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;

/** Copies chosen rows of a vector to null positions of another, whose structs may have other fields, in another order. */
public final class Gather {
    private Gather() {}

    /** @param part the fields to copy, which both vectors have */
    public static void copy(DataType part, Vector from, int[] sources, Vector to, int[] targets, int count) {
        if (from instanceof ListVector list) {
            copyLists(part, list, sources, (ListVector) to, targets, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            to.present[targets[i]] = from.present[sources[i]];
        }
        if (from instanceof StructVector struct) {
            for (Field field : ((StructType) part).fields()) {
                copy(field.type(), field(struct, field), sources, field((StructVector) to, field), targets, count);
            }
        } else {
            copyValues((LeafVector) from, sources, (LeafVector) to, targets, count);
        }
    }

    private static void copyValues(LeafVector from, int[] sources, LeafVector to, int[] targets, int count) {
        for (int i = 0; i < count; i++) {
            long value = from.values[sources[i]];
            to.values[targets[i]] = from.isBytes && from.present[sources[i]] ? to.heap.append(from.heap, value) : value;
        }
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
