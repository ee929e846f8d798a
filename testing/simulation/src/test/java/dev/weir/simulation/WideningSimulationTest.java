package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.json.JsonFormat;
import dev.weir.ingest.TableWorker;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.change.Readers;
import dev.weir.table.change.Widener;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Store;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Workers that pause and die widen one column several times, on both formats, while the others go on appending. */
class WideningSimulationTest {
    private static final TableName NAME = TableName.parse("db.t");
    private static final List<String> PRICES = List.of(
            "10", "-20", "10.5", "", "1e-5", "9007199254740993", "0.12345678901234567", "1.000000000000000000001");
    private static final long STEP_MILLIS = 100_000;

    @Test
    void everyValueLandsOnceAndUnchanged() throws IOException {
        AtomicInteger rewritten = new AtomicInteger();
        int seeds = Integer.getInteger("weir.seeds", 16);
        SimulationTest.forEachSeed(Integer.getInteger("weir.firstSeed", 0), seeds, seed -> {
            try {
                rewritten.addAndGet(new Run(seed).run() > 0 ? 1 : 0);
            } catch (AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
        });
        assertThat(rewritten.get()).as("runs in which a column was widened").isGreaterThan(seeds / 2);
    }

    private static final class Run implements Readers {
        private final Random random;
        private final Scheduler scheduler = new Scheduler();
        private final Disk disk = new Disk(scheduler);
        private final Faults faults;
        private final TableSettings settings;
        private final long start = scheduler.millis();
        private long layout;

        Run(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            faults = new Faults(scheduler, random);
            settings = new TableSettings(
                    NAME,
                    StructType.EMPTY,
                    List.of(PartitionKey.identity("p")),
                    ZoneOffset.UTC,
                    WriteOptions.DEFAULT,
                    List.of(),
                    null,
                    seed % 2 == 0,
                    TableSettings.KEEP_HISTORY);
        }

        /** Returns the commit of the last widening, or 0. */
        long run() {
            for (int i = 0; i < 3; i++) {
                scheduler.spawn(() -> {
                    while (scheduler.millis() < start + (PRICES.size() + 1) * STEP_MILLIS) {
                        try {
                            work(open(), false);
                        } catch (Scheduler.Killed | IOException e) {
                            scheduler.restart();
                            scheduler.sleep(1_000);
                        }
                    }
                    return null;
                });
            }
            scheduler.run();
            faults.calm = true;
            scheduler.spawn(() -> {
                work(open(), true);
                check(TableView.latest(open().table(NAME)));
                return null;
            });
            scheduler.run();
            return layout;
        }

        private Warehouse open() {
            Store store = new FaultyStore(disk, faults, null, true, Faults.UNBOUNDED);
            Environment environment =
                    new Environment(scheduler, random, duration -> scheduler.sleep(duration.toMillis()));
            return new Warehouse(
                    location -> store,
                    "/w",
                    environment,
                    CatalogLimits.NONE,
                    hive -> new AnyFormatTable(hive, location -> store, () -> null));
        }

        private void work(Warehouse warehouse, boolean toTheEnd) throws IOException {
            Topics topics = new Topics(random, List.of("p=a", "p=b"));
            topics.members = offset -> "\"o\": {\"prices\": [" + PRICES.get((int) offset) + "]}, ";
            topics.end = () -> Math.min(PRICES.size(), 1 + (scheduler.millis() - start) / STEP_MILLIS);
            Widener widener = new Widener(
                    () -> new WriteContext(warehouse, name -> settings, Rows.BUDGET, this, false),
                    Widener.MAX_TABLE_BYTES);
            try (SteppedWorker process = new SteppedWorker(
                    new WorkerSettings(
                            topics,
                            Rows.BUDGET,
                            new CompositeMeterRegistry(),
                            () -> {},
                            1,
                            toTheEnd,
                            Runnable::run,
                            1,
                            widener),
                    scheduler)) {
                TableWorker worker = process.add(
                        warehouse.table(NAME),
                        new TableFeed(
                                settings,
                                Topics.NAMES,
                                null,
                                () -> JsonFormat.of(FieldRules.DEFAULT),
                                Duration.ZERO,
                                false,
                                StartFrom.EARLIEST,
                                1,
                                0,
                                Shaping.NONE));
                for (int i = 0; i < (toTheEnd ? 10_000 : 60) && !worker.hasEnded(); i++) {
                    scheduler.sleep(process.step().isZero() ? 1 : 2_000);
                }
                assertThat(worker.report().failure()).isNull();
            }
        }

        private void check(TableView view) throws IOException {
            List<String> rows = new ArrayList<>();
            StructType columns = view.definition().dataColumns();
            for (DataFile file : view.files()) {
                try (ParquetFile input = view.open(file)) {
                    assertThat(input.footer().schema)
                            .as("a file has the table's types")
                            .anyMatch(element -> element.getPrecision() == 38 && element.getScale() == 21);
                    for (BatchReader reader = new BatchReader(input, columns); reader.next(); ) {
                        for (int row = 0; row < reader.batch().size; row++) {
                            List<Object> values = JavaValues.row(reader.batch(), row);
                            rows.add(line(
                                    values.get(1).toString(),
                                    values.get(0).toString().replaceAll("[\\[\\]]", "")));
                        }
                    }
                }
            }
            assertThat(rows)
                    .containsExactlyInAnyOrderElementsOf(Topics.NAMES.stream()
                            .flatMap(topic -> IntStream.range(0, PRICES.size())
                                    .filter(offset -> offset != Worker.MALFORMED)
                                    .mapToObj(offset -> line(topic + offset, PRICES.get(offset))))
                            .toList());
            layout = view.snapshot().head().layout();
        }

        private static String line(String id, String price) {
            return id + " " + new BigDecimal(price).stripTrailingZeros().toPlainString();
        }

        @Override
        public void adopt(Table table) {}

        @Override
        public void show(Table table) {}

        @Override
        public void putStatistics(Table table, Map<String, ColumnSummary> columns) {}
    }
}
