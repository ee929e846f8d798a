package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.ingest.TableWorker;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Store;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Workers in one group, with different tables on the same two topics. Each table, and each worker's clients, is a process
 * of its own, so their steps interleave as those of threads do.
 */
class SharedTopicsSimulationTest {
    private static final int RECORDS = 24;
    private static final long MILLIS_A_RECORD = 400;
    private static final long STORM_MILLIS = RECORDS * MILLIS_A_RECORD / 2;
    /** A hand-over waits 90 s for a table that hangs, and a request of the storm may be on its way for longer. */
    private static final long SETTLE_MILLIS = 2 * Faults.UNBOUNDED + 200_000;

    @Test
    void eachTableGetsEachRecordOnceThoughOneHangsAndOneComesLate() throws IOException {
        SimulationTest.forEachSeed(
                Integer.getInteger("weir.firstSeed", 0), Integer.getInteger("weir.seeds", 60), seed -> {
                    try {
                        new Run(seed).storm();
                    } catch (AssertionError e) {
                        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
                    }
                });
    }

    @Test
    void tablesThatAreLevelShareTheirPolls() {
        Run run = new Run(1);
        SteppedWorker worker = run.worker(new CompositeMeterRegistry());
        Stream.of("a", "b", "c").forEach(table -> run.land(worker, table, 0));
        run.until(() -> Stream.of("a", "b", "c").allMatch(run::hasAll));
        assertThat(run.kafkas.get(0).fetched).isEqualTo(2 * RECORDS);
    }

    @Test
    void workersShareATableAndHandItOverWithNoCommitRefused() {
        for (int seed = 0; seed < 5; seed++) {
            Run run = new Run(seed);
            List<MeterRegistry> meters = new ArrayList<>();
            run.maxAge = Duration.ofSeconds(2);
            for (int i = 0; i < 3; i++) {
                meters.add(new SimpleMeterRegistry());
                run.land(run.worker(meters.get(i)), "a", i * STORM_MILLIS / 2);
            }
            run.until(() -> run.hasAll("a"));
            // What is on its way to a table as a partition leaves is dropped: two records at most, for each move.
            assertThat(run.kafkas.stream().mapToLong(kafka -> kafka.fetched).sum())
                    .isBetween(2L * RECORDS, 2L * RECORDS + 8);
            assertThat(meters)
                    .allMatch(each ->
                            each.get("weir.commit.refusals").functionCounter().count() == 0);
            assertThat(run.kafkas).filteredOn(kafka -> kafka.fetched > 0).hasSizeGreaterThan(1);
        }
    }

    private static final class Run {
        private final Random random;
        private final Scheduler scheduler = new Scheduler();
        private final long startMillis = scheduler.millis();
        private final Disk disk = new Disk(scheduler);
        private final Faults faults;
        private final WorkersGroup group = new WorkersGroup();
        private final List<Topics> kafkas = new ArrayList<>();
        private Duration maxAge = Duration.ZERO;
        private String hanging = "";
        private boolean over;

        Run(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            faults = new Faults(scheduler, random);
            faults.calm = true;
        }

        private long age() {
            return scheduler.millis() - startMillis;
        }

        void storm() {
            maxAge = Duration.ofMillis(random.nextInt(3) * MILLIS_A_RECORD);
            SteppedWorker first = worker(new CompositeMeterRegistry());
            SteppedWorker second = worker(new CompositeMeterRegistry());
            // With heavy records, tables that are a few apart need a consumer each.
            kafkas.forEach(kafka -> kafka.recordBytes = 1 << (random.nextBoolean() ? 4 : 22));
            Stream.of("both", "first", "hangs").forEach(table -> land(first, table, 0));
            Stream.of("both", "second").forEach(table -> land(second, table, random.nextLong(STORM_MILLIS)));
            land(first, "late", STORM_MILLIS + random.nextLong(STORM_MILLIS));
            faults.calm = false;
            scheduler.later(random.nextLong(STORM_MILLIS), group::expelAll);
            scheduler.later(STORM_MILLIS, () -> {
                faults.calm = true;
                hanging = "hangs";
            });
            until(() -> {
                if (Stream.of("both", "first", "second", "late").allMatch(this::hasAll)) {
                    hanging = "";
                }
                return age() > STORM_MILLIS && hanging.isEmpty() && hasAll("hangs");
            });
        }

        SteppedWorker worker(MeterRegistry meters) {
            Topics kafka = new Topics(random, List.of(""));
            kafka.group = group;
            kafka.end = () -> Math.min(RECORDS, age() / MILLIS_A_RECORD);
            kafkas.add(kafka);
            SteppedWorker worker = new SteppedWorker(
                    new WorkerSettings(kafka, Rows.BUDGET, meters, () -> {}, 1, false, Runnable::run, 1, null),
                    scheduler);
            repeat(0, worker::stepClients);
            return worker;
        }

        /** After a crash, the table starts again beside the others. */
        void land(SteppedWorker worker, String name, long afterMillis) {
            AtomicReference<TableWorker> current = new AtomicReference<>();
            repeat(afterMillis, () -> {
                if (current.get() == null) {
                    Table table = open(name);
                    current.set(worker.add(table, Worker.feed(table.name(), maxAge, Topics.NAMES)));
                }
                TableWorker table = current.get();
                unlessKilled(table::step);
                History.check(!table.hasEnded(), () -> "P1: " + table.report());
                while (scheduler.restart()) {
                    current.set(null);
                    unlessKilled(table::close);
                }
            });
        }

        private static void unlessKilled(Runnable step) {
            try {
                step.run();
            } catch (Scheduler.Killed e) {
                // The scheduler remembers.
            }
        }

        private Table open(String name) {
            Store faulty = new FaultyStore(disk, faults, null, true, Faults.UNBOUNDED);
            Store store = (Store) Proxy.newProxyInstance(
                    Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                        while (hanging.equals(name) && !over) {
                            scheduler.sleep(MILLIS_A_RECORD);
                        }
                        try {
                            return method.invoke(faulty, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
            return new HiveTable(
                    TableName.parse("db." + name),
                    store,
                    "/w/" + name,
                    new Environment(scheduler, random, duration -> scheduler.sleep(duration.toMillis())),
                    CatalogLimits.NONE);
        }

        private void repeat(long afterMillis, Runnable step) {
            scheduler.spawn(() -> {
                for (scheduler.sleep(afterMillis); !over; scheduler.sleep(1 + random.nextLong(pace()))) {
                    step.run();
                }
                return null;
            });
        }

        /** Long after the last record, only those that a slow request has held up have work left. */
        private long pace() {
            return Math.max(MILLIS_A_RECORD / 2, age() / 50);
        }

        void until(BooleanSupplier done) {
            scheduler.spawn(() -> {
                while (!done.getAsBoolean()) {
                    History.check(age() < 4 * SETTLE_MILLIS, () -> "ingest never ends; hanging: " + hanging);
                    scheduler.sleep(10 * pace());
                }
                over = true;
                return null;
            });
            scheduler.run();
        }

        boolean hasAll(String name) {
            List<String> rows = disk.filesUnder("/w/" + name).stream()
                    .filter(path -> path.matches("/w/\\w+/[^/]+\\.parquet"))
                    .flatMap(path -> Rows.decode(disk.get(path).content()).stream())
                    .toList();
            assertThat(rows).as("P1").doesNotHaveDuplicates();
            return rows.size() == 2 * (RECORDS - 1);
        }
    }
}
