package dev.weir.ingest.landing;

import dev.weir.columnar.write.MemoryBudget;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.change.Widener;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Commits and publishes records whose offsets the ledger is not to be told of, in one attempt. */
public final class Replay {
    private Replay() {}

    /**
     * @param kept dead letters that are set aside again as they are
     * @param replayed the commits whose dead letters they are
     */
    public static Committable commit(
            Table table,
            TableFeed feed,
            MemoryBudget budget,
            @Nullable Widener widener,
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
            List<DeadLetter> kept,
            List<Long> replayed)
            throws IOException {
        List<Committable> all = new ArrayList<>();
        try (Landing landing = new Landing(table, feed, budget, widener, all::add, letter -> {})) {
            records.forEach(
                    record -> landing.offer(new Fetched(Cursor.untracked(record.offset()), List.of(record), 0)));
            landing.land(false);
            for (DeadLetter letter : kept) {
                landing.keep(letter);
            }
            landing.flush(false);
            Committable ready = Committable.merge(all);
            // Only now, since the records may have made the table.
            try (PendingAppend append = table.append(landing.layout())) {
                ready.moveTo(append, 1, new DataFile[ready.files().size()]);
                append.replay(replayed);
                table.publish(append.commit());
            }
            return ready;
        } finally {
            all.forEach(Committable::release);
        }
    }
}
