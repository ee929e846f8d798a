package dev.weir.base;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loop of every service: rounds of work, with rests between them, until it is stopped. No exception ends it. What
 * failed is tried again after a growing pause, and if the fault is Weir's own, {@link Health} fails until it has passed.
 */
public final class ServiceLoop {
    private static final Logger LOG = LoggerFactory.getLogger(ServiceLoop.class);

    public interface Round {
        /** Returns how long to rest. */
        Duration run() throws IOException;
    }

    /** @param fault null unless the failure is Weir's own */
    private record Setback(
            Outage outage, long retryAtNanos, @Nullable String fault) {}

    private final String name;
    private final Duration longestPause;
    private final Semaphore wakeUps = new Semaphore(0);
    private final Map<Object, Setback> setbacks = new ConcurrentHashMap<>();
    private long hungAfterNanos = Long.MAX_VALUE;
    private volatile long aliveNanos;
    private volatile boolean stopped;
    private Duration rest = Duration.ZERO;

    /** @param longestPause between attempts at what keeps failing */
    public ServiceLoop(String name, Duration longestPause) {
        this.name = name;
        this.longestPause = longestPause;
    }

    /** Fails health when a round goes this long without asking {@link #goesOn}. */
    public ServiceLoop hungAfter(Duration limit) {
        hungAfterNanos = limit.toNanos();
        return this;
    }

    /** Runs rounds on this thread, until {@link #stop} or an interrupt. */
    public void run(Round round) {
        aliveNanos = System.nanoTime();
        Supervisor.health().watch(this, this::problem);
        try {
            while (goesOn()) {
                attempt(name, () -> rest = round.run());
                Setback setback = setbacks.get(name);
                long nanos = setback == null ? rest.toNanos() : setback.retryAtNanos - System.nanoTime();
                rest(Duration.ofNanos(nanos));
            }
        } catch (InterruptedIOException e) {
            LOG.debug("{} was interrupted", name);
        } finally {
            Supervisor.health().forget(this);
        }
    }

    /** Waits this long, or until it is woken. */
    public void rest(Duration limit) throws InterruptedIOException {
        try {
            if (wakeUps.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS)) {
                wakeUps.drainPermits();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /** Runs the rounds on another thread. */
    public Task start(String threadName, Round round) {
        return Task.start(threadName, () -> run(round));
    }

    /**
     * Does one part of a round, such as a table's, so that its failure holds back no other part. It does nothing while
     * the part pauses after a failure, or once the loop has been stopped.
     *
     * @return whether the work ran and failed
     */
    public boolean attempt(Object part, Task.Work work) {
        Setback last = setbacks.get(part);
        if (stopped || (last != null && System.nanoTime() - last.retryAtNanos < 0)) {
            return false;
        }
        try {
            work.run();
            if (last != null) {
                setbacks.remove(part);
                last.outage.end();
            }
            return false;
        } catch (IOException | RuntimeException e) {
            if (stopped) {
                LOG.debug("{} was stopped", name, e);
                return false;
            }
            setBack(part, last, e);
            return true;
        }
    }

    private void setBack(Object part, @Nullable Setback last, Exception cause) {
        String subject = part.equals(name) ? name : name + " of " + part;
        String fault = Failures.isExpected(cause) ? null : subject + ": " + Failures.describe(cause);
        if (fault != null && (last == null || last.fault == null)) {
            LOG.error("{}", fault, cause);
        }
        Outage outage = last == null ? new Outage(subject, longestPause) : last.outage;
        setbacks.put(
                part,
                new Setback(outage, System.nanoTime() + outage.failed(cause).toNanos(), fault));
    }

    private @Nullable String problem() {
        if (System.nanoTime() - aliveNanos > hungAfterNanos) {
            return name + " is stuck";
        }
        for (Setback setback : setbacks.values()) {
            if (setback.fault != null) {
                return setback.fault;
            }
        }
        return null;
    }

    /** Returns false once it has been told to stop. Asking shows that the round is not hung. */
    public boolean goesOn() {
        aliveNanos = System.nanoTime();
        return !stopped;
    }

    /** Ends the rest, or spares the next one. */
    public void wake() {
        wakeUps.release();
    }

    public void stop() {
        stopped = true;
        wake();
    }
}
