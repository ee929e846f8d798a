package dev.weir.ingest.intake;

import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Landing;
import java.io.IOException;
import java.time.Duration;

/** This worker's Kafka partitions of one table. One is read only once it has been given a position. */
public interface Inflow extends AutoCloseable {
    /** Takes in the group's news. If partitions leave, it has its intake commit and {@link Intake#rewind}. */
    void poll() throws IOException;

    /** Gives it what has arrived, and returns whether anything had. */
    boolean offer(Landing landing) throws IOException;

    boolean lacksPositions();

    /** Gives a position to each partition that has none. */
    void seek(Landing landing) throws IOException;

    void forgetPositions();

    /** Reads the partitions that have a position and are short of their goal, or none. */
    void read(boolean any);

    /** Never true of a service, which has no goal. */
    boolean isAtGoal();

    /** Whether the group has said which partitions are this worker's, if any. */
    boolean hasJoined();

    /** Whether this worker is the one that counts the lag of this partition of the table's topics. */
    boolean answersFor(LogRange range);

    void measureLag(IngestMetrics metrics);

    /**
     * Tells Kafka how far the ledger has got. No guarantee depends on its success.
     *
     * @param flushed whether all that was read has just been committed
     */
    void report(boolean flushed);

    /** How much of this rest the caller is to take. One with a consumer of its own rests in its next poll. */
    default Duration rest(Duration wanted) {
        return wanted;
    }

    /** Whether records that cannot be decoded yet may stay in memory. */
    default boolean hasRoomToWait() {
        return true;
    }

    /** Whether the table must stop, for a cause that {@link #finish} throws. */
    default boolean hasFailed() {
        return false;
    }

    /** Follows the worker's last commit. */
    default void finish() throws IOException {
        report(true);
    }

    @Override
    void close();
}
