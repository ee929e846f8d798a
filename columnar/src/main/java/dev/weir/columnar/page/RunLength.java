package dev.weir.columnar.page;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import java.io.IOException;
import java.util.Arrays;

/**
 * Parquet's hybrid of repeated and bit-packed runs. A run starts with a varint: {@code count << 1} and then the value,
 * or {@code groups << 1 | 1} and then groups of eight packed values.
 */
public final class RunLength {
    private static final int GROUP = 8;

    private RunLength() {}

    public static int bitWidth(int maxValue) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(maxValue);
    }

    /** @param width at most 20 */
    public static void encode(int[] values, int count, int width, ByteHeap out) {
        out.reserve(count * 3 + 32);
        // A shorter repeat costs more in headers than it saves.
        int shortestRepeat = Math.max(GROUP, 32 / Math.max(1, width));
        int packedFrom = 0;
        int at = 0;
        while (at + shortestRepeat <= count) {
            int value = values[at];
            int end = at + 1;
            if (values[at + shortestRepeat - 1] == value) {
                while (end < count && values[end] == value) {
                    end++;
                }
            }
            if (end - at < shortestRepeat) {
                at += GROUP;
                continue;
            }
            pack(values, packedFrom, at, width, out);
            repeat(value, end - at, width, out);
            at = end;
            packedFrom = end;
        }
        pack(values, packedFrom, count, width, out);
    }

    public static void repeat(int value, int count, int width, ByteHeap out) {
        out.reserve(Long.BYTES * 2);
        out.appendVarint(count << 1);
        Words.putInt(out.bytes, out.size, value);
        out.size += (width + 7) / 8;
    }

    /** The definition levels, behind their length, of a page of an optional column with no nulls. */
    public static byte[] allPresent(int count) {
        ByteHeap out = new ByteHeap(0);
        out.size = Integer.BYTES;
        repeat(1, count, 1, out);
        Words.putInt(out.bytes, 0, out.size - Integer.BYTES);
        return Arrays.copyOf(out.bytes, out.size);
    }

    private static void pack(int[] values, int from, int to, int width, ByteHeap out) {
        if (from == to) {
            return;
        }
        int whole = (to - from) / GROUP;
        int rest = (to - from) % GROUP;
        out.appendVarint((whole + Integer.signum(rest)) << 1 | 1);
        packGroups(values, from, whole, width, out);
        if (rest > 0) {
            packGroups(Arrays.copyOf(Arrays.copyOfRange(values, to - rest, to), GROUP), 0, 1, width, out);
        }
    }

    /** Up to 16 bits, four values fill at most a word, and what a store writes past its group the next one overwrites. */
    private static void packGroups(int[] values, int from, int groups, int width, ByteHeap out) {
        if (width > Short.SIZE) {
            packWide(values, from, from + groups * GROUP, width, out);
            return;
        }
        byte[] bytes = out.bytes;
        int at = out.size;
        int half = 4 * width;
        for (int i = from, end = from + groups * GROUP; i < end; i += GROUP, at += width) {
            long low = values[i] | (values[i + 1] | (values[i + 2] | (long) values[i + 3] << width) << width) << width;
            long high =
                    values[i + 4] | (values[i + 5] | (values[i + 6] | (long) values[i + 7] << width) << width) << width;
            Words.putLong(bytes, at, low | high << 1 << (half - 1));
            Words.putLong(bytes, at + Long.BYTES, high >>> (Long.SIZE - half));
        }
        out.size = at;
    }

    private static void packWide(int[] values, int from, int to, int width, ByteHeap out) {
        byte[] bytes = out.bytes;
        int at = out.size;
        long pending = 0;
        for (int i = from, bits = 0; i < to; i++) {
            pending |= (long) values[i] << bits;
            bits += width;
            Words.putLong(bytes, at, pending);
            at += bits >>> 3;
            pending >>>= bits & ~7;
            bits &= 7;
        }
        out.size = at;
    }

    /** Whether the range starts with this level repeated so many times, as a page with no nulls does. */
    public static boolean isOneRun(byte[] in, int from, int to, int level, int count) {
        int header = 0;
        int at = from;
        for (int shift = 0; at < to && (shift == 0 || in[at - 1] < 0); shift += 7) {
            header |= (in[at++] & 0x7F) << shift;
        }
        return header == count << 1 && at < to && level < 0x80 && in[at] == level;
    }

    /**
     * Reads {@code count} values from a range that a heap's slack follows.
     *
     * @return the greatest, unsigned
     */
    public static int decode(byte[] in, int from, int to, int width, int[] values, int count) throws IOException {
        int at = from;
        long greatest = 0;
        for (int done = 0; done < count; ) {
            int header = 0;
            for (int shift = 0; shift == 0 || in[at - 1] < 0; shift += 7) {
                header |= (in[at++] & 0x7F) << shift;
            }
            boolean packed = (header & 1) == 1;
            long stated = packed ? (long) (header >>> 1) * GROUP : header >>> 1;
            int length = (int) Math.min(count - done, stated);
            int bytes = (int) (((packed ? length : 1L) * width + 7) / 8);
            if (width < 0 || width > Integer.SIZE || bytes > to - at) {
                throw new IOException("a page's runs are damaged");
            }
            if (packed) {
                int groups = width <= Character.SIZE ? length / GROUP : 0;
                greatest = Math.max(greatest, unpackGroups(in, at, width, values, done, groups));
                greatest = Math.max(
                        greatest, unpack(in, at + groups * width, width, values, done + groups * GROUP, done + length));
            } else {
                long value = Words.getLong(in, at) & ((1L << width) - 1);
                Arrays.fill(values, done, done + length, (int) value);
                greatest = Math.max(greatest, value);
            }
            at += bytes;
            done += length;
        }
        return (int) greatest;
    }

    private static int unpackGroups(byte[] in, int start, int width, int[] values, int from, int groups) {
        int mask = (1 << width) - 1;
        int greatest = 0;
        long bit = (long) start * Byte.SIZE;
        for (int i = from, end = from + groups * GROUP; i < end; i += 4, bit += 4L * width) {
            long word = Words.getLong(in, (int) (bit >>> 3)) >>> (bit & 7);
            int first = (int) word & mask;
            int second = (int) (word >>> width) & mask;
            int third = (int) (word >>> (2 * width)) & mask;
            int fourth = (int) (word >>> (3 * width)) & mask;
            values[i] = first;
            values[i + 1] = second;
            values[i + 2] = third;
            values[i + 3] = fourth;
            greatest = Math.max(greatest, Math.max(Math.max(first, second), Math.max(third, fourth)));
        }
        return greatest;
    }

    private static long unpack(byte[] in, int at, int width, int[] values, int from, int to) {
        long mask = (1L << width) - 1;
        long bit = (long) at * Byte.SIZE;
        long greatest = 0;
        for (int i = from; i < to; i++, bit += width) {
            long value = (Words.getLong(in, (int) (bit >>> 3)) >>> (bit & 7)) & mask;
            values[i] = (int) value;
            greatest = Math.max(greatest, value);
        }
        return greatest;
    }
}
