package dev.weir.ingest;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Failures;
import dev.weir.base.Outage;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Supervisor;
import dev.weir.base.WeirException;
import dev.weir.formats.SchemaConflictException;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.Inflow;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SourceAssignment;
import dev.weir.ingest.intake.TableReport;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.shuffle.LaneAssignment;
import dev.weir.ingest.shuffle.Shuffle;
import dev.weir.table.SuspendedException;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitRefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lands one table's topics, as a member of its consumer group. It works in steps, and holds no thread between them.
 *
 * <pre>
 * STARTING --> READING <--> REWINDING
 *     ^          |
 *     '----------'  when the table is dropped
 *
 * any state --> ENDED   when stopped, caught up, or on a failure that waiting cannot cure
 * </pre>
 *
 * Whenever what is in memory may disagree with the ledger, all of it is dropped and read again. An outage changes no
 * state: the consumer pauses but goes on polling, and so keeps its place in the group.
 */
public final class TableWorker implements ConsumerRebalanceListener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableWorker.class);
    private static final Duration SUSPENDED_REST = Duration.ofSeconds(1);

    /** Finds the table, which may lie elsewhere after it has been dropped. */
    public interface Finder {
        Table find() throws IOException;
    }

    private enum State {
        /** Finds and defines the table, checks its offsets and joins the group. */
        STARTING,
        READING,
        /** Waits for the commits under way, after which the ledger says where to read. */
        REWINDING,
        ENDED
    }

    private final Finder finder;
    private final TableName name;
    private final TableFeed feed;
    private final WorkerSettings settings;
    private final IngestMetrics metrics;
    private final Outage outage;
    private final ServiceLoop loop;

    private Positions positions;
    private Intake intake;
    /** What the topics held at the start. */
    private List<LogRange> goal = List.of();

    private volatile @Nullable Inflow assignment;
    private State state = State.STARTING;

    public TableWorker(Finder finder, TableFeed feed, WorkerSettings settings) throws IOException {
        this.finder = finder;
        this.feed = feed;
        this.settings = settings;
        this.name = feed.table().name();
        this.positions = new Positions(finder.find(), feed, settings.kafka());
        this.metrics = new IngestMetrics(positions.table(), feed.maxAge(), settings.meters());
        this.intake = new Intake(positions, settings, metrics, ready -> {});
        this.outage = new Outage(name, Intake.LONGEST_PAUSE);
        this.loop = new ServiceLoop("ingest of " + name, Intake.LONGEST_PAUSE).hungAfter(Intake.HUNG_AFTER);
    }

    /** Takes steps until it ends or is stopped. */
    void run() {
        try (this) {
            loop.run(this::step);
            finish();
        }
    }

    void stop() {
        loop.stop();
        wake();
    }

    public TableReport report() {
        return metrics.report();
    }

    public boolean hasEnded() {
        return state == State.ENDED;
    }

    /** Returns how long to rest before the next. */
    public Duration step() {
        try {
            try {
                switch (state) {
                    case STARTING -> start();
                    case READING -> read(requireNonNull(assignment));
                    case REWINDING -> awaitCommits(requireNonNull(assignment));
                    case ENDED -> {}
                }
            } catch (OffsetOutOfRangeException e) {
                intake.flush();
                rewind();
                positions.explain(e);
            } catch (SchemaConflictException e) {
                // The records before the conflict are good.
                intake.commitDecoded();
                throw e;
            }
        } catch (WakeupException e) {
            LOG.debug("{} has news", name);
        } catch (CommitRefusedException e) {
            LOG.info("{} reads again from the ledger's offsets: {}", name, e.getMessage());
            metrics.refusals.incrementAndGet();
            rewind();
        } catch (IOException | RuntimeException e) {
            if (Intake.isOutage(e) && waitsOut(e)) {
                return endure(e);
            }
            fail(e);
            return state == State.ENDED ? Duration.ZERO : SUSPENDED_REST;
        }
        return Duration.ZERO;
    }

    private void start() throws IOException {
        intake.close();
        Table table = finder.find();
        positions = new Positions(table, feed, settings.kafka());
        intake = new Intake(positions, settings, metrics, ready -> {});
        metrics.follow(table, intake);
        positions.requireTopics(settings.untilCaughtUp());
        // The id names the consumer group.
        table.id();
        intake.landing();
        goal = positions.prepare();
        if (goal.isEmpty() && feed.startFrom().equals(StartFrom.LATEST)) {
            // All that a topic will hold when it appears is later than now.
            positions =
                    new Positions(table, feed.with(StartFrom.EARLIEST, feed.maxDeadLetterShare()), settings.kafka());
        }
        outage.end();
        metrics.setFailure(null);
        if (isCaughtUp()) {
            end();
            return;
        }
        Inflow joined = feed.shuffles()
                ? new LaneAssignment(positions, settings, new Shuffle(positions, settings, metrics, goal))
                : SourceAssignment.join(positions, settings, goal);
        assignment = joined;
        state = State.READING;
        joined.subscribe(this);
    }

    private void read(Inflow assigned) throws IOException {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = intake.poll(assigned);
        if (state != State.READING) {
            return;
        }
        boolean atGoal = intake.advance(records, assigned, outage);
        Exception obstacle = intake.obstacle();
        if (obstacle != null && !waitsOut(obstacle)) {
            throw new WeirException(Failures.describe(obstacle), obstacle);
        }
        if (assigned.hasFailed() || (atGoal && intake.commitLast() && isCaughtUp())) {
            finish();
        }
    }

    private boolean isCaughtUp() throws IOException {
        return settings.untilCaughtUp() && positions.hasLanded(goal);
    }

    private void rewind() {
        intake.drop();
        if (state == State.READING) {
            requireNonNull(assignment).forgetPositions();
            state = State.REWINDING;
        }
    }

    private void awaitCommits(Inflow assigned) {
        assigned.read(false);
        if (intake.reset()) {
            state = State.READING;
        } else {
            intake.poll(assigned);
        }
    }

    /** A job that cannot begin, or may not write, says so at once. */
    private boolean waitsOut(Exception cause) {
        return !settings.untilCaughtUp() || (state != State.STARTING && !Failures.isDenial(cause));
    }

    private Duration endure(Exception cause) {
        if (Failures.isIo(cause)) {
            rewind();
        }
        intake.pause(assignment, cause);
        return outage.failed(cause);
    }

    /** Commits what has been read, and ends. */
    public void finish() {
        try {
            if (assignment != null && state != State.ENDED) {
                intake.flush();
                assignment.finish();
            }
            end();
        } catch (IOException | RuntimeException e) {
            fail(e);
        }
    }

    private void fail(Exception cause) {
        boolean expected = Failures.isExpected(cause) || cause instanceof KafkaException;
        String reason = cause instanceof KafkaException ? cause.toString() : Failures.describe(cause);
        if (!expected) {
            Supervisor.health().watch(this, () -> name + " stopped: " + reason);
        }
        if (!reason.equals(report().failure())) {
            LOG.error("{} stopped: {}", name, reason, expected ? null : cause);
        }
        metrics.setFailure(reason);
        if (cause instanceof SuspendedException && !settings.untilCaughtUp()) {
            // A RENAME or weir resume ends that, with no restart.
            state = State.STARTING;
            leave();
        } else {
            end();
        }
    }

    private void end() {
        state = State.ENDED;
        loop.stop();
    }

    /** Drops what is not committed, and leaves the group. */
    @Override
    public void close() {
        end();
        leave();
    }

    private void leave() {
        intake.close();
        if (assignment != null) {
            assignment.close();
            assignment = null;
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        requireNonNull(assignment).hold(partitions);
        if (!partitions.isEmpty()) {
            wake();
        }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        if (partitions.isEmpty()) {
            return;
        }
        try {
            if (state == State.READING) {
                intake.flush();
                requireNonNull(assignment).report(true);
            }
        } catch (IOException | UncheckedIOException | WeirException e) {
            // Whatever it was comes up again for the partitions' next owner.
            LOG.warn("{} hands over its Kafka partitions without a commit: {}", name, Failures.describe(e));
        }
        onPartitionsLost(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        requireNonNull(assignment).release(partitions);
        rewind();
        wake();
    }

    /** Ends the poll, so that news need not wait for its time-out. */
    private void wake() {
        Inflow polling = assignment;
        if (polling != null) {
            polling.wake();
        }
    }
}
