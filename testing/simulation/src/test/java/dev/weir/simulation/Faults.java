package dev.weir.simulation;

import java.io.IOException;
import java.util.Random;

/**
 * What can happen around any request: a pause before or after it, a crash, or an error that leaves it undone, done, or
 * still on its way. Each seed has its own mix.
 */
final class Faults {
    static final long GRACE = 100_000;
    static final long LEASE = 20_000;
    /** Longer than any timer. */
    static final long UNBOUNDED = 4 * GRACE;

    interface Request<T> {
        T get();
    }

    private final Scheduler scheduler;
    private final Random random;
    private final double shortPauses;
    private final double longPauses;
    private final double crashes;
    private final double errors;
    private final double stragglers;
    boolean calm;

    /** How likely a writer is frozen between its last look at the ledger and its commit. */
    double freezes;

    Faults(Scheduler scheduler, Random random) {
        this.scheduler = scheduler;
        this.random = random;
        shortPauses = oneOf(0.02, 0.05, 0.15);
        longPauses = oneOf(0, 0.002, 0.01);
        crashes = oneOf(0, 0.001, 0.004);
        errors = oneOf(0, 0.002, 0.008);
        stragglers = oneOf(0, 0.1, 0.5);
    }

    <T> T read(Request<T> request) throws IOException {
        hazard(UNBOUNDED, 1);
        if (happens(errors)) {
            throw new IOException("the read failed");
        }
        T result = request.get();
        hazard(UNBOUNDED, 1);
        return result;
    }

    /** @param landsWithin the protocol's assumption on how late the request can take effect */
    <T> T write(long landsWithin, Request<T> request) throws IOException {
        return write(landsWithin, 3, request);
    }

    /** @param weight how much likelier than around a read each fault is */
    <T> T write(long landsWithin, int weight, Request<T> request) throws IOException {
        hazard(landsWithin / 2, weight);
        if (happens(errors * weight)) {
            switch (random.nextInt(4)) {
                case 0 -> request.get();
                case 1, 2 -> scheduler.later(random.nextLong(landsWithin / 2), request::get);
                default -> {}
            }
            throw happens(0.2) ? kill() : new IOException("the write timed out");
        }
        T result = request.get();
        hazard(UNBOUNDED, weight);
        return result;
    }

    /** A write that often takes as long as the protocol allows. */
    <T> T slowWrite(long landsWithin, Request<T> request) throws IOException {
        scheduler.requireAlive();
        if (!happens(stragglers)) {
            return write(landsWithin, 20, request);
        }
        scheduler.sleep(random.nextLong(landsWithin / 2, landsWithin));
        return request.get();
    }

    /** A pause that is long enough for another process to commit, and too short to lose a lease. */
    void dawdle() {
        if (happens(stragglers)) {
            scheduler.sleep(random.nextLong(LEASE / 2));
        }
    }

    void beforeCommit() {
        if (freezes > 0 && happens(freezes)) {
            scheduler.sleep(random.nextLong(UNBOUNDED));
        }
    }

    /** How many requests fail after one has. */
    int streak() {
        return happens(0.3) ? random.nextInt(24) : 0;
    }

    private void hazard(long longestPause, int weight) {
        scheduler.requireAlive();
        if (happens(crashes * weight)) {
            kill();
        }
        if (happens(longPauses * weight)) {
            scheduler.sleep(random.nextLong(longestPause));
        } else if (happens(shortPauses * weight)) {
            scheduler.sleep(random.nextLong(Math.min(longestPause, 3_000)));
        }
    }

    private IOException kill() {
        throw scheduler.kill();
    }

    private boolean happens(double chance) {
        return !calm && random.nextDouble() < chance;
    }

    private double oneOf(double... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
