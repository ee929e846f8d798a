package dev.weir.formats.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.text.Numeral;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.Payload;
import dev.weir.formats.schema.Target;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * A position in one JSON record. It works on a copy that ends in a zero byte, which no token accepts, and some
 * padding; so no loop checks for the end, and any of them can load a word.
 */
final class JsonCursor {
    private static final int PADDING = 40;
    private static final int LONG_DIGITS = 18;
    private static final long ONES = 0x0101010101010101L;
    private static final int NULL = 'n' | 'u' << 8 | 'l' << 16 | 'l' << 24;
    private static final int TRUE = 't' | 'r' << 8 | 'u' << 16 | 'e' << 24;
    private static final int ALSE = 'a' | 'l' << 8 | 's' << 16 | 'e' << 24;
    /** Not JSON, but what Python and others write for these doubles. */
    private static final List<String> NON_FINITE = List.of("NaN", "Infinity", "-Infinity");

    byte[] bytes = new byte[1024];
    int at;
    /** The last {@link #smallNumber} is {@code digits / 10^scale}. */
    long digits;

    int scale;
    /** Holds the last {@link #text()}, from its start. */
    final ByteHeap scratch = new ByteHeap();

    private int end;
    private int depth;
    private long elements;

    /** Counts the escapes and wide characters that have been skipped. */
    int oddCharacters;

    /** Moves to the record's opening brace. */
    void start(Payload payload) throws BadRecordException {
        startAny(payload);
        requireObject();
    }

    /** Moves to the record's value, of whatever kind. */
    void startAny(Payload payload) throws BadRecordException {
        Limits.checkSize(payload);
        end = payload.length();
        if (bytes.length < end + PADDING) {
            bytes = new byte[end + end / 2 + PADDING];
        }
        System.arraycopy(payload.array(), payload.offset(), bytes, 0, end);
        bytes[end] = 0;
        at = 0;
        depth = 0;
        elements = 0;
        if (bytes[0] != '{') {
            skipPreamble();
        }
    }

    /** A byte-order mark, or the schema id that a registry's JSON serializer puts first. */
    private void skipPreamble() {
        if ((Words.getInt(bytes, 0) & 0xFFFFFF) == 0xBFBBEF) {
            at = 3;
        } else if (bytes[0] == 0 && end > 5) {
            at = end > 9 && Words.getInt(bytes, 1) == 0 ? 9 : 5;
        }
        peek();
    }

    void requireObject() throws BadRecordException {
        if (peek() != '{') {
            throw new BadRecordException(
                    BadRecordException.Kind.MALFORMED,
                    "the record is not a JSON object in UTF-8: \"" + Utf8.excerpt(bytes, 0, end) + '"');
        }
    }

    /** Goes to a value that has been passed, or to the start of one that was left half-way. */
    void moveTo(int value) {
        at = value;
        depth = 0;
    }

    /** Steps past these bytes, if they are here. */
    boolean skip(byte[] expected) {
        boolean here = expected.length <= end - at
                && Arrays.equals(bytes, at, at + expected.length, expected, 0, expected.length);
        at += here ? expected.length : 0;
        return here;
    }

    /** As {@link #skip}, and quicker for thousands of bytes, since every JVM compares whole arrays with vectors. */
    boolean skipLong(byte[] expected, byte[] ofSameLength) {
        if (expected.length > end - at) {
            return false;
        }
        System.arraycopy(bytes, at, ofSameLength, 0, expected.length);
        boolean here = Arrays.equals(expected, ofSameLength);
        at += here ? expected.length : 0;
        return here;
    }

