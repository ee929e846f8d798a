package dev.weir.ingest;

import dev.weir.base.Crew;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Supervisor;
import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SharedClients;
import dev.weir.ingest.intake.TableReport;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import io.micrometer.core.instrument.Gauge;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Lands any number of tables on a few threads and consumers. One that stops or hangs leaves the others running. Safe for
 * many threads.
 */
public final class IngestWorker {
    /** Steps mostly decode, but also wait for the store. */
    private static final int STEP_THREADS = Math.max(12, Runtime.getRuntime().availableProcessors());

    private static final int START_THREADS = 8;
    private static final int COMMIT_THREADS = 12;
    private static final Duration HOLD_UP = Duration.ofSeconds(5);
    private static final long LONGEST_REST_MILLIS = 1000;
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(2);

    private record Fed(Turns turns, IngestMetrics metrics) {}

    private final Warehouse warehouse;
    private final WorkerSettings settings;
    private final SharedClients clients;
    private final Crew starters;
    private final Crew steppers;
    private final Crew committers;
    private final ServiceLoop clock = new ServiceLoop("ingest", Intake.LONGEST_PAUSE);
    private final Map<TableName, Fed> tables = new LinkedHashMap<>();
    /** Those that have not ended, removed ones too. */
    private final List<Turns> live = new ArrayList<>();

    private volatile long alarmMillis = Turns.NEVER;
    private volatile @Nullable Error death;
    private boolean open;
    private boolean stopped;

    public IngestWorker(Warehouse warehouse, WorkerSettings settings, List<TableFeed> feeds) {
        this.warehouse = warehouse;
        this.settings = settings;
        this.starters = new Crew(settings.threads(), START_THREADS, HOLD_UP);
        this.steppers = new Crew(settings.threads(), STEP_THREADS, HOLD_UP);
        this.committers = new Crew(settings.threads(), COMMIT_THREADS, HOLD_UP);
        this.clients = SharedClients.of(
                settings.on(committers),
                warehouse.root(),
                warehouse.environment().clock());
        feeds.forEach(this::add);
        Gauge.builder("weir.ingest.assigned.partitions", clients.fetcher()::partitions)
                .description("Kafka partitions that this worker reads, apart from those of shuffles")
                .register(settings.meters());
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
    public synchronized void stayOpen() {
        open = true;
    }

    /** Does nothing if it has the table. */
    public synchronized void add(TableFeed feed) {
        TableName name = feed.table().name();
        if (stopped || tables.containsKey(name)) {
            return;
        }
        IngestMetrics metrics = new IngestMetrics(name, warehouse.environment().clock(), settings.meters());
        // A table that shuffles waits in a consumer of its own.
        Executor threads = feed.shuffles() ? settings.threads() : steppers;
        Turns turns = new Turns(
                name,
                wake -> new TableWorker(
                        () -> warehouse.toFeed(name, feed.table().iceberg()), feed, clients, metrics, wake),
                watched(starters),
                watched(threads),
                this::alarm);
        metrics.serve(feed.maxAge(), tables.size(), clients.watch()::isKafkaDown, () -> turns.hasTaken(HOLD_UP));
        tables.put(name, new Fed(turns, metrics));
        live.add(turns);
        clock.wake();
    }

    /** Has the table commit what it holds, and forgets it. */
    public synchronized void remove(TableName name) {
        Fed fed = tables.remove(name);
        if (fed != null) {
            fed.turns.stop();
            fed.metrics.close();
        }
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
        List<Task> tasks = clients.loops().stream().map(ClientLoop::start).toList();
        ServiceLoop watch = ClientLoop.newLoop("the watch on topics");
        Task watching = watch.start("topics", clients.watch()::step);
        Supervisor.health().watch(this, this::problem);
        try {
            clock.run(this::tick);
        } finally {
            Supervisor.health().forget(this);
            watch.stop();
            watching.cancel();
            clients.loops().forEach(ClientLoop::stop);
        }
        if (death != null) {
            throw death;
        }
        settings.kafka().awaitGroupOffsets(CLOSE_LIMIT);
        for (Task task : tasks) {
            task.await(CLOSE_LIMIT);
        }
        return reports().stream().allMatch(report -> report.failure() == null);
    }

    /** Starts the steps that are due. */
    private synchronized Duration tick() {
        alarmMillis = Turns.NEVER;
        List.of(starters, steppers, committers).forEach(Crew::relieve);
        live.removeIf(Turns::hasEnded);
        long now = Turns.nowMillis();
        long next = now + LONGEST_REST_MILLIS;
        for (Turns turns : live) {
            next = Math.min(next, turns.tick(now));
        }
        if (live.isEmpty() && (stopped || !open)) {
            stopped = true;
            clock.stop();
        }
        alarmMillis = next;
        return Duration.ofMillis(next - now);
    }

    private void alarm(long millis) {
        if (millis < alarmMillis) {
            clock.wake();
        }
    }

    /** A table whose thread has died will never end. */
    private Executor watched(Executor threads) {
        return step -> threads.execute(() -> {
            try {
                step.run();
            } catch (Error e) {
                death = e;
                clock.stop();
                throw e;
            }
        });
    }

    private synchronized @Nullable String problem() {
        return live.stream()
                .map(Turns::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Has each table commit what it holds, and stop. */
    public synchronized void stop() {
        stopped = true;
        live.forEach(Turns::stop);
        clock.wake();
    }

    public synchronized List<TableReport> reports() {
        return tables.values().stream().map(fed -> fed.metrics.report()).toList();
    }
}
