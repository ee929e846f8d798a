package dev.weir.ingest.shuffle;

import static java.util.stream.Collectors.toMap;

import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.intake.Inflow;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Lanes of the table's shuffle topic. Each is read from the group's offset, which moves past a record once the ledger
 * has it. An offset that is too low only repeats records that are then dropped; one too high leaves them to the sweep.
 */
public final class LaneAssignment extends Inflow {
    private static final long MAX_MARK_MILLIS = 1000;

    /** Everything before these lane offsets is in the ledger once these sources, and earlier marks', are. */
    private record Mark(Map<TopicPartition, OffsetAndMetadata> lanes, List<Source> sources) {}

    private final Shuffle shuffle;
    private final Table table;
    private final KafkaAccess kafka;
    private final long markMillis;
    private final Map<TopicPartition, Long> next = new HashMap<>();
    private final Deque<Mark> marks = new ArrayDeque<>();
    private final Map<TopicPartition, OffsetAndMetadata> unreported = new HashMap<>();
    private Arrivals arrivals;
    private boolean moved;
    private long markedMillis;

    public LaneAssignment(Positions positions, WorkerSettings settings, Shuffle shuffle) {
        super(
                shuffle.clients,
                shuffle.consumerDefaults,
                shuffle.writers,
                settings.untilCaughtUp() ? null : settings.meters());
        this.shuffle = shuffle;
        this.table = positions.table();
        this.kafka = positions.kafka();
        this.markMillis = Math.min(MAX_MARK_MILLIS, positions.feed().maxAge().toMillis() / 10);
        this.arrivals = new Arrivals(table);
    }

    @Override
    protected Set<TopicPartition> positioned() {
        return next.keySet();
    }

    @Override
    public void subscribe(ConsumerRebalanceListener listener) {
        shuffle.start();
        consumer.subscribe(List.of(shuffle.topic.name()), listener);
    }

    @Override
    public void hold(Collection<TopicPartition> partitions) {
        super.hold(partitions);
        shuffle.lead(leads());
    }

    @Override
    public void release(Collection<TopicPartition> partitions) {
        super.release(partitions);
        marks.clear();
        unreported.clear();
        shuffle.lead(leads());
    }

    private boolean leads() {
        return owned.stream().anyMatch(lane -> lane.partition() == 0);
    }

    @Override
    public void forgetPositions() {
        super.forgetPositions();
        marks.clear();
        arrivals = new Arrivals(table);
    }

    @Override
    protected void seek(Landing landing) throws IOException {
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
    protected void offer(ConsumerRecords<ByteBuffer, ByteBuffer> records, Landing landing) throws IOException {
        arrivals.admit(records).forEach(landing::offer);
        records.nextOffsets().forEach((lane, offset) -> moved |= next.replace(lane, offset.offset()) != null);
    }

    @Override
    protected boolean isShortOfGoal(TopicPartition lane) {
        Map<TopicPartition, Long> goal = shuffle.goal();
        return goal == null || next.getOrDefault(lane, 0L) < goal.getOrDefault(lane, 0L);
    }

    @Override
    public boolean isAtGoal() {
        return shuffle.goal() != null && owned.stream().noneMatch(this::isShortOfGoal);
    }

    @Override
    protected boolean answersFor(LogRange range) {
        return leads();
    }

    @Override
    protected void measureLag(IngestMetrics metrics) {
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
        super.finish();
        shuffle.finish();
    }

    @Override
    public void close() {
        super.close();
        shuffle.close();
    }
}
