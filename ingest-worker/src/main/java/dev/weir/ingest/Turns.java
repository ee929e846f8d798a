package dev.weir.ingest;

import dev.weir.base.Supervisor;
import dev.weir.base.Task;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.table.definition.TableName;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Gives one table's steps to a shared thread, one at a time: when it has news, and when its rest is over. */
final class Turns {
    static final long NEVER = Long.MAX_VALUE;

    final TableWorker worker;
    private final String name;
    private final Executor starters;
    private final Executor threads;
    private final LongConsumer alarm;
    private boolean running;
    private boolean woken;
    private volatile long dueMillis;
    private volatile long beganMillis = NEVER;
    private volatile boolean begun;
    private volatile boolean ended;

    /**
     * @param worker is given what wakes it
     * @param starters for its start, so that many new tables do not delay those that run
     * @param alarm told by when {@link #tick} is wanted
     */
    Turns(
            TableName table,
            Function<Runnable, TableWorker> worker,
            Executor starters,
            Executor threads,
            LongConsumer alarm) {
        this.name = table.toString();
        this.starters = starters;
        this.threads = threads;
        this.alarm = alarm;
        this.worker = worker.apply(this::wake);
    }

    /** Of a clock that nobody sets. */
    static long nowMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /** Starts the first step, or one that is due. Returns when the next is. */
    long tick(long nowMillis) {
        if (!begun || nowMillis >= dueMillis) {
            begun = true;
            wake();
        }
        return dueMillis;
    }

    void stop() {
        worker.stop();
        wake();
    }

    boolean hasEnded() {
        return ended;
    }

    /** Whether a step is under way that began more than this long ago. */
    boolean hasTaken(Duration time) {
        return beganMillis < nowMillis() - time.toMillis();
    }

    @Nullable
    String problem() {
        return hasTaken(ClientLoop.HUNG_AFTER) ? "ingest of " + name + " is stuck" : null;
    }

    private synchronized void wake() {
        woken = running;
        if (begun && !running && !ended) {
            running = true;
            dueMillis = NEVER;
            Task.start(worker.isStarting() ? starters : threads, "decode-" + name, this::step);
        }
    }

    private void step() {
        beganMillis = nowMillis();
        Duration rest = Duration.ZERO;
        try {
            rest = worker.step();
        } catch (RuntimeException e) {
            // A step deals with its failures, so this one came from dealing with another.
            Supervisor.died(new AssertionError("ingest of " + name + " could not go on", e));
        }
        beganMillis = NEVER;
        synchronized (this) {
            running = false;
            ended = worker.hasEnded();
            dueMillis = ended ? NEVER : nowMillis() + rest.toMillis();
            if (woken || rest.isZero()) {
                wake();
            }
        }
        alarm.accept(ended ? Long.MIN_VALUE : dueMillis);
    }
}
