package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Scratch;
import dev.weir.base.Supervisor;
import dev.weir.base.Task;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.formats.FieldRules;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.RegistryUnavailableException;
import dev.weir.formats.json.JsonFormat;
import dev.weir.ingest.TableWorker;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import dev.weir.testkit.Await;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One worker, step by step, on simulated topics and a real disk that fails. */
class WorkerFailuresTest {
    private static final int ROWS = 2 * (Worker.RECORDS - 1);

    @TempDir
    Path directory;

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final Topics topics = new Topics(new Random(2), List.of(""));
    private volatile Task.Work beforeEachFile = () -> {};
    private volatile boolean readOnly;
    private Table table;
    private SteppedWorker process;

    @BeforeEach
    void openTable() {
        Store disk = Stores.of(Map.of()).at(directory.toString());
        Store store = (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    if (readOnly && method.getName().matches("create.*|put|move")) {
                        throw new AccessDeniedException(arguments[0].toString());
                    }
                    if (method.getName().equals("create")) {
                        beforeEachFile.run();
                    }
                    try {
                        return method.invoke(disk, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
        table = new HiveTable(
                TableName.parse("db.t"), store, directory + "/t", Environment.system(), CatalogLimits.NONE);
    }

    private TableWorker worker(long budgetBytes, boolean untilCaughtUp) throws IOException {
        MemoryBudget budget = new MemoryBudget(budgetBytes, new Scratch(directory.resolve("scratch")));
        return worker(Worker.feed(table.name(), Duration.ZERO, Topics.NAMES), budget, untilCaughtUp);
    }

    private TableWorker worker(TableFeed feed, MemoryBudget budget, boolean untilCaughtUp) {
        process = new SteppedWorker(
                new WorkerSettings(topics, budget, meters, () -> {}, 1, untilCaughtUp, Supervisor.threads(), 2, null),
                Clock.systemUTC());
        return process.add(table, feed);
    }

    private void stepUntil(TableWorker worker, String what, Callable<Boolean> condition) throws InterruptedException {
        Await.until(what, () -> {
            for (int i = 0; i < 20 && !condition.call(); i++) {
                process.stepClients();
                worker.step();
            }
            return condition.call();
        });
    }

    private double gauge(String name) {
        return meters.get(name).gauge().value();
    }

    private long rows() throws IOException {
        return table.snapshot().partitions().stream().mapToLong(Partition::rows).sum();
    }

    private void landAll(TableWorker worker) throws Exception {
        stepUntil(worker, "there is no lag", () -> gauge("weir.ingest.lag.records") == 0 && rows() == ROWS);
    }

    @Test
    void aWarehouseThatIsReadOnlyFromTheStartShowsItsLag() throws Exception {
        readOnly = true;
        try (TableWorker worker = worker(1 << 26, false)) {
            assertThat(gauge("weir.ingest.lag.records")).isNaN();
            worker.step();
            assertThat(gauge("weir.ingest.lag.records")).isEqualTo(2 * Worker.RECORDS);
            assertThat(gauge("weir.ingest.paused")).isOne();
            readOnly = false;
            landAll(worker);
        }
    }

    @Test
    void recordsThatWereReadButCannotBeCommittedAreLag() throws Exception {
        beforeEachFile = () -> {
            throw new AccessDeniedException("staging");
        };
        try (TableWorker worker = worker(1 << 26, false)) {
            stepUntil(worker, "all records are lag", () -> gauge("weir.ingest.lag.records") == 2 * Worker.RECORDS);
            stepUntil(
                    worker,
                    "it pauses",
                    () -> gauge("weir.ingest.paused") == 1 && gauge("weir.ingest.lag.seconds") > 0);
            beforeEachFile = () -> {};
            landAll(worker);
        }
    }

    @Test
    void theLagIsUnknownWhileKafkaIsDown() throws Exception {
        try (TableWorker worker = worker(1 << 26, false)) {
            landAll(worker);
            topics.down = true;
            process.step();
            assertThat(gauge("weir.ingest.lag.records")).isNaN();
            assertThat(gauge("weir.ingest.lag.seconds")).isNaN();
            assertThat(gauge("weir.ingest.paused")).isOne();
            topics.down = false;
            landAll(worker);
            assertThat(gauge("weir.ingest.paused")).isZero();
        }
    }

    @Test
    void whileTheRegistryIsDownManyTablesLeaveTheirRecordsInKafka() throws Exception {
        AtomicBoolean down = new AtomicBoolean(true);
        RecordFormat json = JsonFormat.of(FieldRules.DEFAULT);
        RecordFormat format = (RecordFormat) Proxy.newProxyInstance(
                RecordFormat.class.getClassLoader(),
                new Class<?>[] {RecordFormat.class},
                (proxy, method, arguments) -> {
                    if (down.get() && method.getName().equals("widen") && !((List<?>) arguments[2]).isEmpty()) {
                        throw new RegistryUnavailableException("away", null);
                    }
                    return method.getName().equals("sampleSize") ? 1 : method.invoke(json, arguments);
                });
        Warehouse warehouse = new Warehouse(Stores.of(Map.of()), directory.toString(), Environment.system());
        try (SteppedWorker many = new SteppedWorker(topics, false, Clock.systemUTC())) {
            for (int i = 0; i < 10; i++) {
                TableName name = TableName.parse("db.t" + i);
                many.add(
                        warehouse.table(name),
                        new TableFeed(
                                TableSettings.defaults(name),
                                List.of("new"),
                                null,
                                () -> format,
                                Duration.ZERO,
                                false,
                                StartFrom.EARLIEST,
                                1,
                                0,
                                Shaping.NONE));
            }
            IntStream.range(0, 60).forEach(i -> many.step());
            assertThat(topics.fetched).as("some tables ask again").isGreaterThan(2 * Worker.RECORDS);
            down.set(false);
            Await.until("all have landed", () -> {
                IntStream.range(0, 20).forEach(i -> many.step());
                return many.tables.stream().allMatch(each -> each.report().rows() == ROWS / 2);
            });
        }
    }

    @Test
    void aJobThatMayNotWriteFailsAndKnowsNoLag() throws Exception {
        beforeEachFile = () -> {
            throw new AccessDeniedException("staging");
        };
        try (TableWorker worker = worker(1 << 26, true)) {
            stepUntil(worker, "it ends", worker::hasEnded);
            assertThat(worker.report().failure()).isEqualTo("no permission for staging");
            assertThat(gauge("weir.ingest.lag.records")).isNaN();
        }
    }

    @Test
    void aTopicThatAppearsLaterIsLandedWholeEvenFromTheLatest() throws Exception {
        TableFeed feed = Worker.feed(table.name(), Duration.ZERO, Topics.NAMES, StartFrom.LATEST);
        topics.exist = false;
        try (TableWorker worker = worker(feed, Rows.BUDGET, false)) {
            worker.step();
            topics.exist = true;
            landAll(worker);
        }
    }

    @Test
    void anUncheckedIoFailureIsAnOutage() throws Exception {
        AtomicInteger files = new AtomicInteger();
        beforeEachFile = () -> {
            if (files.incrementAndGet() == 2) {
                throw new UncheckedIOException(new IOException("away"));
            }
        };
        try (TableWorker worker = worker(1 << 26, false)) {
            landAll(worker);
        }
    }

    @Test
    void whatADeletedSpillFileHeldIsReadAgain() throws Exception {
        AtomicInteger deleted = new AtomicInteger();
        beforeEachFile = () -> {
            if (deleted.get() == 0 && Files.exists(directory.resolve("scratch"))) {
                try (Stream<Path> files = Files.walk(directory.resolve("scratch"))) {
                    deleted.set((int) files.filter(file -> file.toString().endsWith(".tmp"))
                            .count());
                }
                Scratch.deleteTree(directory.resolve("scratch"));
            }
        };
        try (TableWorker worker = worker(1, false)) {
            landAll(worker);
        }
        assertThat(deleted).hasPositiveValue();
    }

    @Test
    void aServiceWaitsOutADropAndGoesOnFromTheOffsetsThatItIsGiven() throws Exception {
        try (TableWorker worker = worker(1 << 26, false)) {
            landAll(worker);
            table.drop(false, table.head().version());
            stepUntil(worker, "it says so", () -> gauge("weir.table.stopped") == 1);
            assertThat(worker.report().failure()).contains("weir resume");
            assertThat(worker.hasEnded()).isFalse();

            table.reposition(Reposition.to(List.of(), false, table.head()));

            landAll(worker);
            assertThat(worker.report().failure()).isNull();
        }
    }
}
