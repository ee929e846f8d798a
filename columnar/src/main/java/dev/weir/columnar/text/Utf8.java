package dev.weir.columnar.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.Words;

/** UTF-8 in byte ranges, each from an inclusive start to an exclusive end. */
public final class Utf8 {
    /** The top bit of each byte of a word; ASCII has none set. */
    public static final long HIGH_BITS = 0x8080808080808080L;

    private static final int EXCERPT_BYTES = 60;

    private Utf8() {}

    /** Overlong forms, surrogates and code points past U+10FFFF are invalid. */
    public static boolean isValid(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to) {
            if (at + Long.BYTES <= to && (Words.getLong(bytes, at) & HIGH_BITS) == 0) {
                at += Long.BYTES;
            } else if (bytes[at] >= 0) {
                at++;
            } else {
                int length = sequenceLength(bytes, at, to);
                if (length == 0) {
                    return false;
                }
                at += length;
            }
        }
        return true;
    }

    /** As {@link #isValid}, and quicker for ASCII. A word must be readable from any byte of the range. */
    public static boolean isValidPadded(byte[] bytes, int from, int to) {
        // Four words a step, which overlap at the end, spare text of mixed lengths most mispredicted branches.
        int last = Math.max(from, to - Long.BYTES);
        long bits = Words.getLong(bytes, last) & Words.mask(to - from);
        for (int at = from; at < last; at += 4 * Long.BYTES) {
            bits |= Words.getLong(bytes, at)
                    | Words.getLong(bytes, Math.min(last, at + Long.BYTES))
                    | Words.getLong(bytes, Math.min(last, at + 2 * Long.BYTES))
                    | Words.getLong(bytes, Math.min(last, at + 3 * Long.BYTES));
        }
        return (bits & HIGH_BITS) == 0 || isValid(bytes, from, to);
    }

    /** The length of the multi-byte character that starts here, or 0 if it is invalid or cut off. */
    public static int sequenceLength(byte[] bytes, int at, int to) {
        int first = bytes[at] & 0xFF;
        if (first < 0xC2 || at + 1 >= to || !continues(bytes[at + 1])) {
            return 0;
        }
        if (first < 0xE0) {
            return 2;
        }
        if (at + 2 >= to || !continues(bytes[at + 2])) {
            return 0;
        }
        int second = bytes[at + 1] & 0xFF;
        if (first < 0xF0) {
            return (first == 0xE0 && second < 0xA0) || (first == 0xED && second >= 0xA0) ? 0 : 3;
        }
        boolean inRange = first == 0xF0 ? second >= 0x90 : first < 0xF4 || (first == 0xF4 && second < 0x90);
        return inRange && at + 3 < to && continues(bytes[at + 3]) ? 4 : 0;
    }

    public static int codePointCount(byte[] bytes, int from, int to) {
        int count = 0;
        for (int at = from; at < to; at++) {
            count += continues(bytes[at]) ? 0 : 1;
        }
        return count;
    }

    /** The start of the text, short enough and printable enough for a message. */
    public static String excerpt(byte[] bytes, int from, int to) {
        int end = Math.min(to, from + EXCERPT_BYTES);
        while (end < to && end > from && continues(bytes[end])) {
            end--;
        }
        char[] chars = new String(bytes, from, end - from, UTF_8).toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (Character.isISOControl(chars[i])) {
                chars[i] = Character.isWhitespace(chars[i]) ? ' ' : '?';
            }
        }
        return new String(chars) + (end < to ? "..." : "");
    }

    private static boolean continues(byte b) {
        return b < (byte) 0xC0;
    }
}
