package dev.weir.columnar.batch;

import dev.weir.columnar.type.StructType;

/** A few thousand rows, as one vector per column. A batch is filled, consumed, cleared and filled again. */
public final class Batch {
    public static final int MAX_ROWS = 4096;
    private static final int MIN_ROWS = 64;
    private static final int TARGET_VALUES = 1 << 18;

    public final StructType columns;
    public final Vector[] vectors;
    public final ByteHeap heap;
    public final int capacity;

    /** The rows in use. */
    public int size;

    /** A batch with fewer rows the more columns it has, so that its memory stays level. */
    public Batch(StructType columns) {
        this(columns, Math.max(MIN_ROWS, Math.min(MAX_ROWS, TARGET_VALUES / Math.max(1, columns.leafCount()))));
    }

    public Batch(StructType columns, int capacity) {
        this(columns, new Vector[columns.size()], new ByteHeap(), capacity);
        for (int i = 0; i < vectors.length; i++) {
            vectors[i] = Vector.create(columns.field(i).type(), capacity, heap);
        }
    }

    private Batch(StructType columns, Vector[] vectors, ByteHeap heap, int capacity) {
        this.columns = columns;
        this.vectors = vectors;
        this.heap = heap;
        this.capacity = capacity;
    }

    /** A view of some columns, chosen by name. It shares vectors and heap with this batch, but not its size. */
    public Batch select(StructType subset) {
        Vector[] chosen = new Vector[subset.size()];
        for (int i = 0; i < chosen.length; i++) {
            chosen[i] = vectors[columns.indexOf(subset.field(i).name())];
        }
        Batch view = new Batch(subset, chosen, heap, capacity);
        view.size = size;
        return view;
    }

    /** Undoes a half-written row. */
    public void clearRow(int row) {
        for (Vector vector : vectors) {
            vector.setNull(row);
        }
    }

    public void clear() {
        for (Vector vector : vectors) {
            vector.clear(size);
        }
        heap.size = 0;
        size = 0;
    }

    /** The bytes taken by strings and list elements, which the capacity does not bound. */
    public long variableBytes() {
        long bytes = heap.size;
        for (Vector vector : vectors) {
            bytes += vector.nestedElements() * Long.BYTES;
        }
        return bytes;
    }
}
