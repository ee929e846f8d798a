package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.table.CrossCheck;
import dev.weir.table.HiveTable;
import dev.weir.table.Layout;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Workers, rewrites, maintenance and slow readers on an Iceberg table, which in half of the runs is converted under them. */
class IcebergSimulationTest {
    private static final long HOUR = 3_600_000;
    /** The library stamps snapshots with the real time, so from here every one is old enough to expire. */
    private static final long START = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();

    private static final TableName NAME = TableName.parse("db.t");
    private static final Layout LAYOUT = new Layout("/w/db.db/t");
    private static final TableDefinition DEFINITION =
            new TableDefinition(StructType.parse("id:string,p:string"), List.of(PartitionKey.identity("p")));
    private static final List<String> PARTITIONS = List.of("p=a", "p=b");

    private interface Step {
        void run(Table table) throws IOException;
    }

    @Test
    void thePromisesHoldUnderEverySeed() throws IOException {
        int seeds = Integer.getInteger("weir.seeds", 30);
        AtomicInteger rewrites = new AtomicInteger();
        SimulationTest.forEachSeed(Integer.getInteger("weir.firstSeed", 0), seeds, seed -> {
            try {
                rewrites.addAndGet(new Run(seed).run());
            } catch (AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
        });
        assertThat(rewrites.get())
                .as("a simulation in which nothing happens proves nothing")
                .isGreaterThanOrEqualTo(seeds / 2);
    }

    private static final class Run {
        private final Random random;
        private final Scheduler scheduler = new Scheduler();
        private final Disk disk = new Disk(scheduler);
        private final Faults faults;
        private final boolean renames;
        private final long end;
        private final Map<Table, Worker> workers = new LinkedHashMap<>();
        /** Rows that some query has returned. */
        private final Set<String> shown = new HashSet<>();

        private int rewrites;

        Run(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            faults = new Faults(scheduler, random);
            renames = random.nextBoolean();
            end = START + 4 * HOUR;
        }

        int run() {
            boolean converts = random.nextBoolean();
            calmly(table -> {
                scheduler.sleep(START - scheduler.millis());
                table.define(none -> converts ? DEFINITION : DEFINITION.asIceberg());
            });
            process(HOUR, table -> table.define(TableDefinition::asIceberg));
            for (int i = 0; i < 2; i++) {
                process(HOUR / 2, table -> worker(table).poll());
                process(HOUR, this::rewrite);
                process(HOUR, Table::maintain);
                process(HOUR / 2, this::query);
            }
            scheduler.run();
            calmly(this::settle);
            return rewrites;
        }

        private void calmly(Step step) {
            faults.calm = true;
            scheduler.spawn(() -> {
                step.run(open());
                return null;
            });
            scheduler.run();
            faults.calm = false;
        }

        private void process(long longestRest, Step step) {
            scheduler.spawn(() -> {
                for (Table table = open();
                        scheduler.millis() < end;
                        table = scheduler.restart() || random.nextInt(8) == 0 ? open() : table) {
                    scheduler.sleep(random.nextLong(random.nextBoolean() ? longestRest : 1_000) + HOUR / 100);
                    try {
                        step.run(table);
                    } catch (Scheduler.Killed | IOException | CommitRefusedException e) {
                        // The next step tries again.
                    }
                }
                return null;
            });
        }

        private Table open() {
            Store store = new FaultyStore(disk, faults, null, renames, Faults.UNBOUNDED);
            Environment environment =
                    new Environment(scheduler, random, duration -> scheduler.sleep(duration.toMillis()));
            return new AnyFormatTable(
                    new HiveTable(NAME, store, LAYOUT.location(), environment, CatalogLimits.NONE),
                    location -> store,
                    () -> null);
        }

        private Worker worker(Table table) {
            return workers.computeIfAbsent(table, first -> new Worker(table, random, PARTITIONS));
        }

        /** Now and then it stalls for so long that its files are taken for abandoned. */
        private void rewrite(Table table) throws IOException {
            TableView view = TableView.latest(table);
            List<DataFile> inputs = view.snapshot()
                    .files()
                    .filter(file -> random.nextInt(3) > 0)
                    .toList();
            if (inputs.isEmpty() || !view.definition().isIceberg()) {
                return;
            }
            try (PendingRewrite rewrite =
                    view.rewrite(random.nextBoolean() ? Rewrite.Operation.COMPACT : Rewrite.Operation.UPDATE)) {
                Map<String, List<String>> rows = new TreeMap<>();
                for (DataFile input : inputs) {
                    rewrite.retire(input);
                    try (ParquetFile file = rewrite.openInput(input)) {
                        rows.computeIfAbsent(input.partition(), first -> new ArrayList<>())
                                .addAll(Rows.read(file));
                    }
                }
                for (String partition : rows.keySet()) {
                    Rows.write(rows.get(partition), rewrite.sink(partition, null));
                }
                scheduler.sleep(random.nextInt(5) == 0 ? random.nextLong(3 * HOUR) : 0);
                rewrite.expect(CrossCheck.rows(DataFile.rows(inputs)));
                rewrite.commit();
                rewrites++;
            }
        }

        private void query(Table table) throws IOException {
            Set<String> earlier = Set.copyOf(shown);
            Snapshot snapshot = table.snapshot();
            if (snapshot.head().isIceberg()) {
                scheduler.sleep(random.nextLong(HOUR / 2));
                List<String> rows = rowsOf(snapshot.files().map(DataFile::name));
                assertThat(rows).as("P1, P3").doesNotHaveDuplicates().containsAll(earlier);
                shown.addAll(rows);
            }
        }

        private List<String> rowsOf(Stream<String> paths) {
            return paths.flatMap(path -> {
                        History.check(disk.get(path) != null, () -> "P3: a query lost " + path);
                        return Rows.decode(disk.get(path).content()).stream();
                    })
                    .toList();
        }

        private void settle(Table table) throws IOException {
            workers.values().forEach(Worker::dropBuffers);
            table.define(TableDefinition::asIceberg);
            for (int i = 0; worker(table).poll(); i++) {
                History.check(i < 100, () -> "P1: ingest never ends");
            }
            worker(table).dropBuffers();
            for (int i = 0; i < 5; i++) {
                scheduler.sleep(HOUR + 1);
                table.maintain();
            }
            List<String> live = table.snapshot().files().map(DataFile::name).toList();
            table.snapshot()
                    .files()
                    .forEach(file -> assertThat(rowsOf(Stream.of(file.name())))
                            .as("the rows of %s", file.partition())
                            .allMatch(row -> PARTITIONS
                                    .get(Integer.parseInt(row.substring(3)) % PARTITIONS.size())
                                    .equals(file.partition())));
            Stream<String> deadLetters =
                    table.head().deadLetters().keySet().stream().map(LAYOUT::deadLetters);
            assertThat(rowsOf(Stream.concat(live.stream(), deadLetters)))
                    .as("P1")
                    .containsExactlyInAnyOrderElementsOf(Worker.records());
            assertThat(disk.filesUnder(LAYOUT.location() + "/data")).as("P4").isSubsetOf(live);
            assertThat(disk.list(LAYOUT.staging())).as("P4").isEmpty();
        }
    }
}
