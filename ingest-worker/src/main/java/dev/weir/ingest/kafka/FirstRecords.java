package dev.weir.ingest.kafka;

import static java.util.stream.Collectors.groupingBy;

import dev.weir.base.WeirException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** Reads the start of many topics at once, with one consumer. */
public final class FirstRecords {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Map<String, String> SMALL_FETCHES =
            Map.of("max.partition.fetch.bytes", "65536", "fetch.max.bytes", "8388608", "fetch.max.wait.ms", "50");

    private FirstRecords() {}

    /**
     * @param enough is given each record, and says whether its topic needs no more reading
     * @return for each topic that could not be read that far, why not
     */
    public static Map<String, String> read(KafkaAccess kafka, List<LogRange> ranges, Predicate<RecordPayload> enough) {
        Map<String, List<LogRange>> unread = ranges.stream()
                .filter(range -> range.start() < range.end())
                .collect(groupingBy(range -> range.partition().topic()));
        Map<String, String> failures = new HashMap<>();
        if (unread.isEmpty()) {
            return failures;
        }
        try (Consumer<ByteBuffer, ByteBuffer> consumer = kafka.consumer(SMALL_FETCHES, null)) {
            assign(consumer, unread);
            unread.values().stream()
                    .flatMap(List::stream)
                    .forEach(range -> consumer.seek(range.partition(), range.start()));
            Instant heard = Instant.now();
            while (!unread.isEmpty() && Instant.now().isBefore(heard.plus(SILENCE))) {
                int topics = unread.size();
                try {
                    for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(POLL)) {
                        if (unread.containsKey(record.topic())) {
                            heard = Instant.now();
                            if (enough.test(new RecordPayload(record))) {
                                unread.remove(record.topic());
                            }
                        }
                    }
                    unread.values()
                            .removeIf(topic -> topic.stream()
                                    .allMatch(range -> consumer.position(range.partition()) >= range.end()));
                } catch (TopicAuthorizationException e) {
                    for (String topic : e.unauthorizedTopics()) {
                        unread.remove(topic);
                        failures.put(topic, "Kafka does not let this user read it; grant that");
                    }
                }
                if (unread.size() < topics && !unread.isEmpty()) {
                    assign(consumer, unread);
                }
            }
        } catch (KafkaException e) {
            throw new WeirException("cannot read the first records of new topics (" + e.getMessage() + ")", e);
        }
        unread.keySet().forEach(topic -> failures.put(topic, "Kafka does not send its records; check its brokers"));
        return failures;
    }

    private static void assign(Consumer<?, ?> consumer, Map<String, List<LogRange>> topics) {
        consumer.assign(topics.values().stream()
                .flatMap(List::stream)
                .map(LogRange::partition)
                .toList());
    }
}
