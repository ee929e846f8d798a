package dev.weir.ingest.shuffle;

import static java.util.stream.Collectors.toMap;

import dev.weir.base.Outage;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.intake.ConsumerDefaults;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SharedClients;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.Table;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one worker's part of a table's shuffle, on a thread of its own: keeps the topic and the Streams application
 * going, watches for breaks in the offsets, and moves event time on. The worker that has the first lane leads: it also
 * sweeps, and speaks for the table's topics as a whole. Two leaders at once do no harm.
 *
 * <p>Writers commit the offsets that records have in the table's own topics, so the ledger alone makes them land once.
 */
public final class Shuffle {
    private static final Logger LOG = LoggerFactory.getLogger(Shuffle.class);
    private static final long MIN_ROUND_MILLIS = 300;
    private static final long MAX_ROUND_MILLIS = 10_000;
    private static final long STALL_MILLIS = 60_000;
    private static final int MAX_FAILURES_CATCHING_UP = 3;

    /**
     * What Streams had committed at one time, and where the lanes ended just after. Once the writers are past those ends,
     * a record below those offsets that the ledger lacks will never come.
     */
    private record Barrier(Map<String, Long> forwarded, Map<TopicPartition, Long> laneEnds) {}

    final ShuffleTopic topic;
    /** The writers' consumer group. */
    final String writers;

    /** The user's properties, as the shuffle's groups need them. */
    final KafkaAccess clients;

    final Map<String, String> consumerDefaults;
    final Watermarks watermarks;

    private final Positions positions;
    private final Table table;
    private final KafkaAccess kafka;
    private final IngestMetrics metrics;
    /** The table's consumer group, which is left to lag tools. */
    private final String group;

    private final @Nullable List<LogRange> target;
    /** The sources that had nothing to catch up with. */
    private final Set<String> silent;

    private final Sweep sweep;
    private final Outage outage;
    private final ServiceLoop loop;
    private final AtomicLong records;
    private final AtomicLong restarts;
    private final AtomicLong widestLanes;
    private Task task = Task.DONE;
    private @Nullable Forwarder forwarder;
    private String application = "";
    private int laneCount;
    private int failures;
    private Map<String, Long> lastForwarded = Map.of();
    private long movedMillis;
    private @Nullable Barrier barrier;
    private volatile List<LogRange> ranges = List.of();
    private volatile boolean leading;
    private volatile long unforwarded;
    private volatile @Nullable Map<TopicPartition, Long> goal;
    private volatile @Nullable RuntimeException failure;

    /** @param goal what to catch up with, unless it is a service */
    public Shuffle(Positions positions, SharedClients shared, IngestMetrics metrics, List<LogRange> goal) {
        WorkerSettings settings = shared.settings();
        this.positions = positions;
        this.table = positions.table();
        this.kafka = settings.kafka();
        this.metrics = metrics;
        this.clients = clients(kafka);
        this.group = ConsumerDefaults.group(clients.properties(), table, settings.tables());
        this.writers = group + ".writers";
        this.consumerDefaults = ConsumerDefaults.of(clients.properties(), settings.budget(), 2 * settings.tables());
        this.target = settings.untilCaughtUp() ? goal : null;
        this.silent = Stream.ofNullable(target)
                .flatMap(Collection::stream)
                .filter(range -> range.lag(table.lastSeen()) == 0)
                .map(LogRange::key)
                .collect(Collectors.toSet());
        this.topic = new ShuffleTopic(table, kafka);
        this.sweep = new Sweep(positions, shared, metrics);
        this.watermarks = new Watermarks(positions, group, settings.onCommit());
        this.outage = new Outage(table, Intake.LONGEST_PAUSE);
        this.loop = ClientLoop.newLoop("the shuffle of " + table);
        this.records = metrics.counter("weir.shuffle.records", "Records sent into the shuffle");
        this.restarts =
                metrics.counter("weir.shuffle.restarts", "Times that Kafka Streams failed and was started again");
        this.widestLanes = metrics.gauge("weir.shuffle.widest.lanes", "Lanes of the busiest table partition");
    }

    /** Neighbouring lanes go to different writers. */
    private static KafkaAccess clients(KafkaAccess kafka) {
        Map<String, String> properties = new HashMap<>(kafka.properties());
        properties.remove("group.remote.assignor");
        properties.put("group.protocol", "classic");
        properties.put("partition.assignment.strategy", RoundRobinAssignor.class.getName());
        return new KafkaAccess(properties);
    }

    /** An offset that the lane does not hold belongs to what has been deleted, or to an earlier topic of this name. */
    static long resumeAt(LogRange lane, Map<TopicPartition, OffsetAndMetadata> committed) {
        OffsetAndMetadata offset = committed.get(lane.partition());
        return offset == null || offset.offset() > lane.highWatermark()
                ? lane.start()
                : Math.max(lane.start(), offset.offset());
    }

    void start() {
        task = Task.start("shuffle-" + table, () -> {
            try {
                loop.run(this::attemptRound);
            } finally {
                stopForwarding();
            }
        });
    }

    void lead(boolean leads) {
        leading = leads;
    }

    /** Where writers that catch up stop and commit; null until all that they are to land is in the lanes. */
    @Nullable
    Map<TopicPartition, Long> goal() {
        return goal;
    }

