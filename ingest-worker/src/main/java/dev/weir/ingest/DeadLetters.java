package dev.weir.ingest;

import dev.weir.base.Task;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.kafka.Rereader;
import dev.weir.ingest.landing.Committable;
import dev.weir.ingest.landing.DeadLetter;
import dev.weir.ingest.landing.Replay;
import dev.weir.table.Table;
import dev.weir.table.change.DeadLetterFiles;
import dev.weir.table.change.Widener;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A table's dead letters, in one file for each commit that had any. */
public record DeadLetters(Table table) {
    /** One commit replays about this many, so that those that fail again fit in memory. */
    private static final int BYTES_PER_COMMIT = 32 << 20;

    private static final Comparator<DeadLetter> IN_TOPIC_ORDER = Comparator.comparing(
            DeadLetter::record,
            Comparator.<ConsumerRecord<?, ?>, String>comparing(ConsumerRecord::topic)
                    .thenComparingInt(ConsumerRecord::partition)
                    .thenComparingLong(ConsumerRecord::offset));
    private static final String GONE = "; its topic no longer has the record, so it cannot be replayed";

    /**
     * @param failed those that are dead letters again
     * @param gone those that stay since they have only their place in the topic, which no longer has them
     */
    public record Replayed(long landed, long filtered, long failed, long gone) {}

    public void forEach(Consumer<DeadLetter> action) throws IOException {
        for (long version : waiting()) {
            read(version).forEach(action);
        }
    }

    /** Deletes those that the filter accepts, and returns how many. */
    public long discard(Predicate<DeadLetter> filter) throws IOException {
        return new DeadLetterFiles(table).discard(line -> filter.test(DeadLetter.parse(line)));
    }

    /** Feeds them through the table's present config. Each commit retires the letters that it replays, or is refused. */
    public Replayed replay(TableFeed feed, MemoryBudget budget, Widener widener, Rereader topics) throws IOException {
        TableFeed patient = feed.with(feed.startFrom(), 1);
        long landed = 0;
        long filtered = 0;
        long failed = 0;
        long gone = 0;
        for (Iterator<Long> versions = waiting().iterator(); versions.hasNext(); ) {
            List<Long> replayed = new ArrayList<>();
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
            List<DeadLetter> kept = new ArrayList<>();
            for (long bytes = 0; versions.hasNext() && bytes < BYTES_PER_COMMIT; ) {
                long version = versions.next();
                replayed.add(version);
                List<DeadLetter> letters = read(version);
                letters.sort(IN_TOPIC_ORDER);
                for (DeadLetter letter : letters) {
                    ConsumerRecord<ByteBuffer, ByteBuffer> record =
                            letter.withheld() ? topics.read(letter.record()) : letter.record();
                    if (record == null) {
                        kept.add(new DeadLetter(
                                letter.record(), letter.cause(), letter.reason().replace(GONE, "") + GONE, true));
                    } else {
                        records.add(record);
                        bytes += new RecordPayload(record).length();
                    }
                    bytes += letter.reason().length();
                }
            }
            Committable ready =
                    despiteWidening(() -> Replay.commit(table, patient, budget, widener, records, kept, replayed));
            table.deleteSpentDeadLetters(table.lastSeen());
            landed += ready.rows();
            filtered += ready.filtered();
            failed += ready.deadLetters().size() - kept.size();
            gone += kept.size();
        }
        return new Replayed(landed, filtered, failed, gone);
    }

    private Committable despiteWidening(Task.Call<Committable> commit) throws IOException {
        while (true) {
            Head before = table.head();
            try {
                return commit.run();
            } catch (CommitRefusedException e) {
                if (table.head().definedAt() == before.definedAt()) {
                    throw e;
                }
            }
        }
    }

    private SortedSet<Long> waiting() throws IOException {
        Head head = table.head();
        table.publish(head);
        return new TreeSet<>(head.deadLetters().keySet());
    }

    private List<DeadLetter> read(long version) throws IOException {

        List<DeadLetter> letters = new ArrayList<>();
        for (String line : table.deadLetters(version)) {
            letters.add(DeadLetter.parse(line));
        }
        return letters;
    }
}
