package dev.weir.ingest.landing;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What one poll gave of one Kafka partition, for all the tables that read it. Each may land them on its own thread. */
public final class SharedRecords {
    private final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    private final int tables;

    public SharedRecords(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int tables) {
        this.records = records;
        this.tables = tables;
    }

    /** One table's share. It passes over the records that the cursor has read. */
    public Fetched fetched(Cursor cursor, long nextOffset) {
        Fetched fetched = new Fetched(cursor, records, nextOffset);
        fetched.mayRepeat = tables > 0;
        return fetched;
    }
}
