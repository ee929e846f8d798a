package dev.weir.ingest.landing;

import dev.weir.base.SpareCores;
import dev.weir.formats.RegistryUnavailableException;
import dev.weir.formats.SchemaConflictException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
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

    /** A poll of short records can fill thousands of columns. Past about 20 MB of them, each table decodes the rest alone. */
    private static final int MAX_VALUES = 1 << 21;

    private final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    private final int tables;
    private final List<Run> runs = new ArrayList<>();
    private long values;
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
        int end = records.size();
        for (Run run : runs) {
            if ((run.has(index) || run.first > index) && run.decoding.serves(wanted)) {
                if (run.has(index)) {
                    return run;
                }
                end = Math.min(end, run.first);
            }
        }
        return values < MAX_VALUES ? keep(new Run(wanted, index, wanted.decode(records, index, end))) : null;
    }

    private @Nullable Run keep(Run run) {
        if (!run.has(run.first)) {
            run.decoding.recycle(run.decoded);
            return null;
        }
        values += (long) run.decoded.batch.capacity * run.decoding.columns.leafCount();
        runs.add(run);
        return run;
    }

    /** Unless a table has begun, decodes a part of the records by each of these, which are alike, on several cores. */
    synchronized void decodeAhead(List<Decoding> alike, SpareCores cores) throws IOException {
        if (!runs.isEmpty()) {
            return;
        }
        Queue<Run> decoded = new ConcurrentLinkedQueue<>();
        cores.forEach(IntStream.range(0, alike.size()).boxed().toList(), part -> {
            Decoding decoding = alike.get(part);
            int first = records.size() * part / alike.size();
            try {
                decoded.add(new Run(
                        decoding, first, decoding.decode(records, first, records.size() * (part + 1) / alike.size())));
            } catch (RegistryUnavailableException | SchemaConflictException e) {
                // Met again when the record's turn comes.
            }
        });
        decoded.forEach(this::keep);
    }

    /** A table has no more use for them. */
    synchronized void release() {
        if (++finished == tables) {
            runs.forEach(run -> run.decoding.recycle(run.decoded));
            runs.clear();
        }
    }
}
