package dev.weir.formats.avro;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Records as Avro's own library writes them. */
public final class AvroRecords {
    private AvroRecords() {}

    /** Single quotes stand for double ones. */
    public static Schema schema(String json) {
        return new Schema.Parser().parse(json.replace('\'', '"'));
    }

    /** A record named R, from pairs of field name and type. */
    public static Schema record(String... namesAndTypes) {
        return schema(IntStream.range(0, namesAndTypes.length / 2)
                .mapToObj(i -> "{'name':'" + namesAndTypes[2 * i] + "','type':" + namesAndTypes[2 * i + 1] + "}")
                .collect(joining(",", "{'type':'record','name':'R','fields':[", "]}")));
    }

    public static GenericRecord row(Schema record, Object... values) {
        GenericRecord row = new GenericData.Record(record);
        IntStream.range(0, values.length).forEach(i -> row.put(i, values[i]));
        return row;
    }

    public static byte[] encode(Schema record, Object... values) {
        return write(record, row(record, values), false);
    }

    /** @param blocks whether arrays and maps come in several blocks, each with its size */
    static byte[] write(Schema schema, Object datum, boolean blocks) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        EncoderFactory factory = new EncoderFactory().configureBlockSize(64);
        BinaryEncoder encoder =
                blocks ? factory.blockingBinaryEncoder(bytes, null) : factory.binaryEncoder(bytes, null);
        try {
            new GenericDatumWriter<>(schema).write(datum, encoder);
            encoder.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static byte[] framed(int id, byte[] record) {
        return ByteBuffer.allocate(5 + record.length)
                .put((byte) 0)
                .putInt(id)
                .put(record)
                .array();
    }
}
