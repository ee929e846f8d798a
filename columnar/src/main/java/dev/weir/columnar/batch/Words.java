package dev.weir.columnar.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Little-endian numbers at any offset of a byte array. */
public final class Words {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    public static int getInt(byte[] bytes, int at) {
        return (int) INTS.get(bytes, at);
    }

    public static long getLong(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        INTS.set(bytes, at, value);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    /** Selects so many of a word's first bytes, or all eight. It takes no branch. */
    public static long mask(int bytes) {
        int halfBits = Math.min(bytes, Long.BYTES) * 4;
        return ~(-1L << halfBits << halfBits);
    }

    /** Copies between heaps. A short value goes as two words, whose excess their slack takes. */
    public static void copy(byte[] source, int from, byte[] target, int at, int length) {
        if (length <= ByteHeap.SLACK) {
            putLong(target, at, getLong(source, from));
            putLong(target, at + Long.BYTES, getLong(source, from + Long.BYTES));
        } else {
            System.arraycopy(source, from, target, at, length);
        }
    }

    /** The first eight bytes of a heap slice, padded with zeros, in an order that compares unsigned as they do. */
    public static long prefix(byte[] heap, long slice) {
        int length = ByteHeap.length(slice);
        long word = Long.reverseBytes(getLong(heap, ByteHeap.start(slice)));
        return length >= Long.BYTES ? word : word & ~(-1L >>> (length * Byte.SIZE));
    }
}
