package dev.weir.columnar.batch;

/**
 * A row's values as one stretch of bytes.
 *
 * <pre>
 * number  how many bytes follow (0 to 8), then those, lowest first
 * value   -1 for null; a number; a number and that many bytes or list elements; or 0 and a struct's fields
 * </pre>
 */
public final class PackedValues {
    private static final byte NULL = -1;

    private PackedValues() {}

    public static void pack(Vector[] vectors, int position, ByteHeap out) {
        for (Vector vector : vectors) {
            out.reserve(1 + Long.BYTES);
            if (!vector.present[position]) {
                out.bytes[out.size++] = NULL;
            } else if (vector instanceof LeafVector leaf) {
                long value = leaf.values[position];
                packNumber(leaf.isBytes ? ByteHeap.length(value) : value, out);
                if (leaf.isBytes) {
                    out.append(leaf.heap, value);
                }
            } else {
                packNested(vector, position, out);
            }
        }
    }

    private static void packNested(Vector vector, int position, ByteHeap out) {
        if (vector instanceof ListVector list) {
            packNumber(list.lengths[position], out);
            Vector[] element = {list.elements};
            for (int i = 0; i < list.lengths[position]; i++) {
                pack(element, list.starts[position] + i, out);
            }
        } else {
            packNumber(0, out);
            pack(((StructVector) vector).fields, position, out);
        }
    }

    private static void packNumber(long number, ByteHeap out) {
        int bytes = (Long.SIZE + 7 - Long.numberOfLeadingZeros(number)) >>> 3;
        out.bytes[out.size] = (byte) bytes;
        Words.putLong(out.bytes, out.size + 1, number);
        out.size += 1 + bytes;
    }

    /**
     * Returns where the values end.
     *
     * @param in the bytes of the vectors' own heap, which their strings become slices of
     */
    public static int unpack(byte[] in, int start, Vector[] vectors, int position) {
        int at = start;
        for (Vector vector : vectors) {
            int bytes = in[at++];
            if (bytes == NULL) {
                continue;
            }
            long number = Words.getLong(in, at) & Words.mask(bytes);
            at += bytes;
            if (!(vector instanceof LeafVector leaf)) {
                at = unpackNested(in, at, vector, position, (int) number);
            } else if (leaf.isBytes) {
                leaf.set(position, ByteHeap.slice(at, (int) number));
                at += (int) number;
            } else {
                leaf.set(position, number);
            }
        }
        return at;
    }

    private static int unpackNested(byte[] in, int start, Vector vector, int position, int elements) {
        if (vector instanceof StructVector struct) {
            struct.present[position] = true;
            return unpack(in, start, struct.fields, position);
        }
        ListVector list = (ListVector) vector;
        int first = list.addElements(elements);
        list.set(position, first, elements);
        Vector[] element = {list.elements};
        int at = start;
        for (int i = 0; i < elements; i++) {
            at = unpack(in, at, element, first + i);
        }
        return at;
    }
}
