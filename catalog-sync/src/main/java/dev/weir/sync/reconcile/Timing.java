package dev.weir.sync.reconcile;

import java.time.Duration;

/**
 * @param grace how long a query may go on reading a directory after it was pointed there
 * @param lease how long a silent reconciler is waited for. It sends requests only in the first half.
 * @param abandoned how long uncommitted files lie untouched before they are cleaned up
 */
public record Timing(Duration grace, Duration lease, Duration abandoned) {
    public static final Timing NO_METASTORE = new Timing(Duration.ZERO, Duration.ofSeconds(10), Duration.ofHours(1));

    public static Timing of(Duration grace) {
        long seconds = grace.toSeconds();
        return new Timing(
                grace,
                Duration.ofSeconds(Math.min(60, Math.max(10, seconds))),
                Duration.ofSeconds(Math.max(600, seconds)));
    }
}
