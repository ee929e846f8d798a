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
        int numberBytes = vectors.length * (1 + Long.BYTES);
        out.reserve(numberBytes);
        // The end of the heap stays in a register across a run of numbers.
        byte[] bytes = out.bytes;
        int at = out.size;
        for (Vector vector : vectors) {
            if (!vector.present[position]) {
                bytes[at++] = NULL;
            } else if (vector instanceof LeafVector leaf) {
                long value = leaf.values[position];
                at = packNumber(leaf.isBytes ? ByteHeap.length(value) : value, bytes, at);
                if (leaf.isBytes) {
                    out.size = at;
                    out.reserve(numberBytes + ByteHeap.length(value));
                    bytes = out.bytes;
                    Words.copy(leaf.heap.bytes, ByteHeap.start(value), bytes, at, ByteHeap.length(value));
                    at += ByteHeap.length(value);
                }
            } else {
                out.size = packNumber(vector instanceof ListVector list ? list.lengths[position] : 0, bytes, at);
                packNested(vector, position, out);
                out.reserve(numberBytes);
                bytes = out.bytes;
                at = out.size;
            }
        }
        out.size = at;
    }

    private static void packNested(Vector vector, int position, ByteHeap out) {
        if (vector instanceof ListVector list) {
            Vector[] element = {list.elements};
            for (int i = 0; i < list.lengths[position]; i++) {
                pack(element, list.starts[position] + i, out);
            }
        } else {
            pack(((StructVector) vector).fields, position, out);
        }
    }

    private static int packNumber(long number, byte[] out, int at) {
        int bytes = (Long.SIZE + 7 - Long.numberOfLeadingZeros(number)) >>> 3;
        out[at] = (byte) bytes;
        Words.putLong(out, at + 1, number);
        return at + 1 + bytes;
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
