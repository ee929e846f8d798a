package dev.weir.ingest.shuffle;

import static java.util.Objects.requireNonNull;

import dev.weir.ingest.Positions;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The consumer that Kafka Streams reads the table's topics with. Where Streams would reset an offset, this asks the
 * ledger. It also puts each record's {@link Origin} in its key, since a processor is told too little of it.
 */
final class SourceConsumer extends KafkaConsumer<byte[], byte[]> {
    private final Positions positions;
    private final IntConsumer onAssigned;
    private final Map<TopicPartition, Uuid> topicIds = new HashMap<>();
    /** Where the last poll ended, unless this has moved since. */
    private final Map<TopicPartition, Long> next = new HashMap<>();

    /** @param onAssigned told how many Kafka partitions this reads */
    SourceConsumer(Map<String, Object> properties, Positions positions, IntConsumer onAssigned) {
        super(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.positions = positions;
        this.onAssigned = onAssigned;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        try {
            try {
                return stamp(super.poll(timeout));
            } catch (NoOffsetForPartitionException e) {
                positions.prepare();
                e.partitions().forEach(this::seekToLedger);
            } catch (OffsetOutOfRangeException e) {
                positions.explain(e);
                positions.requireNothingWithdrawn(e);
                e.partitions().forEach(this::seekToLedger);
            }
            return ConsumerRecords.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ConsumerRecords<byte[], byte[]> stamp(ConsumerRecords<byte[], byte[]> polled) throws IOException {
        if (polled.nextOffsets().isEmpty()) {
            return polled;
        }
        onAssigned.accept(assignment().size());
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> stamped = new HashMap<>();
        Map<TopicPartition, OffsetAndMetadata> ends = new HashMap<>();
        for (Map.Entry<TopicPartition, OffsetAndMetadata> end :
                polled.nextOffsets().entrySet()) {
            TopicPartition partition = end.getKey();
            Uuid topicId = topicId(partition);
            if (end.getValue().offset() < source(partition).offsets().floor()) {
                // The table went on without the shuffle.
                seekToLedger(partition);
            } else {
                stamped.put(partition, stamp(partition, topicId, polled.records(partition), end.getValue()));
                ends.put(partition, end.getValue());
            }
        }
        return new ConsumerRecords<>(stamped, ends);
    }

    private List<ConsumerRecord<byte[], byte[]>> stamp(
            TopicPartition partition,
            Uuid topicId,
            List<ConsumerRecord<byte[], byte[]>> records,
            OffsetAndMetadata end) {
        List<ConsumerRecord<byte[], byte[]>> stamped = new ArrayList<>(records.size() + 1);
        long from = next.getOrDefault(partition, Long.MAX_VALUE);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            long offset = record.offset();
            Origin origin = new Origin(
                    topicId,
                    partition.partition(),
                    offset,
                    Math.min(from, offset),
                    false,
                    record.timestamp(),
                    record.leaderEpoch().orElse(-1),
                    record.key() == null ? null : ByteBuffer.wrap(record.key()));
            stamped.add(record(partition, origin, record.value(), record.headers(), record.leaderEpoch()));
            from = offset + 1;
        }
        long last = end.offset() - 1;
        // Streams neither shows nor commits what holds no record, such as a transaction's marker.
        if (records.isEmpty() || from <= last) {
            Origin gap = new Origin(
                    topicId,
                    partition.partition(),
                    last,
                    Math.min(from, last),
                    true,
                    -1,
                    end.leaderEpoch().orElse(-1),
                    null);
            stamped.add(record(partition, gap, null, new RecordHeaders(), end.leaderEpoch()));
        }
        next.put(partition, end.offset());
        return stamped;
    }

    private static ConsumerRecord<byte[], byte[]> record(
            TopicPartition partition,
            Origin origin,
            byte @Nullable [] value,
            Headers headers,
            Optional<Integer> leaderEpoch) {
        byte[] key = origin.toBytes();
        return new ConsumerRecord<>(
                partition.topic(),
                partition.partition(),
                origin.offset(),
                origin.timestamp(),
                TimestampType.CREATE_TIME,
                key.length,
                value == null ? 0 : value.length,
                key,
                value,
                headers,
                leaderEpoch);
    }

    /** Fixed for this consumer's life, so that records of a topic that was made again are never taken for the new one's. */
    private Uuid topicId(TopicPartition partition) throws IOException {
        if (!topicIds.containsKey(partition)) {
            if (find(partition).isEmpty()) {
                positions.prepare();
            }
            topicIds.put(partition, Uuid.fromString(source(partition).topicId()));
        }
        return requireNonNull(topicIds.get(partition));
    }

    private void seekToLedger(TopicPartition partition) {
        next.remove(partition);
        seek(partition, Positions.resumeAt(source(partition)));
    }

    private Source source(TopicPartition partition) {
        return find(partition).orElseThrow(() -> new CommitRefusedException("the ledger no longer has " + partition));
    }

    private Optional<Source> find(TopicPartition partition) {
        return positions.table().ledger().lastSeen().sources().values().stream()
                .filter(source -> source.partition() == partition.partition()
                        && source.topic().equals(partition.topic()))
                .findAny();
    }
}
