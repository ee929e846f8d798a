package dev.weir.columnar.write;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Physical;
import java.util.Arrays;

/** The distinct values of one column chunk, numbered in the order that they came. */
final class Dictionary {
    /** Codes have at most 18 bits. */
    private static final int MAX_ENTRIES = 1 << 18;

    /** As in parquet-java, whose files every engine reads. */
    private static final int MAX_BYTES = 1 << 20;

    private static final long MIX = 0x9E3779B97F4A7C15L;
    private static final int FULL = -1;
    /** Three words cover a value of this length. */
    private static final int MEDIUM_BYTES = 3 * Long.BYTES;

    /** For bytes, slices of {@link #heap}. */
    long[] values = new long[4];

    final ByteHeap heap = new ByteHeap(0);
    int size;

    private final Physical physical;
    /** A number is its own key, and so is a value of under eight bytes, behind its length. Longer ones have a hash. */
    private long[] keys = values;
    /** Open addressing: a code plus one, or 0. */
    private int[] slots = new int[16];

    /** Where the numbers lie close together, what {@link #slots} says of each from {@link #base} on. */
    private int[] direct = {};

    private long base;
    private int longest;

    Dictionary(Physical physical) {
        this.physical = physical;
        if (physical.isBytes()) {
            keys = new long[values.length];
        }
    }

    long plainBytes() {
        return (long) size * (physical.kind() == Physical.Kind.FIXED_BYTES ? 0 : physical.width()) + heap.size;
    }

    long retainedBytes() {
        return values.length * (physical.isBytes() ? 16L : 8L)
                + (slots.length + direct.length) * 4L
                + heap.bytes.length;
    }

    /**
     * Writes the values that some codes stand for, each once, and returns how many.
     *
     * @param seen all false, before and after
     */
    int distinct(int[] codes, int count, boolean[] seen, long[] out) {
        // A small dictionary has mostly shown itself whole long before the page ends.
        int head = Math.min(count, size * 16);
        mark(codes, 0, head, seen);
        int found = collect(seen, out);
        if (found < size && head < count) {
            mark(codes, head, count, seen);
            found = collect(seen, out);
        }
        Arrays.fill(seen, 0, size, false);
        return found;
    }

    private static void mark(int[] codes, int from, int to, boolean[] seen) {
        for (int i = from; i < to; i++) {
            seen[codes[i]] = true;
        }
    }

    private int collect(boolean[] seen, long[] out) {
        int count = 0;
        for (int code = 0; code < size; code++) {
            out[count] = values[code];
            count += seen[code] ? 1 : 0;
        }
        return count;
    }

    /** Writes a code for each value, and returns how many: fewer if the dictionary fills. */
    int encode(long[] in, int from, int to, ByteHeap source, int[] codes, int at) {
        int shift = at - from;
        if (physical.isBytes()) {
            return encodeBytes(in, from, to, source.bytes, codes, shift);
        }
        boolean missed =
                direct.length > 0 ? encodeDirect(in, from, to, codes, shift) : encodeHashed(in, from, to, codes, shift);
        for (int i = from; missed && i < to; i++) {
            if (codes[i + shift] < 0) {
                int code = findNumber(in[i]);
                if (code == FULL) {
                    return i - from;
                }
                codes[i + shift] = code;
                if (in[i] - base >= 0 && in[i] - base < direct.length) {
                    direct[(int) (in[i] - base)] = code + 1;
                }
            }
        }
        return to - from;
    }

    // These two write -1 for a value that one look does not find, and return whether there was one. With no branch on
    // what they load, their misses of the cache overlap.

    private boolean encodeDirect(long[] in, int from, int to, int[] codes, int shift) {
        int[] table = direct;
        long first = base;
        int all = 0;
        for (int i = from; i < to; i++) {
            long index = in[i] - first;
            int code = index >= 0 && index < table.length ? table[(int) index] - 1 : -1;
            codes[i + shift] = code;
            all |= code;
        }
        return all < 0;
    }

    private boolean encodeHashed(long[] in, int from, int to, int[] codes, int shift) {
        int[] table = slots;
        long[] known = keys;
        int all = 0;
        for (int i = from; i < to; i++) {
            int code = table[slot(in[i], table)] - 1;
            long difference = known[Math.max(0, code)] ^ in[i];
            code |= (int) ((difference | -difference) >> 63);
            codes[i + shift] = code;
            all |= code;
        }
        return all < 0;
    }

