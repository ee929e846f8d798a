package dev.weir.ingest;

import static java.util.stream.Collectors.toMap;

import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Cursor;
import dev.weir.ingest.landing.Fetched;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The Kafka partitions that the group has given this worker. One is read only once it has a cursor. */
final class Assignment {
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Map<TopicPartition, Cursor> cursors = new HashMap<>();
    /** As the callbacks told it. Under the consumer protocol, the consumer's own list changes a moment after them. */
    private final Set<TopicPartition> owned = new HashSet<>();

    private long reportedVersion;

    Assignment(Consumer<ByteBuffer, ByteBuffer> consumer) {
        this.consumer = consumer;
    }

    /** Keeps new partitions from being read at the group's offsets, which only lag tools trust. */
    void hold(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> consumer.seek(partition, 0));
        consumer.pause(partitions);
        owned.addAll(partitions);
    }

    void release(Collection<TopicPartition> partitions) {
        owned.removeAll(partitions);
        cursors.keySet().removeAll(partitions);
    }

    void forgetCursors() {
        cursors.clear();
    }

    boolean lacksCursors() {
        return !cursors.keySet().containsAll(owned);
    }

    /** Seeks each partition that has no cursor to the first offset that the ledger lacks. */
    void seek(List<LogRange> ranges, Head head, Landing landing, long nowMillis) {

        for (LogRange range : ranges) {
            Source source = head.sources()
                    .get(Source.key(range.topicId(), range.partition().partition()));
            if (source != null && owned.contains(range.partition()) && !cursors.containsKey(range.partition())) {
                Cursor cursor = new Cursor(range, source.offsets(), source.idle(), nowMillis);
                consumer.seek(range.partition(), Positions.resumeAt(source));
                cursors.put(range.partition(), cursor);
                landing.track(cursor);
            }
        }
    }

    /** Reads the partitions that have a cursor and that the test lets through, and pauses the others. */
    void readOnly(Predicate<Cursor> wanted) {
        Map<Boolean, List<TopicPartition>> split = owned.stream()
                .collect(Collectors.partitioningBy(
                        partition -> cursors.containsKey(partition) && wanted.test(cursors.get(partition))));
        consumer.resume(split.get(true));
        consumer.pause(split.get(false));
    }

    boolean all(Predicate<Cursor> test) {
        return cursors.values().stream().allMatch(test);
    }

    void offer(ConsumerRecords<ByteBuffer, ByteBuffer> records, Landing landing) {
        records.nextOffsets().forEach((partition, next) -> {
            Cursor cursor = cursors.get(partition);
            if (cursor != null) {
                landing.offer(new Fetched(cursor, records.records(partition), next.offset()));
            }
        });
    }

    void measureLag(IngestMetrics metrics) {
        long unread = 0;
        long readUpTo = Long.MAX_VALUE;
        for (Cursor cursor : cursors.values()) {
            long lag = consumer.currentLag(cursor.range.partition())
                    .orElse(Math.max(0, cursor.range.end() - cursor.next()));
            cursor.setAtEnd(lag == 0);
            unread += lag;
            if (lag > 0 && cursor.kafkaTimestampMillis() > 0) {
                readUpTo = Math.min(readUpTo, cursor.kafkaTimestampMillis());
            }
        }
        metrics.unreadRecords.set(unread);
        metrics.readUpToMillis.set(readUpTo);
    }

    /** Copies the ledger's offsets to the group, for lag tools. Nothing depends on its success. */
    void report(Head head) {
        if (head.version() > reportedVersion && !cursors.isEmpty()) {
            reportedVersion = head.version();
            consumer.commitAsync(
                    cursors.values().stream()
                            .collect(toMap(
                                    cursor -> cursor.range.partition(),
                                    cursor -> new OffsetAndMetadata(
                                            cursor.range.landed(head).floor()))),
                    (offsets, failure) -> reportedVersion = failure == null ? reportedVersion : 0);
        }
    }
}
