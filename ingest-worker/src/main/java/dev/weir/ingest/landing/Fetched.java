package dev.weir.ingest.landing;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Records of one Kafka partition, in order, that wait to be landed. */
public final class Fetched {
    final Cursor cursor;
    final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    /** Where the consumer goes on, which is past any markers after the last record. */
    final long nextOffset;

    int done;

    public Fetched(Cursor cursor, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long nextOffset) {
        this.cursor = cursor;
        this.records = records;
        this.nextOffset = nextOffset;
    }
}