    /** Reads a whole number that fits a long into {@link #digits}. False, without moving, for anything else. */
    boolean wholeNumber() {
        int from = at;
        if (smallNumber() && scale == 0) {
            return true;
        }
        int first = bytes[from] == '-' ? from + 1 : from;
        int last = first + LONG_DIGITS + 1;
        at = first;
        while (at < last && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        boolean ends = bytes[at] != '.' && (bytes[at] | 0x20) != 'e' && (bytes[at] < '0' || bytes[at] > '9');
        if (at == last && ends && bytes[first] != '0') {
            BigInteger value = new BigInteger(new String(bytes, from, last - from, ISO_8859_1));
            digits = value.longValue();
            if (value.bitLength() < Long.SIZE) {
                return true;
            }
        }
        at = from;
        return false;
    }

    void finish() throws BadRecordException {
        peek();
        if (at != end) {
            throw expected("the end of the record");
        }
    }

    /** The first byte of the next token. */
    byte peek() {
        byte b = bytes[at];
        return b > ' ' ? b : skipSpace();
    }

    private byte skipSpace() {
        byte[] in = bytes;
        int i = in[at] == ' ' ? at + 1 : at;
        byte b = in[i];
        while (b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r')) {
            b = in[++i];
        }
        at = i;
        return b;
    }

    /** Steps into the object or array here. False, and past it, if it is empty. */
    boolean enter(char closer) throws BadRecordException {
        open();
        return first(closer);
    }

    /** Steps past an opening brace or bracket, which a call of {@link #first} or a guess of what follows completes. */
    void open() throws BadRecordException {
        Limits.checkNesting(++depth);
        at++;
    }

    /** Steps to the first member or element. False, and past the closer, if there is none. */
    boolean first(char closer) {
        if (peek() != closer) {
            return true;
        }
        at++;
        depth--;
        return false;
    }

    /** Steps to the next member or element. False, and past the closer, if there is none. */
    boolean next(char closer) throws BadRecordException {
        byte b = peek();
        if (b == ',') {
            at++;
            peek();
            return true;
        }
        if (b != closer) {
            throw expected("a comma or " + closer);
        }
        at++;
        depth--;
        return false;
    }

    void requireName() throws BadRecordException {
        if (bytes[at] != '"') {
            throw expected("a name in double quotes");
        }
    }

    /** Steps from the end of a name to its value. */
    void colon() throws BadRecordException {
        if (peek() != ':') {
            throw expected("a colon");
        }
        at++;
        peek();
    }

    void countElements(int count) throws BadRecordException {
        elements += count;
        Limits.checkElements(elements);
    }

    /** Steps past a null, if one is here. */
    boolean skipNull() {
        if (Words.getInt(bytes, at) != NULL) {
            return false;
        }
        at += 4;
        return true;
    }

    boolean bool() throws BadRecordException {
        boolean value = Words.getInt(bytes, at) == TRUE;
        if (!value && (bytes[at] != 'f' || Words.getInt(bytes, at + 1) != ALSE)) {
            throw expected("a value");
        }
        at += value ? 4 : 5;
        return value;
    }

    /** Reads a number of up to 18 digits with no exponent. False, without moving, for anything else. */
    boolean smallNumber() {
        byte[] in = bytes;
        boolean negative = in[at] == '-';
        int first = negative ? at + 1 : at;
        digits = 0;
        int point = appendDigits(first);
        int i = in[point] == '.' ? appendDigits(point + 1) : point;
        int whole = point - first;
        int fraction = Math.max(0, i - point - 1);
        long value = digits;
        if (whole == 0
                || point == i - 1
                || whole + fraction > LONG_DIGITS
                || (in[i] | 0x20) == 'e'
                || (in[first] == '0' && whole > 1)
                || (negative && value == 0)) {
            return false;
        }
        digits = negative ? -value : value;
        scale = fraction;
        at = i;
        return true;
    }

    /** Appends to {@link #digits} a word at a time, and returns where the digits end. */
    private int appendDigits(int from) {
        for (int i = from; ; i += Long.BYTES) {
            long word = Words.getLong(bytes, i);
            int count = leadingDigits(word);
            int halfBits = (Long.BYTES - count) * 4;
            long value = (word & ONES * 0x0F) << halfBits << halfBits;
            value = (value * 10 + (value >>> 8)) & 0x00FF00FF00FF00FFL;
            value = (value * 100 + (value >>> 16)) & 0x0000FFFF0000FFFFL;
            value = (value * 10_000 + (value >>> 32)) & 0xFFFFFFFFL;
            digits = digits * Numeral.powerOfTen(count) + value;
            if (count < Long.BYTES) {
                return i + count;
            }
        }
    }

    private static int leadingDigits(long word) {
        return Long.numberOfTrailingZeros(((word + ONES * (0x7F - '9')) | (word - ONES * '0')) & Utf8.HIGH_BITS) >>> 3;
    }

    void skipNumber() throws BadRecordException {
        int first = bytes[at] == '-' ? at + 1 : at;
        if (bytes[first] > '9') {
            skipNonFinite();
            return;
        }
        at = first;
        if (bytes[at] == '0') {
            at++;
        } else {
            skipDigits();
        }
        if (bytes[at] == '.') {
            at++;
            skipDigits();
        }
        if ((bytes[at] | 0x20) == 'e') {
            at += bytes[at + 1] == '-' || bytes[at + 1] == '+' ? 2 : 1;
            skipDigits();
        }
    }

    private void skipDigits() throws BadRecordException {
        int first = at;
        int count;
        do {
            count = leadingDigits(Words.getLong(bytes, at));
            at += count;
        } while (count == Long.BYTES);
        if (at == first) {
            throw expected("a value");
        }
    }

    private void skipNonFinite() throws BadRecordException {
        for (String word : NON_FINITE) {
            if (word.equals(new String(bytes, at, word.length(), ISO_8859_1))) {
                at += word.length();
                return;
            }
        }
        throw expected("a value");
    }

    /** Reads the string here into {@link #scratch}, and returns its length. */
    int text() throws BadRecordException {
        scratch.size = 0;
        return ByteHeap.length(text(scratch));
    }

    String string() throws BadRecordException {
        int length = text();
        return new String(scratch.bytes, 0, length, UTF_8);
    }

    /** Appends the string here, unescaped and valid UTF-8, and returns its slice. */
    long text(ByteHeap heap) throws BadRecordException {
        requireName();
        heap.reserve(end - at);
        byte[] in = bytes;
        byte[] out = heap.bytes;
        int start = heap.size;
        int from = at + 1;
        int to = start;
        while (true) {
            long word = Words.getLong(in, from);
            Words.putLong(out, to, word);
            long stops = stops(word);
            if (stops == 0) {
                from += Long.BYTES;
                to += Long.BYTES;
                continue;
            }
            int plain = Long.numberOfTrailingZeros(stops) >>> 3;
            from += plain;
            to += plain;
            if (in[from] == '"') {
                at = from + 1;
                heap.size = to;
                return ByteHeap.slice(start, to - start);
            }
            at = from;
            to = in[from] == '\\' ? unescape(out, to) : copyWide(out, to);
            from = at;
        }
    }

    /** The length of the string here if it is plain ASCII and shorter than two words, and otherwise -1. */
    int shortTextLength() {
        int first = Long.numberOfTrailingZeros(stops(Words.getLong(bytes, at + 1))) >>> 3;
        int second = Long.numberOfTrailingZeros(stops(Words.getLong(bytes, at + 1 + Long.BYTES))) >>> 3;
        int length = first + (first >>> 3) * second;
        return length < 2 * Long.BYTES && bytes[at] == '"' && bytes[at + 1 + length] == '"' ? length : -1;
    }

    /** The lowest bit set marks the first quote, backslash, control character or byte that is not ASCII. */
    private static long stops(long word) {
        return (((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * '\\')) - ONES) | (word - ONES * ' ') | word)
                & Utf8.HIGH_BITS;
    }

