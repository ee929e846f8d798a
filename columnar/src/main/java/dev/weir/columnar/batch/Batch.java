package dev.weir.columnar.batch;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.type.StructType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A few thousand rows, as one vector per column. A batch is filled, consumed, cleared and filled again. */
public final class Batch {
    public static final int MAX_ROWS = 4096;
    public static final int MAX_VARIABLE_BYTES = 4 << 20;

    /** The selection of every row in order. Never written to. */
    @SuppressWarnings("MutablePublicArray")
    public static final int[] ALL_ROWS = IntStream.range(0, MAX_ROWS).toArray();

    private static final int MIN_ROWS = 64;
    private static final int TARGET_VALUES = 1 << 18;

    public final StructType columns;
    public final Vector[] vectors;
    public final ByteHeap heap;
    public final int capacity;

    /** The rows in use. */
    public int size;

    private final Vector[] nested;
    private final @Nullable ByteHeap otherHeap;

    public Batch(StructType columns) {
        this(columns, capacityFor(columns));
    }

    /** Fewer rows the more columns there are, so that a batch's memory stays level. */
    public static int capacityFor(StructType columns) {
        return Math.max(MIN_ROWS, Math.min(MAX_ROWS, TARGET_VALUES / Math.max(1, columns.leafCount())));
    }

    public Batch(StructType columns, int capacity) {
        this(columns, new ByteHeap(), capacity);
    }

    private Batch(StructType columns, ByteHeap heap, int capacity) {
        this(
                columns,
                columns.fields().stream()
                        .map(field -> Vector.create(field.type(), capacity, heap))
                        .toArray(Vector[]::new),
                heap,
                capacity);
    }

    private Batch(StructType columns, Vector[] vectors, ByteHeap heap, int capacity) {
        this(columns, vectors, heap, null, capacity);
    }

    private Batch(StructType columns, Vector[] vectors, ByteHeap heap, @Nullable ByteHeap otherHeap, int capacity) {
        this.otherHeap = otherHeap;
        this.columns = columns;
        this.vectors = vectors;
        this.nested =
                Arrays.stream(vectors).filter(vector -> vector.type.isNested()).toArray(Vector[]::new);
        this.heap = heap;
        this.capacity = capacity;
    }

    /** A view of some columns, chosen by name. It shares vectors and heap with this batch, but not its size. */
    public Batch select(StructType subset) {
        Vector[] chosen = pick(subset, byName());
        Batch view = new Batch(subset, chosen, heap, otherHeap, capacity);
        view.size = size;
        return view;
    }

    /** A view to read, of columns that come from the other batch if it has them, and else from this one. */
    public Batch beside(Batch other, StructType all) {
        Map<String, Vector> both = byName();
        both.putAll(other.byName());
        Vector[] chosen = pick(all, both);
        Batch view = new Batch(all, chosen, heap, other.heap, capacity);
        view.size = size;
        return view;
    }

    private Map<String, Vector> byName() {
        Map<String, Vector> byName = new HashMap<>();
        for (int i = 0; i < vectors.length; i++) {
            byName.put(columns.field(i).name(), vectors[i]);
        }
        return byName;
    }

    private static Vector[] pick(StructType columns, Map<String, Vector> byName) {
        Vector[] chosen = new Vector[columns.size()];
        Arrays.setAll(chosen, i -> requireNonNull(byName.get(columns.field(i).name())));
        return chosen;
    }

    /** At least the bytes of all its strings. */
    public long heapBytes() {
        return heap.size + (otherHeap == null ? 0L : otherHeap.size);
    }

    /** A view of the same columns under other names. */
    public Batch renamed(StructType names) {
        Batch view = new Batch(names, vectors, heap, otherHeap, capacity);
        view.size = size;
        return view;
    }

    /** Undoes a half-written row. */
    public void clearRow(int row) {
        for (Vector vector : vectors) {
            vector.setNull(row);
        }
    }

    /** Leaves only the first {@code count} rows of a selection, which is in order. */
    public void keep(int[] selection, int count) {
        for (Vector vector : vectors) {
            vector.keep(selection, count, size);
        }
        size = count;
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
        return heap.size + nestedElements() * Long.BYTES;
    }

    /** The leaf values that lists have handed out. */
    public long nestedElements() {
        long count = 0;
        for (Vector vector : nested) {
            count += vector.nestedElements();
        }
        return count;
    }

    public boolean isFull() {
        // Counting list elements takes a walk, so it is done now and then.
        return size == capacity || ((size & 7) == 1 ? variableBytes() : heap.size) >= MAX_VARIABLE_BYTES;
    }
}
