package dev.weir.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.Words;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.binary.CommonReader;
import dev.weir.formats.binary.FieldReader;
import dev.weir.formats.schema.Debezium;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryData;

/** Finds {@link Debezium#PLACEHOLDER} by comparing a field's bytes with each way that its schema can encode it. */
final class AvroPlaceholder implements FieldReader {
    private static final byte[] BYTES = Debezium.PLACEHOLDER.getBytes(UTF_8);
    private static final byte[] ONE_ELEMENT = number(1);
    private static final byte[] END = number(0);

    /** Takes any other value. */
    final FieldReader reader;

    private final Runnable onPlaceholder;
    private final byte[][] encodings;
    private final long[] firstWords;

    private AvroPlaceholder(FieldReader reader, byte[][] encodings, Runnable onPlaceholder) {
        this.reader = reader;
        this.onPlaceholder = onPlaceholder;
        this.encodings = encodings;
        this.firstWords = Arrays.stream(encodings)
                .mapToLong(bytes -> Words.getLong(bytes, 0))
                .toArray();
    }

    /** A reader that reports the placeholder, and leaves any other value to the one given. */
    static FieldReader before(FieldReader reader, Schema schema, Runnable onPlaceholder) {
        byte[][] encodings = encodings(schema, true).toArray(byte[][]::new);
        if (encodings.length == 0) {
            return reader;
        }
        if (reader instanceof CommonReader common) {
            Debezium.PLACEHOLDER_TEXTS.forEach(text -> common.suspect(text.length()));
        }
        return new AvroPlaceholder(reader, encodings, onPlaceholder);
    }

    @Override
    public void read(BinaryCursor in, int position) throws BadRecordException {
        long word = Words.getLong(in.bytes, in.at);
        for (int i = 0; i < firstWords.length; i++) {
            if (word == firstWords[i] && isAt(in, encodings[i])) {
                in.take(encodings[i].length);
                onPlaceholder.run();
                return;
            }
        }
        reader.read(in, position);
    }

    private static boolean isAt(BinaryCursor in, byte[] bytes) {
        return Arrays.equals(in.bytes, in.at, Math.min(in.end, in.at + bytes.length), bytes, 0, bytes.length);
    }

    private static Stream<byte[]> encodings(Schema schema, boolean outermost) {
        return switch (schema.getType()) {
            case STRING -> Debezium.PLACEHOLDER_TEXTS.stream().map(text -> delimited(text.getBytes(UTF_8)));
            case BYTES -> Stream.of(delimited(BYTES));
            case UNION ->
                IntStream.range(0, schema.getTypes().size())
                        .boxed()
                        .flatMap(i ->
                                encodings(schema.getTypes().get(i), outermost).map(each -> join(number(i), each)));
            case MAP ->
                outermost
                        ? encodings(schema.getValueType(), false)
                                .map(value -> join(ONE_ELEMENT, delimited(BYTES), value, END))
                        : Stream.empty();
            case ARRAY ->
                outermost
                        ? Stream.concat(
                                encodings(schema.getElementType(), false).map(only -> join(ONE_ELEMENT, only, END)),
                                asNumbers(schema.getElementType()))
                        : Stream.empty();
            default -> Stream.empty();
        };
    }

    private static Stream<byte[]> asNumbers(Schema element) {
        List<Schema> branches = element.isUnion() ? element.getTypes() : List.of(element);
        return IntStream.range(0, branches.size())
                .filter(i -> Set.of(Schema.Type.INT, Schema.Type.LONG)
                        .contains(branches.get(i).getType()))
                .mapToObj(i -> {
                    byte[] all = number(BYTES.length);
                    for (byte b : BYTES) {
                        all = element.isUnion() ? join(all, number(i), number(b)) : join(all, number(b));
                    }
                    return join(all, END);
                });
    }

    private static byte[] delimited(byte[] bytes) {
        return join(number(bytes.length), bytes);
    }

    private static byte[] number(int value) {
        byte[] bytes = new byte[5];
        return Arrays.copyOf(bytes, BinaryData.encodeInt(value, bytes, 0));
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }
}