    private int copyWide(byte[] out, int to) throws BadRecordException {
        int from = at;
        skipWide();
        System.arraycopy(bytes, from, out, to, at - from);
        return to + at - from;
    }

    private void skipWide() throws BadRecordException {
        do {
            int length = Utf8.sequenceLength(bytes, at, end);
            if (length == 0) {
                throw expected(bytes[at] < 0 ? "UTF-8" : "a closing quote, or an escape for this control character");
            }
            at += length;
        } while (bytes[at] < 0);
    }

    private int unescape(byte[] out, int to) throws BadRecordException {
        int c = escape();
        if (c < 0x80) {
            out[to] = (byte) c;
            return to + 1;
        }
        if (Character.isSurrogate((char) c)) {
            int first = at - 6;
            char low = bytes[at] == '\\' ? escape() : 0;
            if (!Character.isSurrogatePair((char) c, low)) {
                throw new BadRecordException(
                        BadRecordException.Kind.VALUE,
                        Utf8.excerpt(bytes, first, first + 6) + " at byte " + first
                                + " is half a character, which UTF-8 cannot hold");
            }
            c = Character.toCodePoint((char) c, low);
        }
        int more = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
        out[to] = (byte) (0xFF80 >> more | c >> (6 * more));
        for (int i = 1; i <= more; i++) {
            out[to + i] = (byte) (0x80 | ((c >> (6 * (more - i))) & 0x3F));
        }
        return to + more + 1;
    }

