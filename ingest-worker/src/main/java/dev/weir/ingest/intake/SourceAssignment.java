package dev.weir.ingest.intake;

import static java.util.stream.Collectors.toMap;

import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Cursor;
import dev.weir.ingest.landing.Fetched;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Partitions of the table's own topics, each read from the first offset that the ledger lacks. */
public final class SourceAssignment extends Inflow {
    private final Positions positions;
    private final @Nullable Map<TopicPartition, Long> goal;
    private final Map<TopicPartition, Cursor> cursors = new HashMap<>();
    private long reportedVersion;

    private SourceAssignment(
            Positions positions,
            Map<String, String> defaults,
            @Nullable String group,
            @Nullable MeterRegistry meters,
            @Nullable Map<TopicPartition, Long> goal) {
        super(positions.kafka(), defaults, group, meters);
        this.positions = positions;
        this.goal = goal;
    }

    /** @param goal what to catch up with, unless it is a service */
    public static Inflow join(Positions positions, WorkerSettings settings, List<LogRange> goal) {
        Map<String, String> user = settings.kafka().properties();
        return new SourceAssignment(
                positions,
                ConsumerDefaults.of(user, settings.budget(), settings.tables()),
                ConsumerDefaults.group(user, positions.table(), settings.tables()),
                settings.untilCaughtUp() ? null : settings.meters(),
                settings.untilCaughtUp() ? goal.stream().collect(toMap(LogRange::partition, LogRange::end)) : null);
    }

    /** Reads these partitions up to these offsets, in no group. */
    public static Inflow alone(Positions positions, Map<String, String> defaults, Map<TopicPartition, Long> ends) {
        Inflow assigned = new SourceAssignment(positions, defaults, null, null, ends);
        assigned.consumer.assign(ends.keySet());
        assigned.hold(ends.keySet());
        return assigned;
    }

    @Override
    protected Set<TopicPartition> positioned() {
        return cursors.keySet();
    }

    @Override
    public void subscribe(ConsumerRebalanceListener listener) {
        TableFeed feed = positions.feed();
        if (feed.topicPattern() == null) {
            consumer.subscribe(feed.topics(), listener);
        } else {
            consumer.subscribe(feed.subscription(), listener);
        }
    }

    @Override
    protected void seek(Landing landing) throws IOException {
        List<LogRange> ranges = positions.prepare();
        Head head = positions.table().lastSeen();
        for (LogRange range : ranges) {
            Source source = range.in(head);
            if (source != null && owned.contains(range.partition()) && !cursors.containsKey(range.partition())) {
                Cursor cursor = new Cursor(
                        range,
                        source.offsets(),
                        source.idle(),
                        positions.table().nowMillis());
                consumer.seek(range.partition(), Positions.resumeAt(source));
                cursors.put(range.partition(), cursor);
                landing.track(cursor);
            }
        }
    }

    @Override
    protected void offer(ConsumerRecords<ByteBuffer, ByteBuffer> records, Landing landing) {
        records.nextOffsets().forEach((partition, next) -> {
            Cursor cursor = cursors.get(partition);
            if (cursor != null) {
                next.leaderEpoch().ifPresent(cursor::noteLeaderEpoch);
                long end = Math.min(next.offset(), goalOf(partition));
                List<ConsumerRecord<ByteBuffer, ByteBuffer>> all = records.records(partition);
                landing.offer(new Fetched(
                        cursor,
                        end == next.offset()
                                ? all
                                : all.stream()
                                        .filter(record -> record.offset() < end)
                                        .toList(),
                        end));
            }
        });
    }

    @Override
    protected boolean isShortOfGoal(TopicPartition partition) {
        return goal == null || consumer.position(partition) < goalOf(partition);
    }

    @Override
    public boolean isAtGoal() {
        return goal != null
                && cursors.values().stream().allMatch(cursor -> cursor.next() >= goalOf(cursor.range.partition()));
    }

    private long goalOf(TopicPartition partition) {
        return goal == null ? Long.MAX_VALUE : goal.getOrDefault(partition, 0L);
    }

    @Override
    protected boolean answersFor(LogRange range) {
        return owned.contains(range.partition());
    }

    @Override
    protected void measureLag(IngestMetrics metrics) {
        long unread = 0;
        long readUpTo = Long.MAX_VALUE;
        for (Cursor cursor : cursors.values()) {
            long lag = consumer.currentLag(cursor.range.partition())
                    .orElse(Math.max(0, cursor.range.end() - cursor.next()));
            cursor.setAtEnd(lag == 0);
            unread += lag;
            if (lag > 0 && cursor.kafkaTimestampMillis() > 0) {
                readUpTo = Math.min(readUpTo, cursor.kafkaTimestampMillis());
            }
        }
        metrics.unreadRecords.set(unread);
        metrics.readUpToMillis.set(readUpTo);
    }

    /** Only lag tools read these offsets. */
    @Override
    public void report(boolean flushed) {
        Head head = positions.table().lastSeen();
        if (head.version() > reportedVersion && !cursors.isEmpty()) {
            reportedVersion = head.version();
            consumer.commitAsync(
                    cursors.values().stream()
                            .collect(toMap(
                                    cursor -> cursor.range.partition(),
                                    cursor -> new OffsetAndMetadata(
                                            cursor.range.landed(head).floor()))),
                    (offsets, failure) -> reportedVersion = failure == null ? reportedVersion : 0);
        }
    }
}
