package dev.weir.ingest.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.weir.base.Supervisor;
import dev.weir.base.WeirException;
import dev.weir.formats.Payload;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The user's client properties, and the questions that Weir asks the cluster. Safe for many threads. */
public class KafkaAccess implements AutoCloseable {
    private static final int ANSWER_SECONDS = 6;

    private final Map<String, String> properties;
    private final Set<KafkaFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
    private @Nullable Admin admin;

    public KafkaAccess(Map<String, String> properties) {
        this.properties = Map.copyOf(properties);
    }

    public Map<String, String> properties() {
        return properties;
    }

    /** The user's properties over these defaults, and under what exactly-once needs. */
    public Consumer<ByteBuffer, ByteBuffer> consumer(Map<String, String> defaults, @Nullable String group) {
        return consumer(defaults, group, UnaryOperator.identity());
    }

    /** @param amend has the last word on the properties */
    public Consumer<ByteBuffer, ByteBuffer> consumer(
            Map<String, String> defaults, @Nullable String group, UnaryOperator<Map<String, Object>> amend) {
        Map<String, Object> all = new HashMap<>(defaults);
        all.put("isolation.level", "read_committed");
        all.putAll(common());
        all.putAll(Map.of(
                "enable.auto.commit", "false", "auto.offset.reset", "none", "allow.auto.create.topics", "false"));
        if (group == null) {
            all.keySet().removeIf(key -> key.startsWith("group."));
        } else {
            all.put("group.id", group);
        }
        return create(() -> new GuardedConsumer<>(amend.apply(all), new ByteBufferDeserializer()));
    }

    /** Serves the consumer's metrics until the result is run. */
    public Runnable export(Consumer<?, ?> consumer, MeterRegistry meters) {
        KafkaClientMetrics exported = ConsumerMetrics.of(consumer);
        exported.bindTo(meters);
        return exported::close;
    }

