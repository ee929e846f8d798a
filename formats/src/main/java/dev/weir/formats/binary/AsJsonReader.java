package dev.weir.formats.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.value.LeafWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** Keeps a part of a record as JSON in a text column. */
public final class AsJsonReader implements FieldReader {
    private static final JsonFactory JSON = new JsonFactory();

    /** Steps past one value, and writes it. */
    public interface Printer {
        void print(BinaryCursor in, JsonGenerator out) throws BadRecordException, IOException;
    }

    private final LeafWriter writer;
    private final Printer printer;
    private final StringWriter text = new StringWriter();

    public AsJsonReader(LeafWriter writer, Printer printer) {
        this.writer = writer;
        this.printer = printer;
    }

    /** Names can make the text far longer than the record, so printers call this as they go. */
    public static void checkLength(JsonGenerator out) throws BadRecordException {
        if (((StringWriter) out.getOutputTarget()).getBuffer().length() > Limits.RECORD_BYTES) {
            throw Limits.exceeded("has a part of more than " + Limits.RECORD_BYTES + " characters as JSON text");
        }
    }

    public static String string(BinaryCursor in, long length) throws BadRecordException {
        int from = in.take(length);
        if (!Utf8.isValidPadded(in.bytes, from, in.at)) {
            throw in.malformed("a string is not UTF-8");
        }
        return new String(in.bytes, from, in.at - from, UTF_8);
    }

    @Override
    public void read(BinaryCursor in, int position) throws BadRecordException {
        text.getBuffer().setLength(0);
        try (JsonGenerator out = JSON.createGenerator(text)) {
            printer.print(in, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        writer.text(position, text.toString());
    }
}
