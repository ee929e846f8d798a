package dev.weir.benchmarks.peer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.parquet.hadoop.ParquetWriter;

/**
 * {@code CONSUMER_PROPERTIES TOPIC SCHEMA avro|json OUT}: each of Debezium's events into reused GenericRecords, and its
 * row and position into an AvroParquetWriter, as a change table has them. It skips a JSON event's schema unread.
 */
@SuppressWarnings("ByteBufferBackingArray") // the buffer's offset is added
public final class ChangeLoop implements Floor.Sink {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int PREFIX_BYTES = 5;

    private final boolean json;
    private final GenericRecord event;
    private final GenericRecord change;
    private final int columns;
    private final int firstColumn;
    private final GenericDatumReader<GenericRecord> avro;
    private final IdentityHashMap<Schema, GenericRecord> reused = new IdentityHashMap<>();
    private final ParquetWriter<GenericRecord> writer;
    private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);

    private ChangeLoop(Schema envelope, String[] args, int thread) {
        Schema row = required(envelope.getField("after").schema());
        json = args[3].equals("json");
        event = new GenericData.Record(envelope);
        change = new GenericData.Record(changeSchema(row));
        columns = row.getFields().size();
        firstColumn = change.getSchema().getFields().size() - columns;
        avro = new GenericDatumReader<>(envelope);
        try {
            writer = ReferenceParquet.writer(
                    Path.of(args[4], "weir_state=pending", thread + ".parquet"), change.getSchema());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        GenericData.get().setFastReaderEnabled(true);
        Schema envelope = new Schema.Parser().parse(new File(args[2]));
        Floor.consume(args[0], args[1], thread -> new ChangeLoop(envelope, args, thread));
    }

    private static Schema required(Schema type) {
        return type.isUnion() ? type.getTypes().get(1) : type;
    }

    private static Schema changeSchema(Schema row) {
        SchemaBuilder.FieldAssembler<Schema> fields =
                SchemaBuilder.record("change").fields();
        fields.requiredString("weir_op")
                .requiredLong("weir_version")
                .requiredLong("weir_step")
                .requiredLong("weir_offset")
                .requiredInt("weir_partition")
                .requiredLong("weir_sent")
                .requiredString("weir_log")
                .requiredLong("weir_committed")
                .optionalString("weir_snapshot")
                .optionalLong("weir_merge")
                .name("weir_unchanged")
                .type()
                .optional()
                .map()
                .values()
                .longType()
                .name("weir_new_key")
                .type()
                .optional()
                .array()
                .items()
                .stringType()
                .optionalString("weir_key_hash");
        for (Schema.Field field : row.getFields()) {
            Schema type = required(field.schema());
            boolean date = "io.debezium.time.Date".equals(type.getProp("connect.name"));
            fields.name(field.name())
                    .type()
                    .optional()
                    .type(date ? LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT)) : type);
        }
        return fields.endRecord();
    }

    @Override
    public void accept(ConsumerRecord<ByteBuffer, ByteBuffer> record) throws IOException {
        decode(record.value());
        boolean deletes = event.get("op").toString().equals("d");
        GenericRecord row = (GenericRecord) event.get(deletes ? "before" : "after");
        for (int i = 0; i < columns; i++) {
            change.put(firstColumn + i, row.get(i));
        }
        GenericRecord source = (GenericRecord) event.get("source");
        String sequence = source.get("sequence").toString();
        long lsn = (Long) source.get("lsn");
        String snapshot = source.get("snapshot").toString();
        int at = 0;
        change.put(at++, deletes ? "DELETE" : "UPSERT");
        change.put(at++, Math.max(lsn, Long.parseLong(sequence, 2, sequence.indexOf('"', 2), 10)));
        change.put(at++, lsn);
        change.put(at++, record.offset());
        change.put(at++, record.partition());
        change.put(at++, event.get("ts_us"));
        change.put(at++, "postgresql");
        change.put(at++, source.get("ts_us"));
        change.put(at, snapshot.equals("false") ? null : snapshot);
        writer.write(change);
    }

    private void decode(ByteBuffer value) throws IOException {
        int start = value.arrayOffset() + value.position();
        if (!json) {
            decoder = DecoderFactory.get()
                    .binaryDecoder(value.array(), start + PREFIX_BYTES, value.remaining() - PREFIX_BYTES, decoder);
            avro.read(event, decoder);
            return;
        }
        try (JsonParser parser = JSON.createParser(value.array(), start, value.remaining())) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (name.equals("payload")) {
                    read(parser, event);
                } else {
                    parser.skipChildren();
                }
            }
        }
    }

    private GenericRecord read(JsonParser parser, GenericRecord into) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            Schema.Field field = into.getSchema().getField(name);
            Schema type = required(field.schema());
            into.put(
                    field.pos(),
                    parser.nextToken() == JsonToken.VALUE_NULL
                            ? null
                            : switch (type.getType()) {
                                case RECORD -> read(parser, reused.computeIfAbsent(type, GenericData.Record::new));
                                case LONG -> parser.getLongValue();
                                case INT -> parser.getIntValue();
                                case DOUBLE -> parser.getDoubleValue();
                                default -> parser.getText();
                            });
        }
        return into;
    }

    @Override
    public void close() throws IOException {
        writer.close();
    }
}
