package dev.weir.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL gets new tables while one entry mirrors it, in each table format, and Weir is killed again and again. */
@Tag("tools")
class MirrorTest {
    private static final long SEED = Long.getLong("weir.mirror.seed", 1);
    private static final int KILLS = Integer.getInteger("weir.mirror.kills", 3);
    /** It only ends a test that is stuck. */
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("weir.debezium.patience", 300));

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    private final Random random = new Random(SEED);
    private final List<SourceTable> tables = new ArrayList<>();
    private final List<Mirror> mirrors = new ArrayList<>();
    private Postgres database;
    private WeirProcess feed;
    private int steps;

    private static final class Mirror {
        final Pipeline weir;
        final boolean iceberg;
        WeirProcess service;

        Mirror(Pipeline weir, String prefix, String format) throws IOException {
            this.weir = weir;
            this.iceberg = format.equals("iceberg");
            // The pattern also matches the topic of transactions.
            weir.config(Pipeline.servers().config("1s").replaceFirst("metastore:\n( .*\n)+", "")
                    + """
                    defaults: {format: json, max_age: 1s, table_format: %s}
                    tables:
                      shop.{name}:
                        topic_pattern: .*%s\\.(shop\\.)?(?<name>.+)
                        envelope: debezium
                    """.formatted(format, prefix));
            service = weir.start("run");
        }

        Path home(String table) {
            return weir.directory.resolve("warehouse/shop.db/" + table);
        }

        /** The table for DuckDB. Iceberg's own library says which files and deletes are live. */
        String copy(String table) throws IOException {
            if (!iceberg) {
                return DuckDb.table(home(table));
            }
            Set<String> data = new TreeSet<>();
            Set<String> deletes = new TreeSet<>();
            try (var tasks = new HadoopTables(new Configuration())
                    .load(home(table).toString())
                    .newScan()
                    .planFiles()) {
                for (FileScanTask task : tasks) {
                    data.add(task.file().location());
                    task.deletes().forEach(file -> deletes.add(file.location()));
                }
            }
            return "(FROM read_parquet(" + list(data)
                    + ", union_by_name = true, filename = true, file_row_number = true) live"
                    + (deletes.isEmpty()
                            ? ""
                            : " ANTI JOIN (SELECT file_path, pos FROM read_parquet(" + list(deletes)
                                    + ")) ON parse_filename(file_path) = parse_filename(live.filename) AND pos = live.file_row_number")
                    + ")";
        }

        private static String list(Collection<String> files) {
            return files.stream()
                    .map(file -> DuckDb.literal(file.replaceFirst("^file:/+", "/")))
                    .collect(joining(", ", "[", "]"));
        }
    }

    @Test
    void oneEntryMirrorsADatabaseThatGrows() throws Exception {
        try (Postgres postgres = new Postgres();
                Pipeline hive = new Pipeline(Files.createDirectory(directory.resolve("hive")), 1);
                Pipeline iceberg = new Pipeline(Files.createDirectory(directory.resolve("iceberg")), 1)) {
            database = postgres;
            tables.add(new SourceTable(database, SEED));
            mirrors.add(new Mirror(hive, hive.name, "hive"));
            mirrors.add(new Mirror(iceberg, hive.name, "iceberg"));
            feed = ChangeFeedRig.start(database, hive, ".*", Map.of("provide.transaction.metadata", "true"));
            try {
                awaitEqual(tables.get(0));
                database.execute(
                        "CREATE TABLE shop.visits (page text, n int)",
                        "CREATE TABLE shop.\"Lines\" (\"Order\" int, line int, n int, PRIMARY KEY (\"Order\", line))");
                for (int kill = 1; kill <= KILLS; kill++) {
                    if (kill <= 2) {
                        tables.add(new SourceTable(database, SEED + kill));
                    }
                    killWhileItCommits();
                }
                work();
                for (SourceTable table : tables) {
                    awaitEqual(table);
                    table.close();
                }
                awaitEqual("visits", "shop.visits", "SELECT page, n FROM %s ORDER BY 1, 2");
                awaitEqual("lines", "shop.\"Lines\"", "SELECT \"Order\", line, n FROM %s ORDER BY 1, 2");
            } finally {
                feed.close();
            }
            assertThat(Pipeline.servers().kafka().admin().listTopics().names().get())
                    .contains(hive.name + ".transaction", "__debezium-heartbeat." + hive.name);
            for (Mirror mirror : mirrors) {
                checkAtRest(mirror);
            }
        }
    }

    private void work() throws Exception {
        for (int i = 0; i < 5; i++, steps++) {
            for (SourceTable table : tables) {
                table.step();
            }
            // Equal rows, which a table with no key keeps apart.
            database.execute(
                    "INSERT INTO shop.visits VALUES ('p" + random.nextInt(3) + "', " + steps / 4 + ")",
                    "INSERT INTO shop.\"Lines\" VALUES (" + random.nextInt(4) + ", " + random.nextInt(4) + ", " + steps
                            + ") ON CONFLICT (\"Order\", line) DO UPDATE SET n = " + steps,
                    "DELETE FROM shop.\"Lines\" WHERE n = " + (steps - 1 - random.nextInt(20)));
        }
    }

    /** However slow the machine, each process has landed something before it dies, and has more in hand. */
    private void killWhileItCommits() throws Exception {
        for (Mirror mirror : mirrors) {
            long before = commits(mirror);
            await(mirror, () -> {
                work();
                return commits(mirror) > before + 1 ? "" : "it commits nothing";
            });
            work();
            Thread.sleep(random.nextInt(1000));
            mirror.service.kill();
            mirror.service = mirror.weir.start("run");
        }
    }

    private long commits(Mirror mirror) throws IOException {
        Path ledger = mirror.home(tables.get(0).name + "__changes.weir/ledger");
        try (Stream<Path> entries = Files.list(ledger)) {
            return entries.count();
        }
    }

    private void awaitEqual(SourceTable table) throws Exception {
        table.settle();
        List<String> expected = table.cells();
        assertThat(expected).isNotEmpty();
        for (Mirror mirror : mirrors) {
            await(mirror, () -> table.difference(expected, mirror.copy(table.name)));
        }
    }

    private void awaitEqual(String table, String source, String query) throws Exception {
        List<String> expected = database.rows(query.formatted(source));
        assertThat(expected).isNotEmpty();
        for (Mirror mirror : mirrors) {
            await(mirror, () -> {
                List<String> actual = Pipeline.DUCK.rows(query.formatted(mirror.copy(table)));
                return actual.equals(expected) ? "" : table + " has " + actual + ", not " + expected;
            });
        }
    }

    /** @param shortfall is empty once there is none */
    private void await(Mirror mirror, Callable<String> shortfall) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            String missing;
            try {
                missing = shortfall.call();
            } catch (IOException | RuntimeException e) {
                // The table is not there yet, or is in the middle of a merge.
                missing = e.toString();
            }
            if (missing.isEmpty()) {
                return;
            }
            assertThat(feed.isAlive()
                            && mirror.service.isAlive()
                            && Instant.now().isBefore(deadline))
                    .as(
                            "%s: %s\nDebezium: %s\nWeir: %s",
                            mirror.weir.directory,
                            missing,
                            ChangeFeedRig.lastWords(feed),
                            ChangeFeedRig.lastWords(mirror.service))
                    .isTrue();
            Thread.sleep(500);
        }
    }

    private void checkAtRest(Mirror mirror) throws Exception {
        assertThat(Pipeline.get(mirror.service, "/metrics").lines().filter(line -> line.startsWith("# HELP")))
                .anyMatch(line -> line.contains("weir_merge_changes_total"))
                .anyMatch(line -> line.contains("weir_sync_moves_total"))
                .allMatch(line -> line.matches("# HELP \\w+ +\\S.*"), "has help text");
        assertThat(mirror.service.terminate()).isZero();
        mirror.weir.ok("verify");
        assertThat(mirror.weir.ok("status", "--json").json())
                .allMatch(table -> table.path("problems").isEmpty()
                        && table.path("dead_letters").asInt() == 0)
                .map(table -> table.path("table").asText())
                .filteredOn(name -> !name.endsWith("__changes"))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Stream.of("lines", "visits"), tables.stream().map(table -> table.name))
                        .map(name -> "shop." + name)
                        .toList());
    }
}
