package dev.weir.ingest.shuffle;

import static java.util.stream.Collectors.toMap;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.intake.Inflow;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/**
 * Lanes of the table's shuffle topic. Each is read from the group's offset, which moves past a record once the ledger
 * has it. An offset that is too low only repeats records that are then dropped; one too high leaves them to the sweep.
 */
public final class LaneInflow implements Inflow, ConsumerRebalanceListener {
    private static final long MAX_MARK_MILLIS = 1000;
    /** Nothing but a record ends a poll, so other news waits this long. */
    private static final long MAX_POLL_MILLIS = 100;

    /** Everything before these lane offsets is in the ledger once these sources, and earlier marks', are. */
    private record Mark(Map<TopicPartition, OffsetAndMetadata> lanes, List<Source> sources) {}

    private final Shuffle shuffle;
    private final Table table;
    private final KafkaAccess kafka;
    private final long markMillis;
    private final Map<TopicPartition, Long> next = new HashMap<>();
    private final Deque<Mark> marks = new ArrayDeque<>();
    private final Map<TopicPartition, OffsetAndMetadata> unreported = new HashMap<>();
    private final Intake intake;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Runnable stopExport;
    private final Set<TopicPartition> owned = new HashSet<>();
    private ConsumerRecords<ByteBuffer, ByteBuffer> polled = ConsumerRecords.empty();
    private Duration wait = Duration.ZERO;
    private boolean joined;
    private Arrivals arrivals;
    private boolean moved;
    private long markedMillis;

    /** Starts the shuffle, and joins its writers with a consumer of its own. */
    public LaneInflow(Positions positions, WorkerSettings settings, Shuffle shuffle, Intake intake) {
        this.intake = intake;
        this.consumer = shuffle.clients.consumer(shuffle.consumerDefaults, shuffle.writers);
        this.stopExport = settings.untilCaughtUp() ? () -> {} : shuffle.clients.export(consumer, settings.meters());
        this.shuffle = shuffle;
        this.table = positions.table();
        this.kafka = positions.kafka();
        this.markMillis = Math.min(MAX_MARK_MILLIS, positions.feed().maxAge().toMillis() / 10);
        this.arrivals = new Arrivals(table);
        shuffle.start();
        consumer.subscribe(List.of(shuffle.topic.name()), this);
    }

    @Override
    public void poll() {
        polled = consumer.poll(wait);
    }

    @Override
    public Duration rest(Duration wanted) {
        wait = Duration.ofMillis(Math.min(MAX_POLL_MILLIS, wanted.toMillis()));
        return Duration.ZERO;
    }

    /** Keeps new lanes from being read before {@link #seek}. */
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> lanes) {
        lanes.forEach(lane -> consumer.seek(lane, 0));
        consumer.pause(lanes);
        owned.addAll(lanes);
        joined = true;
        shuffle.lead(leads());
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> lanes) {
        try {
            if (intake.isReading()) {
                intake.flush();
                report(true);
            }
        } catch (IOException | UncheckedIOException | WeirException e) {
            // Whatever it was comes up again for the lanes' next owner.
            LoggerFactory.getLogger(LaneInflow.class)
                    .warn("{} hands over its lanes without a commit: {}", table, Failures.describe(e));
        }
        onPartitionsLost(lanes);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> lanes) {
        owned.removeAll(lanes);
        unreported.clear();
        shuffle.lead(leads());
        intake.rewind();
    }

    @Override
    public boolean hasJoined() {
        return joined;
    }

    @Override
    public boolean lacksPositions() {
        return !next.keySet().containsAll(owned);
    }

    @Override
    public void read(boolean any) {
        Map<Boolean, List<TopicPartition>> split = owned.stream()
                .collect(Collectors.partitioningBy(lane -> any && next.containsKey(lane) && isShortOfGoal(lane)));
        consumer.resume(split.get(true));
        consumer.pause(split.get(false));
    }

    private boolean leads() {
        return owned.stream().anyMatch(lane -> lane.partition() == 0);
    }

    @Override
    public void forgetPositions() {
        next.clear();
        marks.clear();
        arrivals = new Arrivals(table);
    }

    @Override
    public void seek(Landing landing) throws IOException {
        Map<TopicPartition, OffsetAndMetadata> committed = kafka.groupOffsets(shuffle.writers);
        List<LogRange> lanes = shuffle.topic.lanes();
        // Read after the offsets, it has all that they stand for.
        table.publish(table.head());
        for (LogRange lane : lanes) {
            if (owned.contains(lane.partition()) && !next.containsKey(lane.partition())) {
                long offset = Shuffle.resumeAt(lane, committed);
                consumer.seek(lane.partition(), offset);
                next.put(lane.partition(), offset);
            }
        }
    }

    @Override
    public boolean offer(Landing landing) throws IOException {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = polled;
        polled = ConsumerRecords.empty();
        arrivals.admit(records).forEach(landing::offer);
        records.nextOffsets().forEach((lane, offset) -> moved |= next.replace(lane, offset.offset()) != null);
        return !records.isEmpty();
    }

    private boolean isShortOfGoal(TopicPartition lane) {
        Map<TopicPartition, Long> goal = shuffle.goal();
        return goal == null || next.getOrDefault(lane, 0L) < goal.getOrDefault(lane, 0L);
    }

    @Override
    public boolean isAtGoal() {
        return shuffle.goal() != null && owned.stream().noneMatch(this::isShortOfGoal);
    }

    @Override
    public boolean answersFor(LogRange range) {
        return leads();
    }

    @Override
    public void measureLag(IngestMetrics metrics) {
        long unread = shuffle.unforwarded()
                + next.keySet().stream()
                        .mapToLong(lane -> consumer.currentLag(lane).orElse(0))
                        .sum();
        long newest = arrivals.newestTimestampMillis();
        metrics.unreadRecords.set(unread);
        metrics.readUpToMillis.set(unread > 0 && newest > 0 ? newest : Long.MAX_VALUE);
    }

    @Override
    public void report(boolean flushed) {
        long now = table.nowMillis();
        if (moved && (flushed || now - markedMillis >= markMillis)) {
            moved = false;
            markedMillis = now;
            marks.add(new Mark(
                    next.entrySet().stream()
                            .collect(toMap(Map.Entry::getKey, lane -> new OffsetAndMetadata(lane.getValue()))),
                    arrivals.seal()));
        }
        arrivals.eventTimes().forEach(shuffle.watermarks::seen);
        Head head = table.lastSeen();
        while (!marks.isEmpty()
                && marks.element().sources.stream()
                        .allMatch(source -> source.offsets()
                                .minus(head.offsets(source.topicId(), source.partition()))
                                .isEmpty())) {
            unreported.putAll(marks.remove().lanes);
        }
        if (!unreported.isEmpty()) {
            consumer.commitAsync(Map.copyOf(unreported), (offsets, failure) -> moved |= failure != null);
            unreported.clear();
        }
    }

    @Override
    public boolean hasFailed() {
        return shuffle.hasFailed();
    }

    @Override
    public void finish() throws IOException {
        report(true);
        shuffle.finish();
    }

    @Override
    public void close() {
        stopExport.run();
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
        shuffle.close();
    }
}
