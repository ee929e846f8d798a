package dev.weir.dialect.function.value;

import dev.weir.base.WeirException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

public final class Strings {
    private static final int MAX_BYTES = 1 << 30;
    private static final int SAMPLE_BYTES = 10;

    private Strings() {}

    /** A word is what follows white space. */
    public static String capitalize(String text) {
        StringBuilder result = new StringBuilder(text.length());
        boolean start = true;
        for (int c : text.codePoints().toArray()) {
            result.appendCodePoint(start ? Character.toUpperCase(c) : Character.toLowerCase(c));
            start = Character.isWhitespace(c);
        }
        return result.toString();
    }

    public static @Nullable String pad(String text, long length, String padding, boolean left) {
        if (length < 0) {
            return null;
        }
        byte[] bytes = StringBytes.bytes(text);
        byte[] fill = StringBytes.bytes(padding);
        if (length > MAX_BYTES && fill.length > 0) {
            throw new WeirException("a string cannot be padded to " + length + " bytes; the limit is 1 GB");
        }
        int kept = (int) Math.min(length, bytes.length);
        int added = fill.length == 0 ? 0 : (int) length - kept;
        byte[] result = new byte[kept + added];
        System.arraycopy(bytes, 0, result, left ? added : 0, kept);
        for (int i = 0; i < added; i++) {
            result[(left ? 0 : kept) + i] = fill[i % fill.length];
        }
        return StringBytes.text(
                result,
                result.length,
                "lpad and rpad count bytes, and would cut a character in two; use left, repeat and length, which count characters");
    }

    /** As much of a string as Impala's {@code appx_median} keeps. */
    public static String sample(String text) {
        byte[] bytes = StringBytes.bytes(text);
        return StringBytes.text(
                bytes,
                Math.min(bytes.length, SAMPLE_BYTES),
                "appx_median keeps " + SAMPLE_BYTES + " bytes of text, and would cut a character in two; use median");
    }

    public static String translate(String text, String from, String to) {
        byte[] bytes = StringBytes.bytes(text);
        byte[] sources = StringBytes.bytes(from);
        byte[] targets = StringBytes.bytes(to);
        int length = 0;
        for (byte next : bytes) {
            int index = 0;
            while (index < sources.length && sources[index] != next) {
                index++;
            }
            if (index == sources.length || index < targets.length) {
                bytes[length++] = index == sources.length ? next : targets[index];
            }
        }
        return StringBytes.text(bytes, length, "translate maps bytes, and would break a character; use replace");
    }

    /** @param number from 1, or from the end at -1 */
    public static String field(String text, String delimiter, long number) {
        if (number == 0) {
            throw new WeirException("split_part counts from 1, or from the end at -1; there is no field 0");
        }
        if (delimiter.isEmpty()) {
            return text;
        }
        int from = 0;
        int to = text.length();
        for (long at = Long.signum(number); ; at += Long.signum(number)) {
            int found =
                    number > 0 ? text.indexOf(delimiter, from) : text.lastIndexOf(delimiter, to - delimiter.length());
            if (found < 0) {
                return at == number ? text.substring(from, to) : "";
            }
            if (at == number) {
                return number > 0 ? text.substring(from, found) : text.substring(found + delimiter.length(), to);
            }
            from = number > 0 ? found + delimiter.length() : from;
            to = number > 0 ? to : found;
        }
    }

    /**
     * The position of an occurrence, from 1, or 0. Occurrences may overlap.
     *
     * @param start a negative one counts from the end, and searches backwards
     */
    public static int find(String text, String part, long start, long occurrence) {
        if (occurrence <= 0) {
            throw new WeirException("instr counts occurrences from 1, not " + occurrence);
        }
        int length = text.codePointCount(0, text.length());
        if (part.isEmpty() || start == 0 || start > length || start < -length) {
            return 0;
        }
        int step = Long.signum(start);
        int at = text.offsetByCodePoints(0, (int) (start > 0 ? start - 1 : length + start)) - step;
        for (long seen = 0; seen < occurrence; seen++) {
            at = step > 0 ? text.indexOf(part, at + 1) : text.lastIndexOf(part, at - 1);
            if (at < 0) {
                return 0;
            }
        }
        return text.codePointCount(0, at) + 1;
    }

    /** An empty item after the last comma does not count. */
    public static int findInSet(String item, String set) {
        int from = 0;
        int number = 1;
        do {
            int comma = set.indexOf(',', from);
            int to = comma < 0 ? set.length() : comma;
            if (to - from == item.length() && set.startsWith(item, from)) {
                return number;
            }
            from = to + 1;
            number++;
        } while (from < set.length());
        return 0;
    }

    public static @Nullable String fromBase64(String text) {
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            return null;
        }
        return text.length() % 4 != 0
                ? null
                : StringBytes.text(
                        bytes,
                        bytes.length,
                        "base64decode gives a string, and these bytes are not UTF-8; from_base64 gives a binary");
    }
}
