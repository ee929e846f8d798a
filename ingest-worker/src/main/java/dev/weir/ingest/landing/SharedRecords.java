package dev.weir.ingest.landing;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What one poll gave of one Kafka partition, for all the tables that read it. Each may land them on its own thread, or never. The
 * first to need a record decodes it, and the others use that if they would read it alike.
 */
public final class SharedRecords {
    /** The records from {@code first} on, which no one changes while a table may read them. */
    record Run(Decoding decoding, int first, DecodedRecords decoded) {
        boolean has(int index) {
            return index >= first && index < first + decoded.batch.size;
        }
    }

    private final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    private final int tables;
    private final List<Run> runs = new ArrayList<>();
    private int finished;

    public SharedRecords(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int tables) {
        this.records = records;
        this.tables = tables;
    }

    /** One table's share. It passes over the records that the cursor has read. */
    public Fetched fetched(Cursor cursor, long nextOffset) {
        Fetched fetched = new Fetched(cursor, records, nextOffset);
        fetched.mayRepeat = true;
        fetched.shared = tables > 1 ? this : null;
        return fetched;
    }

    /** Null if the table must decode this record alone. */
    synchronized @Nullable Run runWith(int index, Decoding wanted) {
        for (Run run : runs) {
            if (run.has(index) && run.decoding.serves(wanted)) {
                return run;
            }
        }
        Run run = new Run(wanted, index, wanted.decode(records, index));
        if (!run.has(index)) {
            wanted.recycle(run.decoded);
            return null;
        }
        runs.add(run);
        return run;
    }

    /** A table has no more use for them. */
    synchronized void release() {
        if (++finished == tables) {
            runs.forEach(run -> run.decoding.recycle(run.decoded));
            runs.clear();
        }
    }
}