    private char escape() throws BadRecordException {
        char c = switch (bytes[at + 1]) {
            case '"', '\\', '/' -> (char) bytes[at + 1];
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'u' -> hexDigits();
            default -> throw expected("a valid escape");
        };
        at += bytes[at + 1] == 'u' ? 6 : 2;
        return c;
    }

    private char hexDigits() throws BadRecordException {
        int value = 0;
        for (int i = at + 2; i < at + 6; i++) {
            if (!HexFormat.isHexDigit(bytes[i])) {
                throw expected("four hexadecimal digits");
            }
            value = value << 4 | HexFormat.fromHexDigit(bytes[i]);
        }
        return (char) value;
    }

    void skipText() throws BadRecordException {
        requireName();
        at = plainEnd(at + 1);
        if (bytes[at] != '"') {
            skipOddText();
        }
        at++;
    }

    /** Where the next quote, escape or character that is not plain ASCII is. */
    private int plainEnd(int from) {
        byte[] in = bytes;
        for (int i = from; ; i += Long.BYTES) {
            long stops = stops(Words.getLong(in, i));
            if (stops != 0) {
                return i + (Long.numberOfTrailingZeros(stops) >>> 3);
            }
        }
    }

    private void skipOddText() throws BadRecordException {
        for (; bytes[at] != '"'; at = plainEnd(at)) {
            oddCharacters++;
            if (bytes[at] == '\\') {
                escape();
            } else {
                skipWide();
            }
        }
    }

    /** Steps past the value here, and checks that it is JSON. */
    void skipValue() throws BadRecordException {
        byte first = bytes[at];
        if (first == '"') {
            skipText();
        } else if (first == '{' || first == '[') {
            skipNested();
        } else if (first == 't' || first == 'f') {
            bool();
        } else if (!skipNull()) {
            skipNumber();
        }
    }

    private void skipNested() throws BadRecordException {
        switch (bytes[at]) {
            case '{' -> {
                for (boolean more = enter('}'); more; more = next('}')) {
                    skipText();
                    colon();
                    skipValue();
                }
            }
            default -> {
                for (boolean more = enter(']'); more; more = next(']')) {
                    skipValue();
                }
            }
        }
    }

    /** Steps past the value here, which its column cannot take. */
    BadRecordException misfit(Target target, String cause) throws BadRecordException {
        int from = at;
        skipValue();
        return new BadRecordException(
                BadRecordException.Kind.VALUE,
                "field " + target.path() + ": " + Utf8.excerpt(bytes, from, at) + " does not fit " + target.type()
                        + ": " + cause);
    }

    private BadRecordException expected(String what) {
        String found =
                at >= end ? "the record ends" : "found \"" + Utf8.excerpt(bytes, at, Math.min(end, at + 20)) + '"';
        return new BadRecordException(
                BadRecordException.Kind.MALFORMED,
                "the record is not JSON: expected " + what + " at byte " + at + ", but " + found);
    }
}
