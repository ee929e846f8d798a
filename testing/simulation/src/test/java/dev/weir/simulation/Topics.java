package dev.weir.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.KafkaUnavailableException;
import dev.weir.ingest.kafka.LogRange;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * Kafka as one worker sees it: two topics of one partition each, with the same offsets. Unless it is given another's
 * group, it has no regard for other workers, so two often own one partition, as when one is a zombie.
 */
final class Topics extends KafkaAccess {
    static final List<String> NAMES = List.of("old", "new");

    private final Random random;
    private final List<String> tablePartitions;
    /** Polls that have given records. */
    int fetches;
    /** The records in them. */
    long fetched;

    WorkersGroup group = new WorkersGroup();
    /** How many records each topic has. */
    LongSupplier end = () -> Worker.RECORDS;
    /** What a record seems to weigh, which decides how near two tables must be to share a poll. */
    int recordBytes = 10;

    boolean down;
    /** By offset, more members of a record, each followed by a comma. */
    LongFunction<String> members = offset -> "";

    boolean exist = true;
    UnaryOperator<String> ids = topic -> topic;

    Topics(Random random, List<String> tablePartitions) {
        super(Map.of());
        this.random = random;
        this.tablePartitions = tablePartitions;
    }

    @Override
    public String topicId(String topic) {
        return ids.apply(topic);
    }

    @Override
    public void requireAnswer() {
        if (down) {
            throw new KafkaUnavailableException("Kafka is down", new IOException());
        }
    }

    @Override
    public Set<String> topics() {
        requireAnswer();
        return exist ? Set.copyOf(NAMES) : Set.of();
    }

    @Override
    public Map<TopicPartition, String> partitions(Collection<String> topics) {
        return ranges(topics).stream().collect(toMap(LogRange::partition, LogRange::topicId));
    }

    @Override
    public List<LogRange> ranges(Collection<String> topics) {
        long last = end.getAsLong();
        return topics.stream()
                .filter(topics()::contains)
                .map(topic -> new LogRange(new TopicPartition(topic, 0), topicId(topic), 0, last, last))
                .toList();
    }

    @Override
    public KafkaFuture<?> setGroupOffsets(String name, Map<TopicPartition, OffsetAndMetadata> offsets) {
        return KafkaFuture.completedFuture(true);
    }

    @Override
    public Consumer<ByteBuffer, ByteBuffer> consumer(
            Map<String, String> defaults, String name, UnaryOperator<Map<String, Object>> amend) {
        return name == null ? new Reader() : group.member(amend.apply(new HashMap<>()));
    }

    @Override
    public Runnable export(Consumer<?, ?> consumer, MeterRegistry meters) {
        return () -> {};
    }

    private ConsumerRecord<ByteBuffer, ByteBuffer> record(String topic, long offset) {
        String id = topic + offset;
        String partition = tablePartitions.get((int) offset % tablePartitions.size());
        String value = offset == Worker.MALFORMED
                ? id
                : "{" + members.apply(offset) + "\"id\": \"" + id
                        + (partition.isEmpty() ? "" : "\", \"p\": \"" + partition.substring(2)) + "\"}";
        return new ConsumerRecord<>(
                topic,
                0,
                offset,
                -1,
                TimestampType.CREATE_TIME,
                0,
                recordBytes,
                null,
                ByteBuffer.wrap(value.getBytes(UTF_8)),
                new RecordHeaders(),
                Optional.empty());
    }

    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // one process runs at a time
    private final class Reader extends MockConsumer<ByteBuffer, ByteBuffer> {
        private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();
        private boolean woken;

        Reader() {
            super("none");
        }

        @Override
        public void assign(Collection<TopicPartition> partitions) {
            positions.keySet().retainAll(partitions);
            partitions.forEach(partition -> positions.putIfAbsent(partition, -1L));
        }

        @Override
        public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
            // A wake-up may end this poll or the next.
            if (woken && random.nextInt(4) > 0) {
                woken = false;
                throw new WakeupException();
            }
            List<TopicPartition> readable = positions.keySet().stream()
                    .filter(partition -> position(partition) < end.getAsLong())
                    .toList();
            return readable.isEmpty() ? ConsumerRecords.empty() : fetch(readable.get(random.nextInt(readable.size())));
        }

        private ConsumerRecords<ByteBuffer, ByteBuffer> fetch(TopicPartition partition) {
            long from = position(partition);
            long to = Math.min(end.getAsLong(), from + 1 + random.nextInt(2));
            positions.put(partition, to);
            fetches++;
            fetched += to - from;
            return new ConsumerRecords<>(
                    Map.of(
                            partition,
                            LongStream.range(from, to)
                                    .mapToObj(offset -> record(partition.topic(), offset))
                                    .toList()),
                    Map.of(partition, new OffsetAndMetadata(to)));
        }

        @Override
        public void seek(TopicPartition partition, long offset) {
            History.check(positions.replace(partition, offset) != null, () -> "P1: a seek in another's " + partition);
        }

        @Override
        public void seek(TopicPartition partition, OffsetAndMetadata offset) {
            seek(partition, offset.offset());
        }

        @Override
        public long position(TopicPartition partition) {
            return positions.get(partition);
        }

        @Override
        public OptionalLong currentLag(TopicPartition partition) {
            return OptionalLong.of(end.getAsLong() - position(partition));
        }

        @Override
        public void wakeup() {
            woken = true;
        }
    }
}
