package dev.weir.columnar.page;

import dev.weir.columnar.batch.ByteHeap;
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

    public static void encode(char[] values, int count, int width, ByteHeap out) {
        out.reserve(count * 3 + 32);
        // A shorter repeat costs more in headers than it saves.
        int shortestRepeat = Math.max(GROUP, 32 / Math.max(1, width));
        int packedFrom = 0;
        int at = 0;
        while (at + shortestRepeat <= count) {
            char value = values[at];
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
        varint(count << 1, out);
        Words.putInt(out.bytes, out.size, value);
        out.size += (width + 7) / 8;
    }

    private static void pack(char[] values, int from, int to, int width, ByteHeap out) {
        if (from == to) {
            return;
        }
        int groups = (to - from + GROUP - 1) / GROUP;
        varint(groups << 1 | 1, out);
        byte[] bytes = out.bytes;
        int at = out.size;
        long word = 0;
        int bits = 0;
        for (int i = from; i < to; i++) {
            long value = values[i];
            word |= value << bits;
            bits += width;
            if (bits >= Long.SIZE) {
                Words.putLong(bytes, at, word);
                at += Long.BYTES;
                bits -= Long.SIZE;
                word = value >>> (width - bits);
            }
        }
        Words.putLong(bytes, at, word);
        out.size += groups * width;
        Arrays.fill(bytes, Math.min(at + Long.BYTES, out.size), out.size, (byte) 0);
    }

    private static void varint(int value, ByteHeap out) {
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            out.bytes[out.size++] = (byte) (rest | 0x80);
        }
        out.bytes[out.size++] = (byte) rest;
    }

    /**
     * Reads {@code count} values from a range that a heap's slack follows.
     *
     * @return whether they were one repeated run
     */
    public static boolean decode(byte[] in, int from, int to, int width, int[] values, int count) throws IOException {
        int at = from;
        int runs = 0;
        int header = 0;
        for (int done = 0; done < count; runs++) {
            header = 0;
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
                unpack(in, at, width, values, done, length);
            } else {
                Arrays.fill(values, done, done + length, (int) (Words.getLong(in, at) & ((1L << width) - 1)));
            }
            at += bytes;
            done += length;
        }
        return runs == 1 && (header & 1) == 0;
    }

    private static void unpack(byte[] in, int at, int width, int[] values, int from, int count) {
        long mask = (1L << width) - 1;
        long bit = (long) at * Byte.SIZE;
        for (int i = from, end = from + count; i < end; i++, bit += width) {
            values[i] = (int) ((Words.getLong(in, (int) (bit >>> 3)) >>> (bit & 7)) & mask);
        }
    }
}
