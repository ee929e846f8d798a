package dev.weir.columnar.sort;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import java.util.ArrayList;
import java.util.List;

/** Rows held in memory: added, sorted, read, and cleared to be used again. */
final class MemoryRun extends Run {
    /** A reference is a block's number and an offset in it. A row starts below the block size, and may end beyond. */
    private static final int OFFSET_BITS = 18;

    private static final int BLOCK_BYTES = 1 << OFFSET_BITS;
    static final long MAX_BYTES = (long) BLOCK_BYTES << (Integer.SIZE - 2 - OFFSET_BITS);
    /** Two arrays of prefixes and two of references. */
    private static final int SORT_BYTES_PER_ROW = 24;

    private static final int DIGIT_BITS = 11;
    /** Rows are touched so many at a time, which lets their cache misses overlap. */
    private static final int LOOK_AHEAD = 32;

    private final RowOrder order;
    private final List<ByteHeap> blocks = new ArrayList<>();
    private int usedBlocks;
    private long packedBytes;
    private int rows;
    private long[] prefixes = {};
    private int[] references = {};
    private long[] sparePrefixes = {};
    private int[] spareReferences = {};
    private int next;

    @SuppressWarnings("UnusedVariable") // keeps the compiler from dropping the loads
    private int touched;

    MemoryRun(RowOrder order) {
        this.order = order;
    }

    long heldBytes() {
        return packedBytes + (long) rows * SORT_BYTES_PER_ROW;
    }

    void add(Batch batch) {
        for (int i = 0; i < batch.size; i++) {
            ByteHeap block = openBlock();
            int start = block.size;
            PackedRow.pack(batch, i, order, block);
            packedBytes += block.size - start;
        }
        rows += batch.size;
    }

    private ByteHeap openBlock() {
        if (usedBlocks == 0 || blocks.get(usedBlocks - 1).size >= BLOCK_BYTES) {
            if (usedBlocks > 0) {
                // A long last row may have doubled the block.
                ByteHeap full = blocks.get(usedBlocks - 1);
                packedBytes += full.bytes.length - full.size;
            }
            if (usedBlocks == blocks.size()) {
                blocks.add(new ByteHeap(BLOCK_BYTES + BLOCK_BYTES / 32));
            }
            blocks.get(usedBlocks++).size = 0;
        }
        return blocks.get(usedBlocks - 1);
    }

    void clear() {
        // A block that a long row has stretched would be mostly unused.
        blocks.removeIf(block -> block.bytes.length > 2 * BLOCK_BYTES);
        usedBlocks = 0;
        packedBytes = 0;
        rows = 0;
        next = 0;
    }

    void sort() {
        long varying = index();
        for (int shift = 0; shift < Long.SIZE; shift += DIGIT_BITS) {
            if (digit(varying, shift) != 0) {
                sortByDigit(shift);
            }
        }
        for (int from = 0, to = 0; from < rows; from = to) {
            while (to < rows && prefixes[to] == prefixes[from]) {
                to++;
            }
            if (to - from > 1 && order.needsKey(prefixes[from])) {
                System.arraycopy(references, from, spareReferences, from, to - from);
                sortByKey(spareReferences, references, from, to);
            }
        }
    }

    /** Lists the rows, and returns the bits in which their prefixes differ. */
    private long index() {
        if (prefixes.length < rows) {
            int capacity = rows + rows / 32;
            prefixes = new long[capacity];
            sparePrefixes = new long[capacity];
            references = new int[capacity];
            spareReferences = new int[capacity];
        }
        long varying = 0;
        int count = 0;
        for (int number = 0; number < usedBlocks; number++) {
            ByteHeap block = blocks.get(number);
            for (int at = 0; at < block.size; at += PackedRow.length(block.bytes, at), count++) {
                prefixes[count] = PackedRow.prefix(block.bytes, at);
                references[count] = number << OFFSET_BITS | at;
                varying |= prefixes[count] ^ prefixes[0];
            }
        }
        return varying;
    }

    private static int digit(long bits, int shift) {
        return (int) (bits >>> shift) & ((1 << DIGIT_BITS) - 1);
    }

    /** One pass of a radix sort. The JDK sorts no pairs of primitives. */
    private void sortByDigit(int shift) {
        long[] from = prefixes;
        int[] fromReferences = references;
        int[] places = new int[(1 << DIGIT_BITS) + 1];
        for (int i = 0; i < rows; i++) {
            places[digit(from[i] ^ Long.MIN_VALUE, shift) + 1]++;
        }
        for (int i = 1; i < places.length; i++) {
            places[i] += places[i - 1];
        }
        prefixes = sparePrefixes;
        references = spareReferences;
        for (int i = 0; i < rows; i++) {
            int place = places[digit(from[i] ^ Long.MIN_VALUE, shift)]++;
            prefixes[place] = from[i];
            references[place] = fromReferences[i];
        }
        sparePrefixes = from;
        spareReferences = fromReferences;
    }

    /** A merge sort. Both arrays start alike, and the second ends sorted. */
    private void sortByKey(int[] in, int[] out, int from, int to) {
        if (to - from < 2) {
            return;
        }
        int middle = (from + to) >>> 1;
        sortByKey(out, in, from, middle);
        sortByKey(out, in, middle, to);
        for (int i = from, left = from, right = middle; i < to; i++) {
            out[i] = in[left == middle || (right < to && isAfter(in[left], in[right])) ? right++ : left++];
        }
    }

    private boolean isAfter(int first, int second) {
        return PackedRow.compareKeys(block(first), offset(first), block(second), offset(second)) > 0;
    }

    private byte[] block(int reference) {
        return blocks.get(reference >>> OFFSET_BITS).bytes;
    }

    private static int offset(int reference) {
        return reference & (BLOCK_BYTES - 1);
    }

    @Override
    boolean advance() {
        if (next == rows) {
            return false;
        }
        if (next % LOOK_AHEAD == 0) {
            for (int i = next; i < Math.min(rows, next + LOOK_AHEAD); i++) {
                touched +=
                        block(references[i])[offset(references[i])] + block(references[i])[offset(references[i]) + 64];
            }
        }
        bytes = block(references[next]);
        row = offset(references[next]);
        prefix = prefixes[next++];
        return true;
    }
}
