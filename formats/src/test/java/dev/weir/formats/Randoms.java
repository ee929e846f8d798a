package dev.weir.formats;

import java.util.Arrays;
import java.util.Random;

/** Values that favour the edges. */
public final class Randoms {
    private static final int[] CHARACTERS =
            "abcXYZ019 _\"\\/\n\t\0\u001f\u007f\u0080é߿ࠀ€\uffff😀".codePoints().toArray();

    private Randoms() {}

    public static String text(Random random) {
        StringBuilder text = new StringBuilder();
        int alphabet = random.nextBoolean() ? 10 : CHARACTERS.length;
        for (int i = random.nextInt(random.nextInt(8) == 0 ? 200 : 20); i > 0; i--) {
            text.appendCodePoint(CHARACTERS[random.nextInt(alphabet)]);
        }
        return text.toString();
    }

    public static long number(Random random) {
        return random.nextInt(20) == 0
                ? Long.MAX_VALUE + random.nextInt(2)
                : random.nextLong() >> random.nextInt(Long.SIZE);
    }

    public static double finite(Random random) {
        double any = Double.longBitsToDouble(random.nextLong());
        return random.nextBoolean() && Double.isFinite(any) ? any : random.nextInt() / Math.pow(10, random.nextInt(12));
    }

    public static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** A copy with a few bytes changed, or cut short. */
    public static byte[] damage(Random random, byte[] record, String favourites) {
        byte[] copy = Arrays.copyOf(record, random.nextInt(8) == 0 ? random.nextInt(record.length + 1) : record.length);
        for (int i = copy.length == 0 ? 0 : 1 + random.nextInt(2); i > 0; i--) {
            copy[random.nextInt(copy.length)] = (byte)
                    (random.nextInt(4) == 0
                            ? random.nextInt()
                            : favourites.charAt(random.nextInt(favourites.length())));
        }
        return copy;
    }
}
