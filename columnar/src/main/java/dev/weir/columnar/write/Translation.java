package dev.weir.columnar.write;

import dev.weir.columnar.page.Shreds;
import java.util.Arrays;

/**
 * From the codes of a chunk that is being copied to those of the new chunk. A value enters the new dictionary only with
 * a row that has it, so that nothing of a deleted row stays in the file.
 */
final class Translation {
    private static final int UNKNOWN = -1;
    private static final int LEARNT_AT_ONCE = 512;

    private final Shreds theirs;
    private final Dictionary ours;
    private final int[] codes;
    private int unknown;

    Translation(Shreds theirs, Dictionary ours) {
        this.theirs = theirs;
        this.ours = ours;
        this.codes = new int[theirs.count];
        this.unknown = theirs.count;
        Arrays.fill(codes, UNKNOWN);
    }

    @SuppressWarnings("ReferenceEquality") // a reader makes one object for each dictionary
    boolean isFor(Shreds page) {
        return page.dictionary == theirs;
    }

    /** Writes our codes for a stretch of the page's values. Returns false, and is of no more use, if our dictionary fills. */
    boolean apply(Shreds page, int from, int to, int[] out, int at) {
        if (unknown > 0 && !(page.comesWhole ? learnAll() : learn(page.codes, from, to))) {
            return false;
        }
        translate(page.codes, from, to, codes, out, at - from);
        return true;
    }

    private boolean learnAll() {
        unknown = 0;
        return ours.encode(theirs.values, 0, theirs.count, theirs.heap, codes, 0) == theirs.count;
    }

    private boolean learn(int[] used, int from, int to) {
        int[] fresh = new int[LEARNT_AT_ONCE];
        int[] given = new int[LEARNT_AT_ONCE];
        long[] values = new long[LEARNT_AT_ONCE];
        for (int at = from; at < to && unknown > 0; at += LEARNT_AT_ONCE) {
            int count = findUnknown(used, at, Math.min(to, at + LEARNT_AT_ONCE), codes, fresh);
            for (int i = 0; i < count; i++) {
                values[i] = theirs.values[fresh[i]];
            }
            if (ours.encode(values, 0, count, theirs.heap, given, 0) < count) {
                return false;
            }
            for (int i = 0; i < count; i++) {
                codes[fresh[i]] = given[i];
            }
            unknown -= count;
        }
        return true;
    }

    /** Lists each once, by clearing its sign. It takes no branch, as none could be predicted. */
    private static int findUnknown(int[] used, int from, int to, int[] codes, int[] fresh) {
        int count = 0;
        for (int i = from; i < to; i++) {
            int code = used[i];
            fresh[count] = code;
            count += codes[code] >>> 31;
            codes[code] &= Integer.MAX_VALUE;
        }
        return count;
    }

    private static void translate(int[] used, int from, int to, int[] codes, int[] out, int shift) {
        for (int i = from; i < to; i++) {
            out[i + shift] = codes[used[i]];
        }
    }
}
