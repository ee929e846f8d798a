package dev.weir.ingest.fetch;

import static java.util.Objects.requireNonNull;

import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.SharedRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What has been fetched for one table, until the table takes it. If the table stalls while others wait, the inbox is
 * emptied and passed over, and those records are fetched again once the table reads on.
 */
public final class Inbox {
    private static final long NEVER = Long.MAX_VALUE;

    /**
     * @param records may begin before the table's place, but not after it
     * @param next where the table goes on
     * @param leaderEpoch or -1
     */
    public record Arrival(TopicPartition partition, SharedRecords records, long next, int leaderEpoch) {}

    /** Guards all that changes here. */
    private final Fetcher fetcher;

    private final Runnable wake;
    private final Map<TopicPartition, Tap> taps = new HashMap<>();
    private List<Arrival> arrivals = new ArrayList<>();
    private long bytes;
    private long stalledAtMillis = NEVER;
    private boolean paused;
    private boolean passedOver;
    private @Nullable RuntimeException failure;

    /** @param wake told when there is something to take */
    public Inbox(Fetcher fetcher, Runnable wake) {
        this.fetcher = fetcher;
        this.wake = wake;
    }

    /** Asks for a partition's records from one offset up to a goal. */
    public void open(LogRange range, OffsetAndMetadata from, long goal) {
        synchronized (fetcher) {
            Tap tap = new Tap(this, from, goal);
            fetcher.inboxes += taps.isEmpty() ? 1 : 0;
            taps.put(range.partition(), tap);
            fetcher.add(range, tap);
        }
    }

    public void close(TopicPartition partition) {
        synchronized (fetcher) {
            fetcher.remove(partition, requireNonNull(taps.remove(partition)));
            fetcher.inboxes -= taps.isEmpty() ? 1 : 0;
            arrivals.removeIf(arrival -> arrival.partition.equals(partition));
        }
    }

    /** Forgets all that it has and was asked for. */
    public void clear() {
        synchronized (fetcher) {
            fetcher.inboxes -= taps.isEmpty() ? 0 : 1;
            taps.forEach(fetcher::remove);
            taps.clear();
            empty();
            failure = null;
        }
    }

    /** Says that the table is at work, until it calls {@link #read}. */
    public void beginTurn() {
        synchronized (fetcher) {
            stalledAtMillis = Math.min(stalledAtMillis, fetcher.nowMillis() + fetcher.patienceMillis());
        }
    }

    /** Gives nothing while the table does not read. Throws what the consumer met, after the records before that. */
    public List<Arrival> take() {
        synchronized (fetcher) {
            if (arrivals.isEmpty() && failure != null) {
                throw failure;
            }
            if (paused) {
                return List.of();
            }
            List<Arrival> taken = arrivals;
            taken.forEach(arrival -> requireNonNull(taps.get(arrival.partition)).taken = arrival.next);
            empty();
            return taken;
        }
    }

    /** Says whether the table wants more. */
    public void read(boolean more) {
        synchronized (fetcher) {
            stalledAtMillis =
                    more ? NEVER : Math.min(stalledAtMillis, fetcher.nowMillis() + fetcher.patienceMillis() / 10);
            if (more && passedOver) {
                passedOver = false;
                fetcher.replan();
            }
            if (more && paused && !arrivals.isEmpty()) {
                wake.run();
            }
            paused = !more;
        }
    }

    /** The offsets after those taken, as far as the log's end is known. */
    public long unread(TopicPartition partition) {
        synchronized (fetcher) {
            return Math.max(0, fetcher.end(partition) - requireNonNull(taps.get(partition)).taken);
        }
    }

    boolean isServed() {
        return !passedOver && failure == null;
    }

    boolean isFull(long limit) {
        return bytes > (paused ? 0 : limit);
    }

    boolean isStalled(long nowMillis) {
        return nowMillis >= stalledAtMillis;
    }

    void add(Arrival arrival, long size) {
        arrivals.add(arrival);
        bytes += size;
        fetcher.hold(size);
        if (!paused) {
            wake.run();
        }
    }

    void passOver() {
        passedOver = true;
        taps.values().forEach(tap -> tap.next = tap.taken);
        empty();
        fetcher.replan();
    }

    void fail(RuntimeException cause) {
        failure = failure == null ? cause : failure;
        wake.run();
    }

    private void empty() {
        arrivals = new ArrayList<>();
        fetcher.hold(-bytes);
        bytes = 0;
    }
}
