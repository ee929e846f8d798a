package dev.weir.ingest.fetch;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.write.MemoryBudget;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Decides what each of a few consumers reads. The first serves the foremost {@linkplain PartitionTaps party} of every Kafka
 * partition, the second the party behind that, and so on, so a table that catches up from far back delays no other.
 *
 * <p>A full inbox makes its consumer wait. Pausing the partition would cost more: the consumer would ask for the idle
 * ones alone, and the busy one would then wait for that request's time-out.
 */
public final class Fetcher {
    private static final int POLLERS = 4;
    private static final long MAX_INBOX_BYTES = 4 << 20;
    private static final int FULL_INBOXES = 8;

    private final Clock clock;
    private final long patienceMillis;
    private final long inboxBytes;
    private final Map<TopicPartition, PartitionTaps> partitions = new LinkedHashMap<>();
    private final List<Poller> pollers = new ArrayList<>();
    private long heldBytes;
    /** Those that ask for any partition. */
    int inboxes;

    /**
     * @param meters null unless the consumers' metrics are to be served
     * @param patience how long tables wait for one that has stalled
     */
    public Fetcher(
            KafkaAccess kafka,
            Map<String, String> defaults,
            @Nullable MeterRegistry meters,
            MemoryBudget budget,
            Clock clock,
            Duration patience) {
        this.clock = clock;
        this.patienceMillis = patience.toMillis();
        this.inboxBytes = Math.min(MAX_INBOX_BYTES, budget.bytes() / 8 / FULL_INBOXES);
        for (int rank = 0; rank < POLLERS; rank++) {
            pollers.add(new Poller(this, rank, kafka, defaults, meters));
        }
    }

    public List<Poller> pollers() {
        return pollers;
    }

    public synchronized int partitions() {
        return partitions.size();
    }

    /** Whether memory would run out if every table kept what it has taken. */
    public synchronized boolean isCrowded() {
        return inboxes > FULL_INBOXES;
    }

    /** Where the consumer of this rank is to read each partition, or null if it must wait for room. */
    synchronized @Nullable Map<TopicPartition, OffsetAndMetadata> plan(int rank) {
        Map<TopicPartition, OffsetAndMetadata> plan = new LinkedHashMap<>();
        List<Inbox> full = new ArrayList<>();
        long now = nowMillis();
        long limit = heldBytes > FULL_INBOXES * inboxBytes ? 0 : inboxBytes;
        boolean awaited = false;
        boolean deeper = false;
        for (PartitionTaps readers : partitions.values()) {
            List<List<Tap>> parties = readers.parties();
            deeper |= parties.size() > rank + 1;
            if (parties.size() > rank) {
                List<Tap> party = parties.get(rank);
                plan.put(readers.partition, party.get(party.size() - 1).position());
                for (Tap tap : party) {
                    awaited |= !tap.inbox.isStalled(now);
                    if (tap.inbox.isFull(limit)) {
                        full.add(tap.inbox);
                    }
                }
            }
        }
        if (deeper && rank + 1 < POLLERS) {
            pollers.get(rank + 1).wakeIfIdle();
        }
        for (Inbox inbox : full) {
            if (awaited && inbox.isStalled(now) && inbox.isServed()) {
                inbox.passOver();
            }
        }
        return full.isEmpty() ? plan : null;
    }

    synchronized void deliver(
            TopicPartition partition,
            long from,
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
            OffsetAndMetadata to,
            long lag) {
        PartitionTaps readers = partitions.get(partition);
        if (readers != null) {
            readers.end = Math.max(readers.end, to.offset() + lag);
            readers.deliver(from, records, to);
        }
    }

    /** Tells the tables that wait at this offset of what a consumer has met there. */
    synchronized void fail(TopicPartition partition, long offset, RuntimeException cause) {
        PartitionTaps readers = partitions.get(partition);
        if (readers != null) {
            readers.taps.stream()
                    .filter(tap -> tap.isOpen() && tap.next == offset)
                    .forEach(tap -> tap.inbox.fail(cause));
        }
    }

    /** Has the consumers ask for their plans again. */
    synchronized void replan() {
        pollers.forEach(Poller::wake);
    }

    void add(LogRange range, Tap tap) {
        PartitionTaps readers = partitions.computeIfAbsent(range.partition(), PartitionTaps::new);
        readers.end = range.end();
        readers.taps.add(tap);
        replan();
    }

    void remove(TopicPartition partition, Tap tap) {
        List<Tap> taps = requireNonNull(partitions.get(partition)).taps;
        taps.remove(tap);
        if (taps.isEmpty()) {
            partitions.remove(partition);
        }
        replan();
    }

    long end(TopicPartition partition) {
        return requireNonNull(partitions.get(partition)).end;
    }

    void hold(long bytes) {
        heldBytes += bytes;
        if (bytes < 0) {
            pollers.forEach(Poller::wakeIfWaiting);
        }
    }

    long nowMillis() {
        return clock.millis();
    }

    long patienceMillis() {
        return patienceMillis;
    }
}
