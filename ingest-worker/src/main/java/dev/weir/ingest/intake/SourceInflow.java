package dev.weir.ingest.intake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.fetch.Fetcher;
import dev.weir.ingest.fetch.Inbox;
import dev.weir.ingest.group.Seat;
import dev.weir.ingest.group.Share;
import dev.weir.ingest.kafka.GroupOffsets;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.kafka.TopicWatch;
import dev.weir.ingest.landing.Cursor;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Partitions of the table's own topics, each read through the shared consumers from the first offset that the ledger lacks. */
public final class SourceInflow implements Inflow {
    private final Positions positions;
    private final Intake intake;
    private final TopicWatch watch;
    private final TopicWatch.Interest interest;
    private final Fetcher fetcher;
    private final Inbox inbox;
    private final @Nullable Map<TopicPartition, Long> goal;
    private final Map<TopicPartition, Cursor> cursors = new LinkedHashMap<>();
    /** With a position or not. */
    private final Set<TopicPartition> owned = new HashSet<>();

    private @Nullable Seat seat;
    private @Nullable GroupOffsets lagTools;
    private @Nullable Share share;
    /** The topics' partitions and ids at the last seek. */
    private Map<TopicPartition, String> known = Map.of();

    private Map<String, Map<TopicPartition, String>> seen;
    private boolean stale = true;
    /** Spares the first seek its questions to Kafka, unless the ledger has moved on. */
    private List<LogRange> prepared = List.of();

    private long preparedVersion;

    private SourceInflow(
            Positions positions, SharedClients clients, Intake intake, @Nullable Map<TopicPartition, Long> goal) {
        this.positions = positions;
        this.intake = intake;
        this.goal = goal;
        this.fetcher = clients.fetcher();
        this.inbox = new Inbox(fetcher, intake.wake);
        this.watch = clients.watch();
        this.interest = new TopicWatch.Interest(
                positions.feed().topics(), positions.feed().subscription(), intake.wake);
        this.seen = watch.seen();
        watch.add(interest);
    }

    /**
     * Reads this worker's share. Workers share a table only if they name the same topics for it.
     *
     * @param goal what the topics hold, just {@linkplain Positions#prepare prepared}; a job catches up with it
     */
    public static Inflow join(
            Positions positions, SharedClients clients, Intake intake, Seat seat, List<LogRange> goal) {
        WorkerSettings settings = clients.settings();
        TableFeed feed = positions.feed();
        SourceInflow inflow = new SourceInflow(
                positions,
                clients,
                intake,
                settings.untilCaughtUp() ? goal.stream().collect(toMap(LogRange::partition, LogRange::end)) : null);
        inflow.seat = seat;
        inflow.prepared = goal;
        inflow.known = ids(goal);
        inflow.preparedVersion = positions.table().lastSeen().version();
        inflow.lagTools = new GroupOffsets(
                settings.kafka(),
                ConsumerDefaults.group(settings.kafka().properties(), positions.table(), settings.tables()));
        seat.take(positions.table().lastSeen().table() + new TreeSet<>(feed.topics()) + feed.topicPattern());
        return inflow;
    }

    /** Reads these partitions up to these offsets, whatever other workers do. */
    public static Inflow alone(
            Positions positions, SharedClients clients, Intake intake, Map<TopicPartition, Long> ends) {
        SourceInflow inflow = new SourceInflow(positions, clients, intake, ends);
        inflow.share = Share.WHOLE;
        return inflow;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // each look gives a new map
    public void poll() throws IOException {
        inbox.beginTurn();
        Share given = seat == null ? null : seat.share();
        if (given != null && !given.equals(share)) {
            if (!owned.stream().allMatch(given::owns)) {
                intake.seal();
                intake.rewind();
                owned.removeIf(partition -> !given.owns(partition));
            }
            share = given;
            stale = true;
        }
        if (given != null && !given.clear() && intake.isReading()) {
            requireNonNull(seat).settle(given);
        }
        if (watch.seen() != seen) {
            seen = watch.seen();
            if (!interest.in(seen).equals(known)) {
                stale = true;
                prepared = List.of();
            }
        }
    }

    @Override
    public boolean lacksPositions() {
        return stale && share != null;
    }

    /** It also tells the ledger of topics that have come or gone. */
    @Override
    public void seek(Landing landing) throws IOException {
        Share mine = requireNonNull(share);
        List<LogRange> ranges = prepared;
        prepared = List.of();
        if (ranges.isEmpty() || positions.table().head().version() != preparedVersion) {
            ranges = positions.prepare();
        }
        Head head = positions.table().lastSeen();
        known = ids(ranges);
        for (Cursor cursor : List.copyOf(cursors.values())) {
            if (!known.containsKey(cursor.range.partition())) {
                cursor.setAtEnd(true);
                cursors.remove(cursor.range.partition());
                inbox.close(cursor.range.partition());
            }
        }
        stale = false;
        for (LogRange range : ranges) {
            TopicPartition partition = range.partition();
            if (mine.clear() && mine.owns(partition)) {
                owned.add(partition);
            }
            Source source = range.in(head);
            stale |= source == null;
            if (source != null && owned.contains(partition) && !cursors.containsKey(partition)) {
                Cursor cursor = new Cursor(
                        range,
                        source.offsets(),
                        source.idle(),
                        positions.table().nowMillis());
                cursors.put(partition, cursor);
                landing.track(cursor);
                inbox.open(range, Positions.resumeAt(source), goalOf(partition));
            }
        }
    }

    private static Map<TopicPartition, String> ids(List<LogRange> ranges) {
        return ranges.stream().collect(toMap(LogRange::partition, LogRange::topicId));
    }

    @Override
    public void forgetPositions() {
        inbox.clear();
        cursors.clear();
        stale = true;
    }

    @Override
    public boolean offer(Landing landing) {
        List<Inbox.Arrival> arrivals = inbox.take();
        for (Inbox.Arrival arrival : arrivals) {
            Cursor cursor = requireNonNull(cursors.get(arrival.partition()));
            cursor.noteLeaderEpoch(arrival.leaderEpoch());
            landing.offer(arrival.records().fetched(cursor, arrival.next()));
        }
        return !arrivals.isEmpty();
    }

    @Override
    public void read(boolean any) {
        inbox.read(any);
    }

    @Override
    public boolean hasRoomToWait() {
        return !fetcher.isCrowded();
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
    public boolean hasJoined() {
        return share != null && share.clear();
    }

    @Override
    public boolean answersFor(LogRange range) {
        return share != null && share.owns(range.partition());
    }

    @Override
    public void measureLag(IngestMetrics metrics) {
        if (seat == null) {
            // The table's lag is its group's to tell.
            return;
        }
        long unread = 0;
        long readUpTo = Long.MAX_VALUE;
        for (Cursor cursor : cursors.values()) {
            long lag = inbox.unread(cursor.range.partition());
            cursor.setAtEnd(lag == 0);
            unread += lag;
            if (lag > 0 && cursor.kafkaTimestampMillis() > 0) {
                readUpTo = Math.min(readUpTo, cursor.kafkaTimestampMillis());
            }
        }
        metrics.unreadRecords.set(unread);
        metrics.readUpToMillis.set(readUpTo);
    }

    @Override
    public void report(boolean flushed) {
        if (lagTools != null) {
            lagTools.report(
                    cursors.values().stream().map(cursor -> cursor.range).toList(), positions.table(), flushed);
        }
    }

    @Override
    public void close() {
        inbox.clear();
        watch.remove(interest);
    }
}