    public Producer<byte[], byte[]> producer() {
        Map<String, Object> all = new HashMap<>(
                Map.of("compression.type", "lz4", "batch.size", "262144", "max.request.size", "33554432"));
        // If a new topic refuses the first batch and takes the second, the first can never be sent.
        all.put("max.in.flight.requests.per.connection", "1");
        all.putAll(common());
        return create(() -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    public synchronized Admin admin() {
        if (admin == null) {
            admin = create(() -> Admin.create(Map.<String, Object>copyOf(common())));
        }
        return admin;
    }

    /** JMX and telemetry cost start-up time, and Weir serves the clients' metrics itself. */
    public Map<String, String> common() {
        Map<String, String> all = new HashMap<>(Map.of("metric.reporters", "", "enable.metrics.push", "false"));
        all.putAll(properties);
        return all;
    }

    /** A client whose network thread has died would look like an outage, for ever. */
    public static <T> T supervised(T client) {
        Supervisor.reclaim("kafka-");
        return client;
    }

    /** @throws WeirException if the properties make no client */
    public static <T> T create(Supplier<T> client) {
        try {
            return supervised(client.get());
        } catch (KafkaException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            // A parser of login settings quotes the text that it stumbles on.
            boolean login = Arrays.stream(cause.getStackTrace())
                    .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"));
            throw new WeirException(
                    "cannot make a Kafka client (" + (login ? "sasl.jaas.config is malformed" : cause.getMessage())
                            + "); correct the settings under kafka");
        }
    }

    public Set<String> topics() {
        return await(admin().listTopics().names());
    }

    /** Null if there is no such topic. */
    public @Nullable TopicDescription describe(String topic) {
        try {
            return await(admin().describeTopics(List.of(topic)).allTopicNames()).get(topic);
        } catch (UnknownTopicOrPartitionException e) {
            return null;
        }
    }

    /** Null if there is no such topic. */
    public @Nullable String topicId(String topic) {
        TopicDescription description = describe(topic);
        return description == null ? null : TopicIds.of(description);
    }

    /** @throws KafkaUnavailableException if the cluster gives none */
    public void requireAnswer() {
        await(admin().describeCluster().clusterId());
    }

    /** Every partition of those of the topics that exist, with its topic's id. */
    public Map<TopicPartition, String> partitions(Collection<String> topics) {
        Map<String, KafkaFuture<TopicDescription>> answers =
                admin().describeTopics(topics).topicNameValues();
        Map<TopicPartition, String> ids = new LinkedHashMap<>();
        for (String topic : topics) {
            try {
                TopicDescription description = await(requireNonNull(answers.get(topic)));
                String id = TopicIds.of(description);
                description.partitions().forEach(info -> ids.put(new TopicPartition(topic, info.partition()), id));
            } catch (UnknownTopicOrPartitionException e) {
                LoggerFactory.getLogger(KafkaAccess.class).trace("there is no topic {}", topic);
            }
        }
        return ids;
    }

    /** Every partition of those of the topics that exist. */
    public List<LogRange> ranges(Collection<String> topics) {
        Map<TopicPartition, String> ids = partitions(topics);
        if (ids.isEmpty()) {
            return List.of();
        }
        IsolationLevel level = "read_uncommitted".equals(properties.get("isolation.level"))
                ? IsolationLevel.READ_UNCOMMITTED
                : IsolationLevel.READ_COMMITTED;
        ToLongFunction<TopicPartition> starts = offsets(ids.keySet(), OffsetSpec.earliest(), level);
        ToLongFunction<TopicPartition> ends = offsets(ids.keySet(), OffsetSpec.latest(), level);
        ToLongFunction<TopicPartition> watermarks =
                offsets(ids.keySet(), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        List<LogRange> ranges = new ArrayList<>();
        ids.forEach((partition, id) -> ranges.add(new LogRange(
                partition,
                id,
                starts.applyAsLong(partition),
                ends.applyAsLong(partition),
                watermarks.applyAsLong(partition))));
        return ranges;
    }

    /** Of each partition's first record at this time or later, or -1. */
    public ToLongFunction<TopicPartition> offsetsAt(Collection<TopicPartition> partitions, Instant time) {
        return offsets(partitions, OffsetSpec.forTimestamp(time.toEpochMilli()), IsolationLevel.READ_COMMITTED);
    }

    private ToLongFunction<TopicPartition> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel level) {
        ListOffsetsResult result = admin().listOffsets(
                        partitions.stream().collect(toMap(partition -> partition, partition -> spec)),
                        new ListOffsetsOptions(level));
        return partition -> await(result.partitionResult(partition)).offset();
    }

    public Map<TopicPartition, OffsetAndMetadata> groupOffsets(String group) {
        return await(admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    }

    /** Does not wait for the answer. */
    public KafkaFuture<?> setGroupOffsets(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        KafkaFuture<?> answer =
                admin().alterConsumerGroupOffsets(group, offsets).all();
        unanswered.add(answer);
        return answer.whenComplete((none, failure) -> unanswered.remove(answer));
    }

    /** Gives the calls of {@link #setGroupOffsets} this long to arrive. */
    public void awaitGroupOffsets(Duration limit) {
        long end = System.nanoTime() + limit.toNanos();
        for (KafkaFuture<?> answer : unanswered) {
            try {
                answer.get(end - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException | TimeoutException e) {
                LoggerFactory.getLogger(KafkaAccess.class).debug("a group's offsets stay as they are", e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Up to this many records from the start of the topic, without tombstones. */
    public List<Payload> sample(String topic, int count) {
        List<LogRange> ranges = ranges(List.of(topic));
        List<Payload> sample = new ArrayList<>();
        long bytes = 0;
        try (Consumer<ByteBuffer, ByteBuffer> consumer = consumer(Map.of(), null)) {
            consumer.assign(ranges.stream().map(LogRange::partition).toList());
            ranges.forEach(range -> consumer.seek(range.partition(), range.start()));
            Instant deadline = Instant.now().plusSeconds(30);
            while (sample.size() < count
                    && bytes < RecordPayload.SAMPLE_BYTES
                    && Instant.now().isBefore(deadline)
                    && ranges.stream().anyMatch(range -> consumer.position(range.partition()) < range.end())) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(Duration.ofMillis(200))) {
                    if (record.value() != null && sample.size() < count) {
                        sample.add(new RecordPayload(record));
                        bytes += record.value().remaining();
                    }
                }
            }
        }
        return sample;
    }

    public <T> T await(KafkaFuture<T> future) {
        String cluster = "Kafka at " + properties.get("bootstrap.servers");
        try {
            return future.get(ANSWER_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException unknown) {
                throw unknown;
            }
            if (e.getCause() instanceof RetriableException) {
                throw new KafkaUnavailableException(
                        cluster + " gave no answer (" + e.getCause().getMessage() + ")", e);
            }
            throw new WeirException(
                    cluster + " refused: " + requireNonNullElse(e.getCause(), e).getMessage()
                            + "; check the settings under kafka, and this user's rights",
                    e);
        } catch (TimeoutException e) {
            throw new KafkaUnavailableException(
                    "cannot reach " + cluster
                            + "; check that it is running, and kafka's bootstrap.servers and security.protocol",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KafkaUnavailableException("interrupted while waiting for " + cluster, e);
        }
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
