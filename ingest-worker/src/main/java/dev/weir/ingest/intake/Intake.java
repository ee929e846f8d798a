package dev.weir.ingest.intake;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Failures;
import dev.weir.formats.RegistryUnavailableException;
import dev.weir.formats.SchemaConflictException;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.KafkaUnavailableException;
import dev.weir.ingest.landing.Committable;
import dev.weir.ingest.landing.Landing;
import dev.weir.table.Table;
import dev.weir.table.ledger.CommitRefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a table holds in memory between a poll and its commit. One thread uses it at a time, and another commits. Whenever
 * what it holds may disagree with the ledger, all of it is dropped and read again.
 */
public final class Intake implements AutoCloseable {
    public static final Duration FLUSH_LIMIT = Duration.ofSeconds(90);
    public static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);
    private static final Logger LOG = LoggerFactory.getLogger(Intake.class);
    private static final long SAMPLE_REST_MILLIS = 20;
    /** Other workers may be landing the rest of a job's records. */
    private static final long JOB_REST_MILLIS = 250;

    private static final long MEASURE_MILLIS = 500;

    final Runnable wake;

    private final Positions positions;
    private final Table table;
    private final TableFeed feed;
    private final WorkerSettings settings;
    private final IngestMetrics metrics;
    private final Consumer<Committable> onReady;
    private final Committer committer;
    private @Nullable Inflow inflow;
    private @Nullable Landing landing;
    /** Whether it waits for the commits under way, after which the ledger says where to read. */
    private boolean rewinding;
    /** Whether the last step has left work for the next. */
    private boolean busy;

    private boolean sound;

    private long measuredMillis;
    private long checkedMillis;
    private volatile long bufferedRows;
    private volatile long oldestBufferedMillis = Long.MAX_VALUE;

    /** @param wake told when a commit or the inflow has news */
    public Intake(
            Positions positions,
            WorkerSettings settings,
            IngestMetrics metrics,
            Runnable wake,
            Consumer<Committable> onReady) {
        this.wake = wake;
        this.positions = positions;
        this.table = positions.table();
        this.feed = positions.feed();
        this.settings = settings;
        this.metrics = metrics;
        this.committer = new Committer(table, settings, metrics, wake);
        this.onReady = onReady.andThen(committer::submit);
    }

    /** Whether waiting may cure it. After one of I/O, the intake must be rewound. */
    public static boolean isOutage(Exception failure) {
        return Failures.isIo(failure)
                || failure instanceof KafkaUnavailableException
                || failure instanceof RegistryUnavailableException
                || failure instanceof RetriableException;
    }

    public Landing landing() throws IOException {
        if (landing == null) {
            landing = new Landing(table, feed, settings.budget(), settings.widener(), onReady, metrics::deadLetter);
        }
        return landing;
    }

    /** It closes the inflow with itself. */
    public void readFrom(Inflow from) {
        inflow = from;
    }

    public Inflow inflow() {
        return requireNonNull(inflow);
    }

    /** Decodes what has arrived, and reads on unless the commits are behind. Returns whether the goal is reached. */
    public boolean advance() throws IOException {
        busy = false;
        sound = false;
        try {
            inflow().poll();
            if (rewinding) {
                committer.retry();
                inflow().read(false);
                rewinding = !committer.reset();
                busy = !rewinding;
                return false;
            }
            return take(inflow());
        } catch (OffsetOutOfRangeException e) {
            flush();
            rewind();
            positions.explain(e);
            return false;
        } catch (RegistryUnavailableException e) {
            if (!inflow().hasRoomToWait()) {
                landing().flush(false);
                rewind();
            }
            throw e;
        } catch (SchemaConflictException e) {
            // The records before the conflict are good.
            commitDecoded();
            throw e;
        }
    }

    private boolean take(Inflow from) throws IOException {
        boolean arrived = landing != null && from.offer(landing);
        committer.retry();
        boolean committed = committer.isDone();
        Landing current = landing();
        if (from.lacksPositions()) {
            from.seek(current);
        }
        long now = table.nowMillis();
        if (!arrived && committed && now - checkedMillis >= 2 * settings.idleMillis()) {
            // With nothing to commit, no refusal would show that the table's offsets have gone back. During
            // a commit, the look would wait for it.
            checkedMillis = now;
            current.requireLayout(table.head());
        }
        boolean atGoal = from.isAtGoal();
        if (atGoal || !arrived || now - measuredMillis >= MEASURE_MILLIS) {
            measuredMillis = now;
            from.measureLag(metrics);
            from.report(false);
        }
        decode(!atGoal && (arrived || metrics.unreadRecords.get() > 0));
        boolean behind = obstacle() != null || committer.isBehind();
        metrics.paused.set(behind ? 1 : 0);
        from.read(!behind && !atGoal);
        sound = arrived || metrics.unreadRecords.get() == 0;
        busy = arrived && !current.hasWaitingRecords();
        if (obstacle() == null && from.hasJoined()) {
            metrics.flowing();
        }
        return atGoal;
    }

    /** Whether the last {@link #advance} decoded records, or had none to wait for. Only that shows an outage to be over. */
    public boolean isSound() {
        return sound;
    }

    /** How long the next {@link #advance} can wait, unless there is news. */
    public Duration rest() {
        if (obstacle() != null) {
            measureStall();
        }
        long millis = settings.untilCaughtUp() ? JOB_REST_MILLIS : idleRest();
        long dueIn = Math.min(oldestBufferedMillis - table.nowMillis(), millis)
                + feed.maxAge().toMillis();
        millis = Math.min(Math.min(millis, dueIn), committer.millisToRetry());
        if (landing != null && landing.hasWaitingRecords()) {
            millis = Math.min(millis, SAMPLE_REST_MILLIS);
        }
        return inflow().rest(Duration.ofMillis(busy ? 0 : Math.max(1, millis)));
    }

    /** It ends on a whole second, so that many idle tables wake their threads together. */
    private long idleRest() {
        return settings.idleMillis() - (table.nowMillis() + settings.idleMillis()) % 1000;
    }

    /** Reads nothing while an outage lasts. */
    public void pause(Exception cause) {
        if (Failures.isIo(cause)) {
            rewind();
        }
        if (inflow != null) {
            inflow.read(false);
        }
        metrics.paused.set(1);
        if (cause instanceof KafkaUnavailableException) {
            metrics.stalled(Double.NaN);
        } else {
            measureStall();
        }
    }

    /** A table that does not read knows no lag, so Kafka is asked. */
    private void measureStall() {
        if (metrics.isStallDue(settings.idleMillis())) {
            metrics.stalled(positions.lag(range -> inflow == null || inflow.answersFor(range)));
        }
    }

    /** @see Landing#land */
    private void decode(boolean mayWait) throws IOException {
        Landing current = landing();
        current.land(mayWait);
        bufferedRows = current.bufferedRows();
        oldestBufferedMillis = current.oldestMillis();
    }

    long unpublishedRows() {
        return bufferedRows + committer.rows();
    }

    long oldestUnpublishedMillis() {
        return Math.min(oldestBufferedMillis, committer.oldestMillis());
    }

    /** What a commit is waiting out, or null. */
    public @Nullable Exception obstacle() {
        return committer.obstacle;
    }

    /** Commits what a run that catches up has decoded at its end. Returns false if that is still under way. */
    public boolean commitLast() throws IOException {
        landing().flush(true);
        return committer.isDone();
    }

    /** Starts to commit what has been read. What cannot be committed stays in Kafka for whoever reads next. */
    public void seal() throws IOException {
        if (landing == null) {
            return;
        }
        try {
            decode(false);
        } catch (CommitRefusedException e) {
            drop();
            return;
        } catch (RegistryUnavailableException e) {
            LOG.debug("records wait for the registry", e);
        } catch (SchemaConflictException e) {
            commitDecoded();
            throw e;
        }
        landing().flush(false);
    }

    /** Commits what has been read, and waits for that. */
    public void flush() throws IOException {
        seal();
        commitDecoded();
    }

    private void commitDecoded() throws IOException {
        if (landing != null) {
            landing.flush(false);
        }
        awaitCommits(FLUSH_LIMIT, true);
    }

    /**
     * Returns whether the commits have ended within this time.
     *
     * @param last whether it is an error if they have not
     */
    public boolean awaitCommits(Duration limit, boolean last) throws IOException {
        try {
            committer.retry();
            boolean done = committer.await(limit);
            if (last && !done) {
                throw new IOException(
                        "could not commit within " + FLUSH_LIMIT.toSeconds() + " seconds; the records stay in Kafka");
            }
            return done;
        } catch (CommitRefusedException e) {
            LOG.info("{} leaves its last records in Kafka: {}", table, e.getMessage());
            return true;
        }
    }

    /** Forgets the records that are not yet on their way to a commit, and reads on from the ledger's offsets. */
    public void rewind() {
        drop();
        if (inflow != null) {
            inflow.forgetPositions();
            rewinding = true;
        }
    }

    /** False while it rewinds, and once it is closed. */
    public boolean isReading() {
        return inflow != null && !rewinding;
    }

    private void drop() {
        try (Landing unused = landing) {
            landing = null;
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("{}: dropped with its buffers", table, e);
        }
        bufferedRows = 0;
        oldestBufferedMillis = Long.MAX_VALUE;
    }

    @Override
    public void close() {
        try (Inflow unused = inflow;
                committer) {
            inflow = null;
            drop();
        }
    }
}
