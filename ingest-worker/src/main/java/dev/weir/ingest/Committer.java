package dev.weir.ingest;

import static java.util.stream.Collectors.toMap;

import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.KafkaUnavailableException;
import dev.weir.ingest.landing.Shipment;
import dev.weir.table.Parallel;
import dev.weir.table.Staging;
import dev.weir.table.Table;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.CommitUnknownException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Source;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/**
 * Stages, commits and publishes one table's shipments on a thread of its own, all that are ready at once. It outlasts
 * any outage of the store. Once a commit has failed it drops what it is given, until the worker has read the ledger again.
 */
final class Committer implements AutoCloseable {
    private static final int PARALLEL_UPLOADS = 8;

    private final Table table;
    private final KafkaAccess kafka;
    private final IngestMetrics metrics;
    private final Runnable onCommit;
    private final Outage outage;
    private final ExecutorService thread;

    private final List<Shipment> queue = new ArrayList<>();
    private int unfinished;
    private @Nullable Exception failure;

    private interface Step<T> {
        T run() throws IOException;
    }

    Committer(Table table, KafkaAccess kafka, IngestMetrics metrics, Runnable onCommit) {
        this.table = table;
        this.kafka = kafka;
        this.metrics = metrics;
        this.onCommit = onCommit;
        this.outage = new Outage(table);
        this.thread = Executors.newSingleThreadExecutor(IngestWorker.daemon("commit-" + table));
    }

    synchronized void submit(Shipment shipment) {
        queue.add(shipment);
        unfinished++;
        metrics.oldestShippedMillis.accumulateAndGet(shipment.oldestMillis(), Math::min);
        thread.execute(this::drain);
    }

    /** Whether reading should pause: one commit is under way and the next is waiting. */
    synchronized boolean isBehind() {
        return queue.size() > 1 || (!queue.isEmpty() && unfinished > queue.size());
    }

    /** Returns whether all that was submitted is done with. */
    synchronized boolean awaitIdle(Duration limit) throws InterruptedException {
        long end = System.nanoTime() + limit.toNanos();
        while (unfinished > 0 && end - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
        return unfinished == 0;
    }

    /** Throws what ended the last commit, if it failed. */
    synchronized void check() throws IOException {
        if (failure instanceof IOException e) {
            throw e;
        }
        if (failure instanceof RuntimeException e) {
            throw e;
        }
    }

    synchronized void forgetFailure() {
        failure = null;
    }

    private void drain() {
        List<Shipment> taken;
        boolean dropped;
        synchronized (this) {
            taken = List.copyOf(queue);
            queue.clear();
            dropped = failure != null;
        }
        if (taken.isEmpty()) {
            return;
        }
        Shipment shipment = Shipment.merge(taken);
        Exception problem = null;
        try (Closeable unused = shipment::release) {
            if (!dropped) {
                commit(shipment);
            }
        } catch (IOException | RuntimeException e) {
            problem = e;
        }
        synchronized (this) {
            failure = failure == null ? problem : failure;
            unfinished -= taken.size();
            metrics.oldestShippedMillis.set(
                    queue.stream().mapToLong(Shipment::oldestMillis).min().orElse(Long.MAX_VALUE));
            notifyAll();
        }
    }

    private void commit(Shipment shipment) throws IOException {
        Staging staging = table.staging();
        persist(() -> requireSameTopics(shipment));
        // Staged names carry the version seen, and an old one may be fenced.
        persist(table.ledger()::head);
        DataFile[] files = new DataFile[shipment.parcels().size()];
        persist(() -> stageMissing(shipment.parcels(), files));
        Append append = new Append(
                shipment.layout(),
                List.of(files),
                persist(() -> Optional.ofNullable(shipment.stageDeadLetters(staging)))
                        .orElse(null),
                shipment.sources(),
                shipment.tombstones(),
                List.of(),
                List.of());
        shipment.release();
        long start = System.nanoTime();
        Head head = persist(() -> staging.commit(append));
        metrics.committed(shipment, append.files(), System.nanoTime() - start);
        persist(() -> {
            staging.publish(head);
            return head;
        });
        onCommit.run();
    }

    /** A consumer follows a topic's name, so it may have read on into a new topic at the old one's offsets. */
    private Shipment requireSameTopics(Shipment shipment) {
        shipment.sources().stream()
                .collect(toMap(Source::topic, Source::topicId, (first, second) -> first))
                .forEach((topic, id) -> {
                    TopicDescription now = kafka.describe(topic);
                    if (now != null && !now.topicId().toString().equals(id)) {
                        throw new CommitRefusedException("topic " + topic + " was made again");
                    }
                });
        return shipment;
    }

    private DataFile[] stageMissing(List<Shipment.Parcel> parcels, DataFile[] files) throws IOException {
        List<Integer> missing = IntStream.range(0, files.length)
                .filter(i -> files[i] == null)
                .boxed()
                .toList();
        Parallel.forEach(
                missing, PARALLEL_UPLOADS, i -> files[i] = parcels.get(i).stage(table.staging()));
        return files;
    }

    /** After an unknown outcome nothing is sent again or deleted; the ledger, read afresh, says what landed. */
    private <T> T persist(Step<T> step) throws IOException {
        while (true) {
            try {
                T result = step.run();
                outage.end();
                return result;
            } catch (CommitUnknownException e) {
                throw e;
            } catch (IOException | KafkaUnavailableException e) {
                outage.endure(e);
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
