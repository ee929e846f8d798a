package dev.weir.ingest.intake;

import dev.weir.base.Failures;
import dev.weir.base.Outage;
import dev.weir.base.Task;
import dev.weir.base.WeirException;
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
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a table holds in memory between a poll and its commit. While its caller polls, a second thread decodes the poll
 * before and a third commits. The first two never use the landing at once: each use here follows {@link #awaitDecoder}.
 */
public final class Intake implements AutoCloseable {
    public static final Duration FLUSH_LIMIT = Duration.ofSeconds(90);
    public static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);
    public static final Duration HUNG_AFTER = Duration.ofMinutes(15);
    private static final Logger LOG = LoggerFactory.getLogger(Intake.class);
    private static final long BUSY_POLL_MILLIS = 20;
    private static final long MEASURE_MILLIS = 500;

    private final Positions positions;
    private final Table table;
    private final TableFeed feed;
    private final WorkerSettings settings;
    private final IngestMetrics metrics;
    private final Consumer<Committable> onReady;
    private final Committer committer;
    private @Nullable Landing landing;
    private Task decoding = Task.DONE;
    private long measuredMillis;
    private long checkedMillis;
    private volatile long bufferedRows;
    private volatile long oldestBufferedMillis = Long.MAX_VALUE;

    public Intake(Positions positions, WorkerSettings settings, IngestMetrics metrics, Consumer<Committable> onReady) {
        this.positions = positions;
        this.table = positions.table();
        this.feed = positions.feed();
        this.settings = settings;
        this.metrics = metrics;
        this.committer = new Committer(table, settings, metrics);
        this.onReady = onReady.andThen(committer::submit);
    }

    /** Whether waiting may cure it. After one of I/O, the intake must be dropped. */
    public static boolean isOutage(Exception failure) {
        return Failures.isIo(failure)
                || failure instanceof KafkaUnavailableException
                || failure instanceof RegistryUnavailableException
                || failure instanceof RetriableException;
    }

    public Landing landing() throws IOException {
        if (landing == null) {
            landing = new Landing(table, feed, settings.budget(), onReady, metrics::deadLetter);
        }
        return landing;
    }

    /** Waits for records no longer than the other work allows. */
    public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Inflow from) {
        if (obstacle() != null) {
            measureStall(from);
        }
        boolean busy = settings.untilCaughtUp()
                || metrics.paused.get() > 0
                || from.lacksPositions()
                || !decoding.isDone()
                || landing == null
                || landing.hasWaitingRecords();
        long dueIn = Math.min(oldestBufferedMillis - table.nowMillis(), settings.idlePollMillis())
                + feed.maxAge().toMillis();
        return from.poll(busy ? BUSY_POLL_MILLIS : Math.max(1, Math.min(settings.idlePollMillis(), dueIn)));
    }

    /** Takes in a poll, throws whatever the other threads have met, and gives new partitions their positions. */
    public void take(ConsumerRecords<ByteBuffer, ByteBuffer> records, Inflow from) throws IOException {
        try {
            awaitDecoder();
        } finally {
            if (landing != null) {
                from.offer(records, landing);
            }
        }
        committer.await(Duration.ZERO);
        // Seeking also tells the ledger of topics that have come or gone.
        boolean afresh = landing == null;
        Landing current = landing();
        if (afresh || from.lacksPositions()) {
            from.seek(current);
        }
        if (records.isEmpty() && table.nowMillis() - checkedMillis >= 2 * settings.idlePollMillis()) {
            // With nothing to commit, no refusal would show that the table's offsets have gone back.
            checkedMillis = table.nowMillis();
            current.requireLayout(table.head());
        }
    }

    /** Takes in a poll and decodes it, and reads on unless the commits are behind. Returns whether the goal is reached. */
    public boolean advance(ConsumerRecords<ByteBuffer, ByteBuffer> records, Inflow from, Outage outage)
            throws IOException {
        take(records, from);
        boolean atGoal = from.isAtGoal();
        if (atGoal || records.isEmpty() || table.nowMillis() - measuredMillis >= MEASURE_MILLIS) {
            measuredMillis = table.nowMillis();
            from.measureLag(metrics);
            from.report(false);
            if (obstacle() == null && from.hasJoined() && !outage.isOn()) {
                metrics.flowing();
            }
        }
        if (outage.isOn() || atGoal || records.isEmpty()) {
            decode(!atGoal && metrics.unreadRecords.get() > 0);
            outage.end();
        } else {
            decoding = Task.start(settings.threads(), "decode-" + table, () -> decode(true));
        }
        boolean behind = obstacle() != null || isBehind();
        metrics.paused.set(behind ? 1 : 0);
        from.read(!behind && !atGoal);
        return atGoal;
    }

    /** Reads nothing while an outage lasts. */
    public void pause(@Nullable Inflow assigned, Exception cause) {
        if (assigned != null) {
            assigned.read(false);
        }
        metrics.paused.set(1);
        if (cause instanceof KafkaUnavailableException) {
            metrics.stalled(Double.NaN);
        } else {
            measureStall(assigned);
        }
    }

    /** A consumer that does not read knows no lag, so Kafka is asked. */
    private void measureStall(@Nullable Inflow assigned) {
        if (metrics.isStallDue()) {
            metrics.stalled(positions.lag(range -> assigned == null || assigned.answersFor(range)));
        }
    }

    /** @see Landing#land */
    public void decode(boolean mayWait) throws IOException {
        Landing current = landing();
        current.land(mayWait);
        bufferedRows = current.bufferedRows();
        oldestBufferedMillis = current.oldestMillis();
    }

    private void awaitDecoder() throws IOException {
        Task last = decoding;
        decoding = Task.DONE;
        last.await();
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

    /** Whether reading should pause. */
    public boolean isBehind() {
        return committer.isBehind();
    }

    /** Commits what a run that catches up has decoded at its end. Returns false if that is still under way. */
    public boolean commitLast() throws IOException {
        landing().flush(true);
        return committer.await(Duration.ofSeconds(1));
    }

    /** Commits what has been read. What cannot be committed stays in Kafka for whoever reads next. */
    public void flush() throws IOException {
        try {
            awaitDecoder();
            if (landing != null) {
                decode(false);
            }
        } catch (CommitRefusedException e) {
            drop();
        } catch (RegistryUnavailableException e) {
            LOG.debug("records wait for the registry", e);
        } catch (SchemaConflictException e) {
            commitDecoded();
            throw e;
        }
        commitDecoded();
    }

    public void commitDecoded() throws IOException {
        if (landing != null) {
            landing.flush(false);
        }
        try {
            if (!committer.await(FLUSH_LIMIT)) {
                throw new IOException(
                        "could not commit within " + FLUSH_LIMIT.toSeconds() + " seconds; the records stay in Kafka");
            }
        } catch (CommitRefusedException e) {
            LOG.info("{} leaves its last records in Kafka: {}", table, e.getMessage());
        }
    }

    /** Forgets the records that are not yet on their way to a commit. */
    public void drop() {
        try (Landing dropped = landing) {
            awaitDecoder();
        } catch (IOException | UncheckedIOException | WeirException e) {
            LOG.debug("{}: dropped with its buffers", table, e);
        }
        landing = null;
        bufferedRows = 0;
        oldestBufferedMillis = Long.MAX_VALUE;
    }

    /** After a {@link #drop}, makes it ready for new records. Returns false while a commit is still under way. */
    public boolean reset() {
        return committer.reset();
    }

    @Override
    public void close() {
        drop();
        committer.close();
    }
}
