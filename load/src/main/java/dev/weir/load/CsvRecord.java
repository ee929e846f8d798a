package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.columnar.text.Utf8;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Splits RFC 4180 records where they lie in the window, so that a field costs no object. A field keeps its spaces,
 * except for those outside its quotes.
 */
final class CsvRecord {
    private static final int INCOMPLETE = -1;

    /** Field {@code i} is these bytes from {@code starts[i]} up to {@code ends[i]}, until the next record is read. */
    byte[] bytes = {};

    int[] starts = new int[16];
    int[] ends = new int[16];
    int size;
    /** The line in which it starts. */
    long line;

    private final TextWindow in;
    private final byte[] delimiter;
    private final BitSet escaped = new BitSet();
    private boolean spacedDelimiter;
    private int spacedFields;
    private int innerLines;
    private int length = INCOMPLETE;

    CsvRecord(TextWindow in, char delimiter) {
        this.in = in;
        this.delimiter = String.valueOf(delimiter).getBytes(UTF_8);
    }

    /** For another part of the same file. */
    CsvRecord(TextWindow in, CsvRecord first) {
        this.in = in;
        this.delimiter = first.delimiter;
        this.spacedDelimiter = first.spacedDelimiter;
    }

    /** Moves the window past the record in hand, if any, whose fields are then gone. */
    void pass() throws IOException {
        if (length != INCOMPLETE) {
            in.line += innerLines;
            in.endLine(length);
            length = INCOMPLETE;
        }
    }

    /** Returns false at the end. */
    boolean next() throws IOException {
        pass();
        if (in.peek(0) < 0) {
            return false;
        }
        line = in.line;
        int end = split(false);
        while (end == INCOMPLETE) {
            end = split(!in.more());
        }
        length = end - in.at;
        if (!Utf8.isValid(bytes, in.at, end)) {
            throw new CharacterCodingException();
        }
        if (!escaped.isEmpty()) {
            unescape(end);
        }
        return true;
    }

    /** If this record, the header, has a space after every delimiter, such spaces are no part of the fields to come. */
    void learnSpacing() {
        spacedDelimiter = spacedFields == size - 1;
    }

    /** Returns where the record ends. */
    private int split(boolean lastWindow) {
        bytes = in.bytes;
        size = 0;
        innerLines = 0;
        spacedFields = 0;
        escaped.clear();
        for (int at = in.at; ; at += delimiter.length) {
            if (size == starts.length) {
                starts = Arrays.copyOf(starts, 2 * size);
                ends = Arrays.copyOf(ends, 2 * size);
            }
            int quote = skipSpaces(at);
            spacedFields += size > 0 && quote > at ? 1 : 0;
            at = bytes[quote] == '"' ? quoted(quote + 1) : bare(spacedDelimiter && size > 0 ? quote : at);
            size++;
            if (at == INCOMPLETE && lastWindow) {
                throw new WeirException(
                        "line " + line + " opens a quote that is still open at the end of the file (EOF); close it");
            }
            if (at == INCOMPLETE || (at + delimiter.length > in.limit && !lastWindow)) {
                return INCOMPLETE;
            }
            if (bytes[at] == '\n' || bytes[at] == '\r') {
                return at;
            }
            if (!isDelimiter(at)) {
                throw new WeirException("line " + (line + innerLines) + " has text after the closing quote of field "
                        + size + "; write a quote within quotes twice");
            }
        }
    }

    private int bare(int from) {
        byte[] text = bytes;
        byte mark = delimiter[0];
        int at = from;
        for (byte b = text[at]; b != '\n' && b != '\r' && (b != mark || !isDelimiter(at)); ) {
            b = text[++at];
        }
        starts[size] = from;
        ends[size] = at;
        return at;
    }

    private int quoted(int from) {
        byte[] text = bytes;
        for (int at = from; at < in.limit; at++) {
            if (text[at] == '\n') {
                innerLines++;
            } else if (text[at] == '"' && text[at + 1] == '"') {
                escaped.set(size);
                at++;
            } else if (text[at] == '"') {
                starts[size] = from;
                ends[size] = at;
                return skipSpaces(at + 1);
            }
        }
        return INCOMPLETE;
    }

    private int skipSpaces(int from) {
        int at = from;
        while (isSpace(bytes[at]) && bytes[at] != delimiter[0]) {
            at++;
        }
        return at;
    }

    private boolean isDelimiter(int at) {
        return delimiter.length == 1
                ? bytes[at] == delimiter[0]
                : Arrays.equals(bytes, at, Math.min(in.limit, at + delimiter.length), delimiter, 0, delimiter.length);
    }

    /** Works on a copy, since the window's text may be read again. */
    private void unescape(int end) {
        bytes = Arrays.copyOfRange(bytes, in.at, end + 1);
        for (int field = 0; field < size; field++) {
            starts[field] -= in.at;
            ends[field] -= in.at;
            if (escaped.get(field)) {
                int to = starts[field];
                for (int at = to; at < ends[field]; at++) {
                    bytes[to++] = bytes[at];
                    at += bytes[at] == '"' ? 1 : 0;
                }
                ends[field] = to;
            }
        }
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\t';
    }

    /** Where a field starts, but for spaces. */
    int trimmedStart(int field) {
        int at = starts[field];
        while (at < ends[field] && isSpace(bytes[at])) {
            at++;
        }
        return at;
    }

    int trimmedEnd(int field, int trimmedStart) {
        int at = ends[field];
        while (at > trimmedStart && isSpace(bytes[at - 1])) {
            at--;
        }
        return at;
    }

    /** Whether a field is this text, but for spaces around it. */
    boolean is(int field, byte[] text) {
        int from = trimmedStart(field);
        return trimmedEnd(field, from) - from == text.length
                && Arrays.equals(bytes, from, from + text.length, text, 0, text.length);
    }

    boolean isBlank(int field) {
        return trimmedStart(field) == ends[field];
    }

    /** With no spaces around it. */
    String text(int field) {
        int from = trimmedStart(field);
        return new String(bytes, from, trimmedEnd(field, from) - from, UTF_8);
    }
}
