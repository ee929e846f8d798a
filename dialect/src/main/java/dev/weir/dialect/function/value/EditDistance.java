package dev.weir.dialect.function.value;

import dev.weir.base.WeirException;
import java.util.Arrays;

/** Distances between the bytes of two strings, each of which Impala limits to 255. */
public final class EditDistance {
    private static final int MAX_BYTES = 255;
    private static final int MAX_PREFIX = 4;

    private EditDistance() {}

    /** The optimal string alignment: Levenshtein's distance, with a swap of neighbours that are not edited again. */
    public static int withSwaps(byte[] a, byte[] b) {
        int[][] cost = new int[a.length + 1][b.length + 1];
        for (int i = 0; i <= a.length; i++) {
            for (int j = 0; j <= b.length; j++) {
                int best = i + j;
                if (i > 0 && j > 0) {
                    best = Math.min(
                            Math.min(cost[i - 1][j], cost[i][j - 1]) + 1,
                            cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
                }
                if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                    best = Math.min(best, cost[i - 2][j - 2] + 1);
                }
                cost[i][j] = best;
            }
        }
        return cost[a.length][b.length];
    }

    public static double jaro(String first, String second) {
        byte[] a = bytes(first);
        byte[] b = bytes(second);
        if (first.equals(second)) {
            return 1;
        }
        int window = Math.max(0, Math.max(a.length, b.length) / 2 - 1);
        boolean[] taken = new boolean[b.length];
        byte[] matched = new byte[a.length];
        int matches = 0;
        for (int i = 0; i < a.length; i++) {
            for (int j = Math.max(0, i - window); j < Math.min(b.length, i + window + 1); j++) {
                if (!taken[j] && a[i] == b[j]) {
                    taken[j] = true;
                    matched[matches++] = a[i];
                    break;
                }
            }
        }
        int outOfOrder = 0;
        for (int j = 0, next = 0; j < b.length; j++) {
            outOfOrder += taken[j] && b[j] != matched[next++] ? 1 : 0;
        }
        double common = matches;
        return matches == 0
                ? 0
                : 1.0 / 3 * (common / a.length + common / b.length + (common - outOfOrder / 2.0) / common);
    }

    public static double jaroWinkler(String first, String second, double scaling, double threshold) {
        if (scaling < 0 || scaling > 0.25 || threshold < 0 || threshold > 1) {
            throw new WeirException(
                    "Jaro-Winkler takes a scaling factor from 0 to 0.25, and a boost threshold from 0 to 1");
        }
        double jaro = jaro(first, second);
        int prefix = Math.min(MAX_PREFIX, Arrays.mismatch(bytes(first), bytes(second)));
        return jaro > threshold && prefix > 0 ? jaro + prefix * scaling * (1 - jaro) : jaro;
    }

    public static byte[] bytes(String text) {
        byte[] bytes = StringBytes.bytes(text);
        if (bytes.length > MAX_BYTES) {
            throw new WeirException(
                    "a distance is measured between strings of up to " + MAX_BYTES + " bytes; shorten them with left");
        }
        return bytes;
    }
}
