package dev.weir.ingest.fetch;

import static java.util.Objects.requireNonNull;

import dev.weir.base.ServiceLoop;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.ingest.kafka.KafkaAccess;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer, in no group, that reads where its {@link Fetcher} says. It is made when it is first needed. */
public final class Poller implements ClientLoop {
    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
    private static final Duration POLL = Duration.ofSeconds(5);
    private static final Duration WAIT_FOR_ROOM = Duration.ofMillis(50);

    private final Fetcher fetcher;
    private final int rank;
    private final KafkaAccess kafka;
    private final Map<String, String> defaults;
    private final @Nullable MeterRegistry meters;
    private final ServiceLoop loop = ClientLoop.newLoop("the consumer");
    /** The offset from which the next poll gives all that there is. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    private final PollSize pollSize = new PollSize();

    private boolean largePolls;
    private Set<TopicPartition> assigned = Set.of();
    private Runnable stopExport = () -> {};
    private volatile @Nullable Consumer<ByteBuffer, ByteBuffer> consumer;
    private volatile boolean idle = true;
    private volatile boolean waiting;

    Poller(Fetcher fetcher, int rank, KafkaAccess kafka, Map<String, String> defaults, @Nullable MeterRegistry meters) {
        this.fetcher = fetcher;
        this.rank = rank;
        this.kafka = kafka;
        this.defaults = defaults;
        this.meters = meters;
    }

    @Override
    public String name() {
        return "poll-" + rank;
    }

    @Override
    public ServiceLoop loop() {
        return loop;
    }

    @Override
    public Duration step() {
        Map<TopicPartition, OffsetAndMetadata> plan;
        synchronized (fetcher) {
            plan = fetcher.plan(rank);
            waiting = plan == null;
            idle = plan != null && plan.isEmpty();
        }
        if (plan == null) {
            return WAIT_FOR_ROOM;
        }
        try {
            follow(plan);
            if (plan.isEmpty()) {
                return POLL;
            }
            if (pollSize.isLarge(assigned) != largePolls) {
                // A consumer's settings cannot change, so another takes over.
                largePolls = !largePolls;
                close();
                follow(plan);
            }
            poll(consumer());
        } catch (WakeupException e) {
            LOG.trace("the plan has changed");
        } catch (RetriableException e) {
            LOG.debug("the consumer tries again", e);
            positions.clear();
            return WAIT_FOR_ROOM;
        } catch (RuntimeException e) {
            // Records may have gone with the exception.
            positions.clear();
            blame(plan, e);
        }
        return Duration.ZERO;
    }

    private void follow(Map<TopicPartition, OffsetAndMetadata> plan) {
        if (!assigned.equals(plan.keySet())) {
            consumer().assign(plan.keySet());
            if (!plan.keySet().containsAll(assigned)) {
                // What this one lets go may be another's now.
                fetcher.replan();
            }
            assigned = plan.keySet();
            positions.keySet().retainAll(assigned);
        }
        plan.forEach((partition, wanted) -> {
            if (!Objects.equals(positions.put(partition, wanted.offset()), wanted.offset())) {
                consumer().seek(partition, wanted);
            }
        });
    }

    private void poll(Consumer<ByteBuffer, ByteBuffer> from) {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = from.poll(POLL);
        pollSize.observe(records);
        records.nextOffsets()
                .forEach((partition, to) -> fetcher.deliver(
                        partition,
                        requireNonNull(positions.put(partition, to.offset())),
                        records.records(partition),
                        to,
                        from.currentLag(partition).orElse(0)));
    }

    private void blame(Map<TopicPartition, OffsetAndMetadata> plan, RuntimeException cause) {
        Predicate<TopicPartition> hit;
        if (cause instanceof OffsetOutOfRangeException outOfRange) {
            hit = outOfRange.partitions()::contains;
        } else if (cause instanceof TopicAuthorizationException denied) {
            hit = partition -> denied.unauthorizedTopics().contains(partition.topic());
        } else {
            // The others name their partition only in their message, as for a corrupt record. Some concern all.
            List<String> words = List.of(String.valueOf(cause.getMessage()).split("[.,]?(\\s|$)"));
            Predicate<TopicPartition> named = partition -> words.contains(partition.toString());
            hit = plan.keySet().stream().anyMatch(named) ? named : partition -> true;
        }
        plan.forEach((partition, at) -> {
            if (hit.test(partition)) {
                fetcher.fail(partition, at.offset(), cause);
            }
        });
    }

    private Consumer<ByteBuffer, ByteBuffer> consumer() {
        Consumer<ByteBuffer, ByteBuffer> made = consumer;
        if (made == null) {
            Map<String, String> settings = new HashMap<>(defaults);
            if (largePolls) {
                settings.put("max.poll.records", Integer.toString(PollSize.LARGE));
            }
            made = kafka.consumer(settings, null);
            stopExport = meters == null ? stopExport : kafka.export(made, meters);
            consumer = made;
            // A change of plan may have found no consumer to wake.
            made.wakeup();
        }
        return made;
    }

    @Override
    public void wake() {
        Consumer<ByteBuffer, ByteBuffer> polling = consumer;
        if (!idle && !waiting && polling != null) {
            polling.wakeup();
        }
        if (!idle || rank == 0) {
            loop.wake();
        }
    }

    void wakeIfIdle() {
        if (idle) {
            loop.wake();
        }
    }

    void wakeIfWaiting() {
        if (waiting) {
            loop.wake();
        }
    }

    @Override
    public void close() {
        stopExport.run();
        stopExport = () -> {};
        Consumer<ByteBuffer, ByteBuffer> closing = consumer;
        consumer = null;
        assigned = Set.of();
        positions.clear();
        if (closing != null) {
            closing.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
