package dev.weir.ingest.kafka;

import dev.weir.base.WeirException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer whose interceptors may watch and change records, but not hide them. An offset that a poll passes with no
 * record is committed as one that Kafka skipped, so a hidden record would be lost.
 */
public class GuardedConsumer<T> extends KafkaConsumer<T, T> {
    private static final String INTERCEPTORS = ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG;
    private static final ThreadLocal<@Nullable ConsumerRecords<?, ?>> FETCHED = new ThreadLocal<>();

    /** Stands before the user's interceptors, which Kafka runs on the thread that polls. */
    public static final class Witness implements ConsumerInterceptor<Object, Object> {
        @Override
        public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
            FETCHED.set(records);
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> properties) {}

        @Override
        public void close() {}
    }

    protected GuardedConsumer(Map<String, Object> properties, Deserializer<T> bytes) {
        super(withWitness(properties), bytes, bytes);
    }

    private static Map<String, Object> withWitness(Map<String, Object> properties) {
        Map<String, Object> all = new HashMap<>(properties);
        all.computeIfPresent(
                INTERCEPTORS,
                (key, theirs) -> theirs.toString().isBlank() ? theirs : Witness.class.getName() + "," + theirs);
        return all;
    }

    /** @throws WeirException if an interceptor has dropped, added or moved a record */
    @Override
    public ConsumerRecords<T, T> poll(Duration timeout) {
        ConsumerRecords<T, T> given = super.poll(timeout);
        ConsumerRecords<?, ?> fetched = FETCHED.get();
        if (fetched == null) {
            return given;
        }
        FETCHED.remove();
        Map<TopicPartition, List<ConsumerRecord<T, T>>> kept = new HashMap<>();
        for (TopicPartition partition : fetched.partitions()) {
            kept.put(partition, given.records(partition));
            if (!Arrays.equals(offsets(fetched, partition), offsets(given, partition))) {
                throw new WeirException("an interceptor drops, adds or reorders records of " + partition
                        + ", which would be lost or doubled; remove it from " + INTERCEPTORS + " under kafka");
            }
        }
        // An interceptor that was written for an older client leaves out where the consumer goes on.
        return new ConsumerRecords<>(kept, fetched.nextOffsets());
    }

    private static long[] offsets(ConsumerRecords<?, ?> records, TopicPartition partition) {
        return records.records(partition).stream()
                .mapToLong(ConsumerRecord::offset)
                .toArray();
    }
}