    private int findNumber(long key) {
        int slot = slot(key, slots);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            if (keys[slots[slot] - 1] == key) {
                return slots[slot] - 1;
            }
        }
        return isFull(0) ? FULL : insert(slot, key, key);
    }

    private boolean isFull(int length) {
        return size == MAX_ENTRIES || plainBytes() + physical.width() + length > MAX_BYTES;
    }

    private int encodeBytes(long[] in, int from, int to, byte[] source, int[] codes, int shift) {
        for (int i = from; ; i++) {
            if (longest < Long.BYTES) {
                i = encodeShort(in, i, to, source, codes, shift);
            } else {
                i = encodeMedium(in, i, to, source, codes, shift);
            }
            int code = i == to ? FULL : findBytes(source, ByteHeap.start(in[i]), ByteHeap.length(in[i]));
            if (code == FULL) {
                return i - from;
            }
            codes[i + shift] = code;
        }
    }

    // These two stop at the first value that one look does not find. They take no branch on a value's length, which
    // cannot be predicted.

    private int encodeShort(long[] in, int from, int to, byte[] source, int[] codes, int shift) {
        int[] table = slots;
        long[] known = keys;
        for (int i = from; i < to; i++) {
            int length = ByteHeap.length(in[i]);
            long word = Words.getLong(source, ByteHeap.start(in[i])) & ((1L << (length * Byte.SIZE)) - 1);
            long key = key(word, word, word, length);
            int code = table[slot(key, table)] - 1;
            if (length >= Long.BYTES || code < 0 || known[code] != key) {
                return i;
            }
            codes[i + shift] = code;
        }
        return to;
    }

    private int encodeMedium(long[] in, int from, int to, byte[] source, int[] codes, int shift) {
        int[] table = slots;
        byte[] known = heap.bytes;
        for (int i = from; i < to; i++) {
            int start = ByteHeap.start(in[i]);
            int length = ByteHeap.length(in[i]);
            int last = Math.max(0, length - Long.BYTES);
            long mask = Words.mask(length);
            long head = Words.getLong(source, start) & mask;
            long middle = Words.getLong(source, start + (last >> 1)) & mask;
            long tail = Words.getLong(source, start + last) & mask;
            int code = table[slot(key(head, middle, tail, length), table)] - 1;
            if (length > MEDIUM_BYTES || code < 0 || ByteHeap.length(values[code]) != length) {
                return i;
            }
            int own = ByteHeap.start(values[code]);
            long difference = (Words.getLong(known, own) ^ head)
                    | (Words.getLong(known, own + (last >> 1)) ^ middle)
                    | (Words.getLong(known, own + last) ^ tail);
            if ((difference & mask) != 0) {
                return i;
            }
            codes[i + shift] = code;
        }
        return to;
    }

    private int findBytes(byte[] source, int start, int length) {
        long key = key(source, start, length);
        int slot = slot(key, slots);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int code = slots[slot] - 1;
            if (keys[code] == key && equal(values[code], source, start, length)) {
                return code;
            }
        }
        if (isFull(length)) {
            return FULL;
        }
        longest = Math.max(longest, length);
        return insert(slot, key, heap.append(source, start, length));
    }

    private static long key(byte[] source, int start, int length) {
        int last = Math.max(0, length - Long.BYTES);
        long mask = Words.mask(length);
        long middle = Words.getLong(source, start + (last >> 1)) & mask;
        for (int at = Long.BYTES; length > MEDIUM_BYTES && at < last; at += Long.BYTES) {
            middle = Long.rotateLeft((middle ^ Words.getLong(source, start + at)) * MIX + at, 29);
        }
        return key(Words.getLong(source, start) & mask, middle, Words.getLong(source, start + last) & mask, length);
    }

    /** The three words of a short value are one, so its key is itself behind its length. */
    private static long key(long head, long middle, long tail, int length) {
        long rest = Long.rotateLeft((head ^ middle) * MIX, 29) + (head ^ tail);
        return head + ((long) length << 56) + Long.rotateLeft(rest * MIX, 29);
    }

    private boolean equal(long slice, byte[] source, int start, int length) {
        if (ByteHeap.length(slice) != length) {
            return false;
        }
        byte[] known = heap.bytes;
        int own = ByteHeap.start(slice);
        int last = Math.max(0, length - Long.BYTES);
        long difference = (Words.getLong(known, own + last) ^ Words.getLong(source, start + last)) & Words.mask(length);
        for (int i = 0; i < last; i += Long.BYTES) {
            difference |= Words.getLong(known, own + i) ^ Words.getLong(source, start + i);
        }
        return difference == 0;
    }

    private static int slot(long key, int[] table) {
        return (int) ((key * MIX) >>> Long.numberOfLeadingZeros(table.length - 1L));
    }

    private int insert(int slot, long key, long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, size * 2);
            keys = physical.isBytes() ? Arrays.copyOf(keys, size * 2) : values;
        }
        keys[size] = key;
        values[size++] = value;
        slots[slot] = size;
        // A sparse table keeps the first probe predictable, and a dense one a large dictionary in the cache.
        if (size * (slots.length < 1024 ? 16 : slots.length < 1 << 16 ? 4 : 2) > slots.length) {
            rehash();
        }
        return size - 1;
    }

    private void rehash() {
        slots = new int[slots.length * (slots.length < 4096 ? 4 : 2)];
        for (int code = 0; code < size; code++) {
            int slot = slot(keys[code], slots);
            while (slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            slots[slot] = code + 1;
        }
        if (!physical.isBytes()) {
            placeDirect();
        }
    }

    /** The table starts empty, and fills as values are met again. */
    private void placeDirect() {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int code = 0; code < size; code++) {
            least = Math.min(least, keys[code]);
            greatest = Math.max(greatest, keys[code]);
        }
        long span = greatest - least;
        long margin = span / 4 + 4;
        direct = new int[span >= 0 && span < slots.length ? (int) (span + 2 * margin) : 0];
        base = least - margin;
    }
}