    /** Records that have not entered the shuffle. Among services only the leader counts them, so that lags add up. */
    long unforwarded() {
        return leading || target != null ? unforwarded : 0;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Of the files written so far, or 0. */
    double bytesPerRow() {
        return metrics.bytesPerRow();
    }

    int kafkaPartitions() {
        return ranges.size();
    }

    /** @param widest the most lanes that one table partition has had lately */
    void forwarded(int widest) {
        records.incrementAndGet();
        widestLanes.lazySet(widest);
    }

    private Duration attemptRound() {
        try {
            round();
            outage.end();
        } catch (CommitRefusedException raced) {
            LOG.debug("{}: another worker was first", table, raced);
        } catch (IOException | RuntimeException e) {
            if (e instanceof RuntimeException fatal && !Intake.isOutage(e)) {
                failure = fatal;
                loop.stop();
            } else {
                return outage.failed(e).plusMillis(MIN_ROUND_MILLIS);
            }
        }
        long halfAge = target != null || forwarder == null
                ? 0
                : positions.feed().maxAge().toMillis() / 2;
        return Duration.ofMillis(Math.max(MIN_ROUND_MILLIS, Math.min(MAX_ROUND_MILLIS, halfAge)));
    }

    private void round() throws IOException {
        List<LogRange> lanes = topic.ensure(positions.feed().shuffleLanes());
        ranges = positions.prepare();
        if (lanes.size() < positions.feed().shuffleLanes()) {
            return;
        }
        keepForwarding(lanes);
        if (leading || target != null) {
            Map<String, Long> forwarded = forwarded();
            unforwarded = ranges.stream()
                    .mapToLong(range -> Math.max(0, range.end() - forwarded.getOrDefault(range.key(), 0L)))
                    .sum();
            warnIfStalled(forwarded);
            if (barrier == null
                    && (target == null
                            || target.stream()
                                    .allMatch(range -> forwarded.getOrDefault(range.key(), 0L) >= range.end()))) {
                barrier = new Barrier(
                        forwarded, topic.lanes().stream().collect(toMap(LogRange::partition, LogRange::highWatermark)));
                goal = target == null ? null : barrier.laneEnds;
            }
        }
        if (leading || target != null) {
            passBarrier();
        }
        watermarks.advance(ranges, leading);
    }

    /** Streams retries in silence where the brokers cannot run a transaction. */
    private void warnIfStalled(Map<String, Long> forwarded) {
        long now = table.nowMillis();
        if (unforwarded == 0 || !forwarded.equals(lastForwarded)) {
            lastForwarded = forwarded;
            movedMillis = now;
        } else if (now - movedMillis > STALL_MILLIS) {
            movedMillis = now;
            LOG.warn(
                    "{}: no record has entered the shuffle for a minute; check that the brokers can run transactions (transaction.state.log.replication.factor and min.isr), or see --log-level debug",
                    table);
        }
    }

    /** The application is named after the topic's id, so that a new topic starts it afresh from the ledger. */
    private void keepForwarding(List<LogRange> lanes) throws IOException {
        String wanted = group + ".shuffle." + lanes.get(0).topicId();
        Forwarder running = forwarder;
        Throwable cause = running == null ? null : running.failure();
        if (cause != null) {
            restarts.incrementAndGet();
            if (target != null && ++failures > MAX_FAILURES_CATCHING_UP) {
                throw new WeirException(
                        "the shuffle keeps failing: " + cause + "; run with --log-level debug to see Kafka's log",
                        cause);
            }
            LOG.warn("{} starts its shuffle again, and loses nothing: {}", table, cause.toString());
        }
        if (running == null || cause != null || !wanted.equals(application) || lanes.size() != laneCount) {
            stopForwarding();
            barrier = null;
            goal = null;
            application = wanted;
            laneCount = lanes.size();
            Map<String, String> properties = new HashMap<>(consumerDefaults);
            properties.putAll(clients.common());
            properties.put("group.id", application);
            forwarder = new Forwarder(positions, topic.name(), laneCount, properties, this);
        }
    }

    /** By source, the offset below which every record is in the ledger or has entered the shuffle. */
    private Map<String, Long> forwarded() {
        Map<TopicPartition, OffsetAndMetadata> committed = kafka.groupOffsets(application);
        Head head = table.lastSeen();
        return ranges.stream().collect(toMap(LogRange::key, range -> {
            OffsetAndMetadata offset = committed.get(range.partition());
            return Math.max(range.landed(head).floor(), offset == null ? 0 : offset.offset());
        }));
    }

    /** A worker that catches up moves its goal on, leader or not, since the leader may wait for it to read further. */
    private void passBarrier() throws IOException {
        Barrier waiting = barrier;
        Map<TopicPartition, OffsetAndMetadata> committed = kafka.groupOffsets(writers);
        List<LogRange> lanes = topic.lanes();
        topic.purge(lanes.stream()
                .filter(lane -> leading && resumeAt(lane, committed) > lane.start())
                .collect(toMap(LogRange::partition, lane -> resumeAt(lane, committed))));
        if (waiting != null
                && lanes.stream()
                        .allMatch(lane -> resumeAt(lane, committed)
                                >= Math.min(
                                        lane.highWatermark(), waiting.laneEnds.getOrDefault(lane.partition(), 0L)))) {
            if (leading) {
                sweep.run(ranges, waiting.forwarded, loop::goesOn);
            }
            barrier = null;
        }
    }

    private void stopForwarding() {
        if (forwarder != null) {
            forwarder.close();
            forwarder = null;
        }
    }

    /** After the worker's last commit, records the event times that it proves. Throws what made it fail. */
    void finish() {
        close();
        if (failure != null) {
            throw failure;
        }
        try {
            watermarks.finish(ranges, silent);
        } catch (IOException | CommitRefusedException e) {
            LOG.debug("{}: its event time waits for the next records", table, e);
        }
    }

    /** Stops forwarding and sweeping. */
    void close() {
        loop.stop();
        try {
            task.await(Intake.FLUSH_LIMIT);
        } catch (IOException e) {
            LOG.debug("{}: its shuffle is left to stop by itself", table, e);
        }
    }
}
