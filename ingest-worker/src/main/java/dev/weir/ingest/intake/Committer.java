package dev.weir.ingest.intake;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Outage;
import dev.weir.base.ScratchException;
import dev.weir.base.Task;
import dev.weir.ingest.kafka.KafkaUnavailableException;
import dev.weir.ingest.kafka.TopicIds;
import dev.weir.ingest.landing.Committable;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.CommitUnknownException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Commits for one table on another thread, all that is ready at once, and outlasts any outage of the store. It holds no
 * thread between attempts. Once a commit has failed, nothing that follows it is committed until a {@link #reset}.
 */
final class Committer implements AutoCloseable {
    private static final long NEVER = Long.MAX_VALUE;

    private final Table table;
    private final WorkerSettings settings;
    private final IngestMetrics metrics;
    private final Executor threads;
    private final Outage outage;
    /** The first {@link #underWay} of them are being committed, or have failed. */
    private final List<Committable> queue = new ArrayList<>();
    /** What is left to do for those. Each step can be tried again. */
    private final Deque<Task.Work> steps = new ArrayDeque<>();

    private int underWay;
    private @Nullable PendingAppend append;
    private long startNanos;
    private long retryAtMillis = NEVER;
    private boolean closed;
    private volatile Task task = Task.DONE;
    volatile @Nullable Exception obstacle;

    /** @param wake told when it has done, failed or met an obstacle */
    Committer(Table table, WorkerSettings settings, IngestMetrics metrics, Runnable wake) {
        this.table = table;
        this.settings = settings;
        this.metrics = metrics;
        this.outage = new Outage(table, Intake.LONGEST_PAUSE);
        this.threads = work -> settings.threads().execute(() -> {
            try {
                work.run();
            } finally {
                wake.run();
            }
        });
    }

    synchronized void submit(Committable ready) {
        queue.add(ready);
        if (queue.size() == 1) {
            start();
        }
    }

    private void start() {
        retryAtMillis = NEVER;
        task = Task.start(threads, "commit-" + table, this::drain);
    }

    /** Tries again, if that is due. */
    synchronized void retry() {
        if (table.nowMillis() >= retryAtMillis) {
            start();
        }
    }

    synchronized long millisToRetry() {
        return Math.max(0, retryAtMillis - table.nowMillis());
    }

    /** Whether one commit is under way and the next is waiting. */
    synchronized boolean isBehind() {
        return queue.size() > Math.max(1, underWay);
    }

    /** Those that are not yet published. */
    synchronized long rows() {
        return queue.stream().mapToLong(Committable::rows).sum();
    }

    /** When the first record that is not yet published was read, or {@link Long#MAX_VALUE}. */
    synchronized long oldestMillis() {
        return queue.stream().mapToLong(Committable::oldestMillis).min().orElse(Long.MAX_VALUE);
    }

    /** Returns whether all that was submitted is published. Throws what ended a commit, if one failed. */
    synchronized boolean isDone() throws IOException {
        return task.isDone() && task.await(Duration.ZERO) && queue.isEmpty();
    }

    /** As {@link #isDone}, after waiting at most this long for it. */
    boolean await(Duration limit) throws IOException {
        long end = table.nowMillis() + limit.toMillis();
        while (task.await(Duration.ofMillis(end - table.nowMillis())) && !isDone() && table.nowMillis() < end) {
            table.environment().sleep(Duration.ofMillis(Math.min(millisToRetry(), Intake.LONGEST_PAUSE.toMillis())));
            retry();
        }
        return isDone();
    }

    /** Forgets a failure, and what waited behind it. Returns false while a commit is under way. */
    synchronized boolean reset() {
        boolean idle = task.isDone() && retryAtMillis == NEVER;
        if (idle) {
            forget();
        }
        return idle;
    }

    private void drain() throws IOException {
        boolean failed = true;
        try {
            while (!steps.isEmpty() || planNext()) {
                steps.element().run();
                steps.remove();
                obstacle = null;
                outage.end();
            }
            failed = false;
        } catch (CommitUnknownException | ScratchException e) {
            // After an unknown outcome nothing is sent again or deleted; the ledger, read afresh, says what landed.
            // What the scratch disk has lost is only in Kafka.
            throw e;
        } catch (IOException | KafkaUnavailableException e) {
            failed = !waitOut(e);
        } finally {
            if (failed) {
                abandon();
            }
        }
    }

    private synchronized boolean waitOut(Exception cause) {
        if (!closed) {
            obstacle = cause;
            retryAtMillis = table.nowMillis() + outage.failed(cause).toMillis();
        }
        return !closed;
    }

    private synchronized boolean planNext() {
        queue.subList(0, underWay).clear();
        underWay = queue.size();
        if (queue.isEmpty()) {
            return false;
        }
        Committable ready = Committable.merge(queue);
        DataFile[] stored = new DataFile[ready.files().size()];
        steps.add(() -> requireSameTopics(ready));
        steps.add(() -> {
            // Staged names carry the version seen, and an old one may be fenced.
            table.head();
            append = table.append(ready.layout());
        });
        steps.add(() -> {
            ready.moveTo(requireNonNull(append), settings.uploads(), stored);
            startNanos = System.nanoTime();
        });
        steps.add(() -> {
            requireNonNull(append).commit();
            metrics.committed(ready, List.of(stored), System.nanoTime() - startNanos);
            closeAppend();
        });
        steps.add(() -> {
            table.publish(table.lastSeen());
            settings.onCommit().run();
        });
        return true;
    }

    /** A consumer follows a topic's name, so it may have read on into a new topic at the old one's offsets. */
    private void requireSameTopics(Committable ready) {
        Map<String, @Nullable String> ids = new HashMap<>();
        for (Source source : ready.sources()) {
            String now = ids.computeIfAbsent(source.topic(), settings.kafka()::topicId);
            if (now != null && !TopicIds.matches(source, now)) {
                throw new CommitRefusedException("topic " + source.topic() + " was made again");
            }
        }
    }

    private void abandon() {
        steps.clear();
        closeAppend();
    }

    private void closeAppend() {
        try (PendingAppend unused = append) {
            append = null;
        }
    }

    private void forget() {
        task = Task.DONE;
        queue.forEach(Committable::release);
        queue.clear();
        underWay = 0;
        obstacle = null;
    }

    @Override
    public void close() {
        boolean waited;
        synchronized (this) {
            closed = true;
            waited = retryAtMillis != NEVER;
            retryAtMillis = NEVER;
            task.cancel();
            forget();
        }
        if (waited) {
            abandon();
        }
    }
}
