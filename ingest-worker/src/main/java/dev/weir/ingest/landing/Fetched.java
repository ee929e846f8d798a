package dev.weir.ingest.landing;

import dev.weir.table.ledger.OffsetSet;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Records of one Kafka partition, in order, that wait to be landed. */
public final class Fetched {
    final Cursor cursor;
    final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    /** Where the consumer goes on, which is past any markers after the last record. */
    final long nextOffset;

    /** Of a scattered cursor, offsets that hold no record. */
    OffsetSet gaps = OffsetSet.EMPTY;

    /** Whether the records may start before the cursor, as they do when another table is behind. */
    boolean mayRepeat;

    /** Set if other tables land the same records. */
    @Nullable
    SharedRecords shared;

    int done;

    /** Records of a {@link Cursor#scattered} cursor, in any order. */
    public static Fetched scattered(
            Cursor cursor, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, OffsetSet gaps) {
        Fetched fetched = new Fetched(cursor, records, 0);
        fetched.gaps = gaps;
        return fetched;
    }

    public Fetched(Cursor cursor, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long nextOffset) {
        this.cursor = cursor;
        this.records = records;
        this.nextOffset = nextOffset;
    }
}
