package dev.weir.ingest.kafka;

import dev.weir.base.WeirException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads single records again, fastest in the order of their offsets. Kafka is not needed until the first. */
public final class Rereader implements AutoCloseable {
    private static final Duration SILENCE = Duration.ofSeconds(30);
    /** A record this far ahead is nearer by a seek than by reading on. */
    private static final int FAR = 10_000;

    private final Supplier<KafkaAccess> kafka;
    private final Map<String, List<LogRange>> ranges = new HashMap<>();
    private @Nullable Consumer<ByteBuffer, ByteBuffer> consumer;
    private @Nullable TopicPartition partition;
    private Iterator<ConsumerRecord<ByteBuffer, ByteBuffer>> polled = Collections.emptyIterator();
    private long lastRead;

    public Rereader(Supplier<KafkaAccess> kafka) {
        this.kafka = kafka;
    }

    /** The record at this one's place, or null if the topic no longer has it. In a topic that was made anew, its time differs. */
    public @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> read(ConsumerRecord<?, ?> place) {
        TopicPartition wanted = new TopicPartition(place.topic(), place.partition());
        long offset = place.offset();
        if (ranges.computeIfAbsent(place.topic(), topic -> kafka.get().ranges(List.of(topic))).stream()
                .noneMatch(
                        range -> range.partition().equals(wanted) && offset >= range.start() && offset < range.end())) {
            return null;
        }
        try {
            ConsumerRecord<ByteBuffer, ByteBuffer> found = firstFrom(wanted, offset);
            return found != null && found.offset() == offset && found.timestamp() == place.timestamp() ? found : null;
        } catch (OffsetOutOfRangeException e) {
            partition = null;
            return null;
        } catch (KafkaException e) {
            throw new WeirException("cannot read " + wanted + " again (" + e.getMessage() + ")", e);
        }
    }

    private @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> firstFrom(TopicPartition wanted, long offset) {
        if (consumer == null) {
            consumer = kafka.get().consumer(Map.of("fetch.max.wait.ms", "50"), null);
        }
        if (!wanted.equals(partition) || offset <= lastRead || offset > lastRead + FAR) {
            partition = wanted;
            consumer.assign(List.of(wanted));
            consumer.seek(wanted, offset);
            polled = Collections.emptyIterator();
        }
        for (Instant heard = Instant.now(); Instant.now().isBefore(heard.plus(SILENCE)); ) {
            while (polled.hasNext()) {
                ConsumerRecord<ByteBuffer, ByteBuffer> record = polled.next();
                lastRead = record.offset();
                heard = Instant.now();
                if (lastRead >= offset) {
                    return record;
                }
            }
            if (consumer.position(wanted) > offset) {
                lastRead = Math.max(lastRead, offset);
                return null;
            }
            polled = consumer.poll(Duration.ofMillis(200)).iterator();
        }
        throw new WeirException("Kafka does not send the records of " + wanted + "; check its brokers, and try again");
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close();
        }
    }
}
