package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.Payload;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds where each record of a JSON file ends, and is the one in hand. What is within a record is the decoder's to judge. */
final class JsonRecords implements Payload {
    private enum Place {
        OUTSIDE,
        ARRAY_START,
        AFTER_ELEMENT,
        AFTER_COMMA
    }

    private final TextWindow in;
    final boolean oneALine;
    private Place place = Place.OUTSIDE;
    private int length;
    private int innerLines;

    JsonRecords(TextWindow in) throws IOException {
        this.in = in;
        // An array may be one line of any length, so only an object's line is measured.
        oneALine = skipSpace() == '{' && !spansLines();
    }

    /** For a part of the file whose start the other has seen. */
    JsonRecords(TextWindow in, JsonRecords first) {
        this.in = in;
        oneALine = first.oneALine;
    }

    /** Whether the first line leaves its object open, as an indented document's does. */
    private boolean spansLines() throws IOException {
        int bytes = in.lineLength();
        return new String(in.bytes, in.at, bytes, UTF_8).stripTrailing().matches("(?s).*[{\\[,]");
    }

    /** Moves the window past the record in hand, if any. */
    void pass() {
        in.at += length;
        in.line += innerLines;
        length = 0;
        innerLines = 0;
    }

    /** Returns false at the end. */
    boolean next() throws IOException {
        pass();
        int first = oneALine ? skipSpace() : skipPunctuation();
        length = first < 0 ? 0 : oneALine ? in.lineLength() : objectLength();
        return first >= 0;
    }

    private int skipSpace() throws IOException {
        int b = in.peek(0);
        for (; b == ' ' || b == '\t' || b == '\r' || b == '\n'; b = in.peek(0)) {
            if (b == ' ' || b == '\t') {
                in.at++;
            } else {
                in.endLine(0);
            }
        }
        return b;
    }

    /** Moves to the next object, and returns its first byte or -1. */
    private int skipPunctuation() throws IOException {
        for (int b = skipSpace(); b >= 0 || place != Place.OUTSIDE; b = skipSpace()) {
            if (b == '{' && place != Place.AFTER_ELEMENT) {
                place = place == Place.OUTSIDE ? place : Place.AFTER_ELEMENT;
                return b;
            } else if (b == '[' && place == Place.OUTSIDE) {
                place = Place.ARRAY_START;
            } else if (b == ',' && place == Place.AFTER_ELEMENT) {
                place = Place.AFTER_COMMA;
            } else if (b == ']' && place != Place.OUTSIDE) {
                place = Place.OUTSIDE;
            } else {
                throw b < 0
                        ? cutShort()
                        : new WeirException("line " + in.line + " has \""
                                + Utf8.excerpt(in.bytes, in.at, Math.min(in.limit, in.at + 20)) + "\" where "
                                + (place == Place.AFTER_ELEMENT ? "a comma" : "an object")
                                + " should be; each row is a JSON object");
            }
            in.at++;
        }
        return -1;
    }

    private int objectLength() throws IOException {
        boolean quoted = false;
        for (int i = 0, depth = 0; ; i++) {
            int b = in.peek(i);
            if (b < 0) {
                throw cutShort();
            } else if (b == '"') {
                quoted = !quoted;
            } else if (quoted) {
                i += b == '\\' ? 1 : 0;
            } else if (b == '\n') {
                innerLines++;
            } else if (b == '{') {
                depth++;
            } else if (b == '}' && --depth == 0) {
                return i + 1;
            }
        }
    }

    private WeirException cutShort() {
        return new WeirException("it is cut short in or after line " + in.line + "; copy it again");
    }

    @Override
    public byte[] array() {
        return in.bytes;
    }

    @Override
    public int offset() {
        return in.at;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public byte @Nullable [] header(String name) {
        return null;
    }
}
