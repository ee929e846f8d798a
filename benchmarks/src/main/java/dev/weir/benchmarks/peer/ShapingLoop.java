package dev.weir.benchmarks.peer;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.parquet.hadoop.ParquetWriter;

/** {@code CONSUMER_PROPERTIES TOPIC SCHEMA OUT}: the {@link Loop} on Avro line items, with a filter and two more columns. */
@SuppressWarnings("ByteBufferBackingArray") // the buffer's offset is added
public final class ShapingLoop implements Floor.Sink {
    /** What {@link #accept} does, as a table's settings. */
    public static final String SETTINGS = """
            where: l_quantity < 45 AND l_shipmode <> 'MAIL'
            computed:
              revenue: l_extendedprice * (1 - l_discount)
              transit_days: datediff(l_receiptdate, l_shipdate)
            """;

    private static final int PREFIX_BYTES = 5;
    private static final Utf8 MAIL = new Utf8("MAIL");
    private static final int QUANTITY = 4;
    private static final int PRICE = 5;
    private static final int DISCOUNT = 6;
    private static final int SHIPPED = 10;
    private static final int RECEIVED = 12;
    private static final int MODE = 14;
    private static final int FIELDS = 16;

    private final Path out;
    private final int thread;
    private final GenericRecord item;
    private final GenericRecord row;
    private final GenericDatumReader<GenericRecord> avro;
    private final Map<Integer, ParquetWriter<GenericRecord>> writers = new HashMap<>();
    private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);

    private ShapingLoop(Schema schema, Path out, int thread) {
        List<Schema.Field> fields = new ArrayList<>();
        schema.getFields().forEach(field -> fields.add(new Schema.Field(field, field.schema())));
        fields.add(new Schema.Field("revenue", Schema.create(Schema.Type.DOUBLE)));
        fields.add(new Schema.Field("transit_days", Schema.create(Schema.Type.INT)));
        this.out = out;
        this.thread = thread;
        this.item = new GenericData.Record(schema);
        this.row = new GenericData.Record(Schema.createRecord("shaped", null, null, false, fields));
        this.avro = new GenericDatumReader<>(schema);
    }

    public static void main(String[] args) throws Exception {
        GenericData.get().setFastReaderEnabled(true);
        Schema schema = new Schema.Parser().parse(new File(args[2]));
        Floor.consume(args[0], args[1], thread -> new ShapingLoop(schema, Path.of(args[3]), thread));
    }

    @Override
    public void accept(ConsumerRecord<ByteBuffer, ByteBuffer> record) throws IOException {
        ByteBuffer value = record.value();
        int start = value.arrayOffset() + value.position() + PREFIX_BYTES;
        decoder = DecoderFactory.get().binaryDecoder(value.array(), start, value.remaining() - PREFIX_BYTES, decoder);
        avro.read(item, decoder);
        if ((Double) item.get(QUANTITY) >= 45 || MAIL.equals(item.get(MODE))) {
            return;
        }
        for (int i = 0; i < FIELDS; i++) {
            row.put(i, item.get(i));
        }
        int shipped = (Integer) item.get(SHIPPED);
        row.put(FIELDS, (Double) item.get(PRICE) * (1 - (Double) item.get(DISCOUNT)));
        row.put(FIELDS + 1, (Integer) item.get(RECEIVED) - shipped);
        int year = LocalDate.ofEpochDay(shipped).getYear();
        ParquetWriter<GenericRecord> writer = writers.get(year);
        if (writer == null) {
            writer =
                    ReferenceParquet.writer(out.resolve("period=" + year + "/" + thread + ".parquet"), row.getSchema());
            writers.put(year, writer);
        }
        writer.write(row);
    }

    @Override
    public void close() throws IOException {
        for (ParquetWriter<GenericRecord> writer : writers.values()) {
            writer.close();
        }
    }
}
