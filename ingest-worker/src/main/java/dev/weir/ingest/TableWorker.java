package dev.weir.ingest;

import dev.weir.base.Failures;
import dev.weir.base.Outage;
import dev.weir.base.Supervisor;
import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SharedClients;
import dev.weir.ingest.intake.TableReport;
import dev.weir.table.SuspendedException;
import dev.weir.table.Table;
import dev.weir.table.ledger.CommitRefusedException;
import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when one table starts, waits and ends. It works in steps, and holds no thread between them.
 *
 * <pre>
 * STARTING --> READING --> ENDING --> ENDED
 *     ^          |
 *     '----------'  when the table is dropped
 * </pre>
 *
 * An outage changes no state. Any other failure ends it.
 */
public final class TableWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableWorker.class);
    private static final Duration REST = Duration.ofSeconds(1);

    private enum State {
        STARTING,
        READING,
        /** Waits for its last commit. */
        ENDING,
        ENDED
    }

    private final Opening opening;
    private final IngestMetrics metrics;
    private final boolean job;
    private final Outage outage;
    private State state = State.STARTING;
    private long endByMillis;
    private volatile boolean stopped;

    /**
     * @param finder finds the table, which may lie elsewhere after it has been dropped
     * @param wake told when the next step should not wait
     */
    public TableWorker(
            Task.Call<Table> finder, TableFeed feed, SharedClients clients, IngestMetrics metrics, Runnable wake) {
        this.opening = new Opening(finder, feed, clients, metrics, wake);
        this.metrics = metrics;
        this.job = clients.settings().untilCaughtUp();
        this.outage = new Outage(feed.table().name(), Intake.LONGEST_PAUSE);
    }

    /** Has the next steps commit what has been read, and end. Safe from any thread. */
    public void stop() {
        stopped = true;
    }

    public TableReport report() {
        return metrics.report();
    }

    boolean isStarting() {
        return state == State.STARTING;
    }

    public boolean hasEnded() {
        return state == State.ENDED;
    }

    /** Returns how long to rest before the next. */
    public Duration step() {
        try {
            return switch (state) {
                case STARTING -> start();
                case READING -> stopped ? beginEnd() : read(opening.intake());
                case ENDING -> awaitEnd(opening.intake());
                case ENDED -> Duration.ZERO;
            };
        } catch (CommitRefusedException e) {
            LOG.info("{} reads again from the ledger's offsets: {}", report().table(), e.getMessage());
            metrics.refused();
            opening.ifBegun(Intake::rewind);
            return Duration.ZERO;
        } catch (IOException | RuntimeException e) {
            if (Intake.isOutage(e) && waitsOut(e)) {
                opening.ifBegun(intake -> intake.pause(e));
                return outage.failed(e);
            }
            return fail(e);
        }
    }

    private Duration start() throws IOException {
        if (!stopped && opening.open()) {
            outage.end();
            state = State.READING;
        } else {
            close();
        }
        return Duration.ZERO;
    }

    private Duration read(Intake intake) throws IOException {
        boolean atGoal = intake.advance();
        if (intake.isSound()) {
            outage.end();
        }
        Exception obstacle = intake.obstacle();
        if (obstacle != null && !waitsOut(obstacle)) {
            throw new WeirException(Failures.describe(obstacle), obstacle);
        }
        boolean over = intake.inflow().hasFailed() || (atGoal && intake.commitLast() && opening.isCaughtUp());
        return over ? beginEnd() : intake.rest();
    }

    private Duration beginEnd() throws IOException {
        state = State.ENDING;
        endByMillis = opening.nowMillis() + Intake.FLUSH_LIMIT.toMillis();
        opening.intake().inflow().read(false);
        opening.intake().seal();
        return Duration.ZERO;
    }

    private Duration awaitEnd(Intake intake) throws IOException {
        if (!intake.awaitCommits(Duration.ZERO, opening.nowMillis() >= endByMillis)) {
            return REST;
        }
        intake.inflow().finish();
        close();
        return Duration.ZERO;
    }

    /** A job that cannot begin, or may not write, says so at once. */
    private boolean waitsOut(Exception cause) {
        return state != State.ENDING && (!job || (state != State.STARTING && !Failures.isDenial(cause)));
    }

    private Duration fail(Exception cause) {
        boolean expected = Failures.isExpected(cause) || cause instanceof KafkaException;
        String reason = cause instanceof KafkaException ? cause.toString() : Failures.describe(cause);
        String news = report().table() + " stopped: " + reason;
        if (!expected) {
            Supervisor.health().watch(this, () -> news);
        }
        if (!reason.equals(report().failure())) {
            LOG.error("{}", news, expected ? null : cause);
        }
        metrics.setFailure(reason);
        close();
        if (cause instanceof SuspendedException && !job) {
            // A RENAME or weir resume ends that, with no restart.
            state = State.STARTING;
        }
        return REST;
    }

    /** Drops what is not committed, and leaves the table to other workers. */
    @Override
    public void close() {
        state = State.ENDED;
        opening.close();
    }
}
