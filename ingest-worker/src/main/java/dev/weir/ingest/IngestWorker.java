package dev.weir.ingest;

import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.TableReport;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import io.micrometer.core.instrument.Gauge;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Lands several tables side by side, so that one that stops leaves the others running. Safe for many threads. */
public final class IngestWorker {
    private final Warehouse warehouse;
    private final WorkerSettings settings;
    private final Map<TableName, TableWorker> workers = new LinkedHashMap<>();
    private final Map<TableName, TableReport> refused = new LinkedHashMap<>();
    private final List<Task> tasks = new ArrayList<>();
    private final Semaphore closed = new Semaphore(1);
    private boolean running;
    private boolean stopped;

    public IngestWorker(Warehouse warehouse, WorkerSettings settings, List<TableFeed> feeds) throws IOException {
        this.warehouse = warehouse;
        this.settings = settings;
        for (TableFeed feed : feeds) {
            add(feed);
        }
        Gauge.builder("weir.buffer.memory", settings.budget()::usedBytes)
                .description("Heap that open and unsent files take")
                .baseUnit("bytes")
                .register(settings.meters());
        Gauge.builder("weir.buffer.memory.limit", settings.budget()::bytes)
                .description("Heap at which buffers spill to disk")
                .baseUnit("bytes")
                .register(settings.meters());
    }

    /** Has {@link #run} wait for {@link #stop}, even with no table left. */
    public void stayOpen() {
        closed.drainPermits();
    }

    /** Does nothing if it has the table. */
    public synchronized void add(TableFeed feed) throws IOException {
        TableName name = feed.table().name();
        if (!stopped && !workers.containsKey(name)) {
            TableWorker worker = new TableWorker(() -> warehouse.table(name), feed, settings);
            refused.remove(name);
            workers.put(name, worker);
            if (running) {
                start(worker);
            }
        }
    }

    /** Has the table commit what it holds, and forgets it. */
    public synchronized void remove(TableName name) {
        refused.remove(name);
        TableWorker worker = workers.remove(name);
        if (worker != null) {
            worker.stop();
        }
    }

    /** Reports a table as stopped that cannot even be added. */
    public synchronized void refuse(TableName name, String reason) {
        refused.put(name, new TableReport(name, 0, 0, 0, 0, 0, 0, 0, reason));
        Gauge.builder("weir.table.stopped", () -> 1)
                .description("1 once the table has stopped")
                .tag("table", name.toString())
                .register(settings.meters());
    }

    private void start(TableWorker worker) {
        tasks.add(Task.start("poll-" + worker.report().table(), worker::run));
    }

    /**
     * Returns once every table has stopped, and says whether none of them failed.
     *
     * @throws WeirException within seconds if it is to catch up and Kafka cannot be reached; a service waits
     */
    public boolean run() throws IOException {
        if (settings.untilCaughtUp()) {
            settings.kafka().topics();
        }
        synchronized (this) {
            running = true;
            workers.values().forEach(this::start);
        }
        closed.acquireUninterruptibly();
        for (Task task = nextTask(); task != null; task = nextTask()) {
            task.await();
        }
        return reports().stream().allMatch(report -> report.failure() == null);
    }

    private synchronized @org.jspecify.annotations.Nullable Task nextTask() {
        return tasks.isEmpty() ? null : tasks.remove(0);
    }

    /** Has each table commit what it holds, and stop. */
    public synchronized void stop() {
        stopped = true;
        workers.values().forEach(TableWorker::stop);
        closed.release();
    }

    public synchronized List<TableReport> reports() {
        return Stream.concat(workers.values().stream().map(TableWorker::report), refused.values().stream())
                .toList();
    }
}
