package dev.weir.benchmarks.peer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.google.protobuf.CodedInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.parquet.hadoop.ParquetWriter;

/**
 * {@code CONSUMER_PROPERTIES TOPIC SCHEMA FORMAT year|month OUT}: each record into one reused GenericRecord, then into
 * an AvroParquetWriter for its partition. It has no recovery from a crash, so it is a best case for sinks of its kind.
 */
@SuppressWarnings("ByteBufferBackingArray") // the buffer's offset is added
public final class Loop implements Floor.Sink {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int PREFIX_BYTES = 5;

    private final Schema schema;
    private final String format;
    private final boolean monthly;
    private final Path out;
    private final int thread;
    private final int dateField;
    private final GenericRecord row;
    private final GenericDatumReader<GenericRecord> avro;
    private final Map<Integer, ParquetWriter<GenericRecord>> writers = new HashMap<>();
    private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);

    private Loop(Schema schema, String[] args, int thread) {
        this.schema = schema;
        this.format = args[3];
        this.monthly = args[4].equals("month");
        this.out = Path.of(args[5]);
        this.thread = thread;
        this.dateField = schema.getField("l_shipdate").pos();
        this.row = new GenericData.Record(schema);
        this.avro = new GenericDatumReader<>(schema);
    }

    public static void main(String[] args) throws Exception {
        GenericData.get().setFastReaderEnabled(true);
        Schema schema = new Schema.Parser().parse(new File(args[2]));
        Floor.consume(args[0], args[1], thread -> new Loop(schema, args, thread));
    }

    @Override
    public void accept(ConsumerRecord<ByteBuffer, ByteBuffer> record) throws IOException {
        ByteBuffer value = record.value();
        int start = value.arrayOffset() + value.position();
        switch (format) {
            case "avro" -> {
                decoder = DecoderFactory.get()
                        .binaryDecoder(value.array(), start + PREFIX_BYTES, value.remaining() - PREFIX_BYTES, decoder);
                avro.read(row, decoder);
            }
            case "json" -> readJson(JSON.createParser(value.array(), start, value.remaining()));
            default -> readProtobuf(CodedInputStream.newInstance(value.array(), start, value.remaining()));
        }
        LocalDate date = LocalDate.ofEpochDay((Integer) row.get(dateField));
        int key = date.getYear() * 100 + (monthly ? date.getMonthValue() : 0);
        ParquetWriter<GenericRecord> writer = writers.get(key);
        if (writer == null) {
            writer = ReferenceParquet.writer(
                    out.resolve("period=" + date.toString().substring(0, monthly ? 7 : 4) + "/" + thread + ".parquet"),
                    schema);
            writers.put(key, writer);
        }
        writer.write(row);
    }

    private void readJson(JsonParser parser) throws IOException {
        try (parser) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                Schema.Field field = schema.getField(name);
                parser.nextToken();
                row.put(
                        field.pos(),
                        switch (field.schema().getType()) {
                            case LONG -> parser.getLongValue();
                            case DOUBLE -> parser.getDoubleValue();
                            case INT ->
                                field.schema().getLogicalType() == null ? parser.getIntValue() : day(parser.getText());
                            default -> parser.getText();
                        });
            }
        }
    }

    /** Several times cheaper than {@link LocalDate#parse}. */
    private static int day(String iso) {
        return (int) LocalDate.of(
                        Integer.parseInt(iso, 0, 4, 10),
                        Integer.parseInt(iso, 5, 7, 10),
                        Integer.parseInt(iso, 8, 10, 10))
                .toEpochDay();
    }

    /** What generated code does, without building a message. */
    private void readProtobuf(CodedInputStream in) throws IOException {
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            Schema.Field field = schema.getFields().get((tag >>> 3) - 1);
            row.put(
                    field.pos(),
                    switch (field.schema().getType()) {
                        case LONG -> in.readInt64();
                        case INT -> in.readInt32();
                        case DOUBLE -> in.readDouble();
                        default -> new org.apache.avro.util.Utf8(in.readByteArray());
                    });
        }
    }

    @Override
    public void close() throws IOException {
        for (ParquetWriter<GenericRecord> writer : writers.values()) {
            writer.close();
        }
    }
}
