package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.ingest.kafka.RecordPayload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The columns that come from a record's envelope rather than its value. */
final class KafkaColumns {
    static final StructType ALL = StructType.parse(
            "kafka_topic:string,kafka_partition:int,kafka_offset:bigint,kafka_timestamp:timestamp,kafka_key:binary,kafka_headers:array<struct<key:string,value:binary>>");
    static final Field TIMESTAMP = ALL.field(3);

    private final @Nullable Vector[] vectors = new Vector[ALL.size()];
    private final boolean justTimestamp;

    /** Fills those of the batch's columns that are named. */
    KafkaColumns(Batch batch, Set<String> names) {
        for (String name : names) {
            vectors[ALL.indexOf(name)] = batch.vectors[batch.columns.indexOf(name)];
        }
        justTimestamp = names.equals(Set.of(TIMESTAMP.name()));
    }

    void fill(ConsumerRecord<ByteBuffer, ByteBuffer> record, int row) {
        if (vectors[3] instanceof LeafVector timestamp && record.timestamp() >= 0) {
            timestamp.set(row, TimeUnit.MILLISECONDS.toMicros(record.timestamp()));
        }
        if (justTimestamp) {
            return;
        }
        set(0, row, record.topic());
        set(1, row, record.partition());
        set(2, row, record.offset());
        if (vectors[4] != null) {
            set(4, row, RecordPayload.bytes(record.key()));
        }
        if (vectors[5] != null) {
            List<List<?>> headers = new ArrayList<>();
            record.headers().forEach(header -> headers.add(Arrays.asList(header.key(), header.value())));
            set(5, row, headers);
        }
    }

    private void set(int column, int row, @Nullable Object value) {
        Vector vector = vectors[column];
        if (vector != null) {
            JavaValues.set(vector, row, value);
        }
    }
}
