package dev.weir.columnar.batch;

/** Copies values between vectors of one type. */
public final class Values {
    private Values() {}

    public static void copyRow(Batch from, int row, Batch to) {
        for (int i = 0; i < to.vectors.length; i++) {
            copy(from.vectors[i], row, to.vectors[i], to.size);
        }
        to.size++;
    }

    public static void copy(Vector from, int source, Vector to, int target) {
        if (!from.present[source]) {
            to.setNull(target);
        } else if (from instanceof LeafVector leaf) {
            long value = leaf.values[source];
            LeafVector copy = (LeafVector) to;
            copy.set(target, leaf.isBytes ? copy.heap.append(leaf.heap, value) : value);
        } else if (from instanceof StructVector struct) {
            to.present[target] = true;
            for (int i = 0; i < struct.fields.length; i++) {
                copy(struct.fields[i], source, ((StructVector) to).fields[i], target);
            }
        } else {
            ListVector list = (ListVector) from;
            ListVector copy = (ListVector) to;
            int first = copy.addElements(list.lengths[source]);
            for (int i = 0; i < list.lengths[source]; i++) {
                copy(list.elements, list.starts[source] + i, copy.elements, first + i);
            }
            copy.set(target, first, list.lengths[source]);
        }
    }
}
