package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.weir.base.Scratch;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real database feeds Kafka through Debezium's embedded engine. Each seed has a table, and they share the servers, the connector and the
 * kills. {@code -Dweir.debezium.seeds} says how many there are, and {@code -Dweir.debezium.firstSeed} where they start.
 */
@Tag("tools")
class DebeziumTest {
    private static final int FEW = 3;
    private static final int SEEDS = Integer.getInteger("weir.debezium.seeds", FEW);
    private static final long FIRST_SEED = Long.getLong("weir.debezium.firstSeed", 1);
    private static final int STEPS = 40;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    private final Random random = new Random(FIRST_SEED);
    private final List<SourceTable> tables = new ArrayList<>();
    private SourceDatabase database;
    private Pipeline weir;
    private WeirProcess service;
    private WeirProcess feed;

    @Test
    void postgreSql() throws Exception {
        mirror(new Postgres());
    }

    @Test
    void mariaDb() throws Exception {
        mirror(new MariaDb());
    }

    private void mirror(SourceDatabase source) throws Exception {
        try (source;
                Pipeline pipeline = new Pipeline(directory, 1)) {
            database = source;
            weir = pipeline;
            createTables();
            service = weir.start("run");
            feed = startFeed();
            try {
                workThroughTheInitialSnapshot();
                awaitEqual("the initial snapshot");
                addColumnsAndSnapshot(1);
                killEverything();
                awaitEqual("kills");
                addColumnsAndSnapshot(2);
                startAgainWithANewLog();
                awaitEqual("a new log", this::deleteMissingRows);
            } finally {
                feed.close();
            }
            assertThat(service.terminate()).isZero();
            for (SourceTable table : tables) {
                table.close();
                assertThat(weir.ok("dead-letters", copyOf(table), "--json").out())
                        .isEmpty();
            }
            weir.config(Pipeline.servers().config("1s")).ok("sync", "--once");
            assertThat(Pipeline.spark()
                            .rows("SELECT concat(id, ' edit = ', edit) FROM " + copyOf(tables.get(0)) + " ORDER BY id"))
                    .isNotEmpty()
                    .isEqualTo(tables.get(0).cells().stream()
                            .filter(cell -> cell.contains(" edit = "))
                            .toList());
        }
    }

    private void createTables() throws Exception {
        database.execute(
                "CREATE TABLE shop.signals (id varchar(64) PRIMARY KEY, type varchar(32), data varchar(2048))");
        StringBuilder config = new StringBuilder(
                Pipeline.servers().config("1s").replaceFirst("metastore:\n.*\n.*\n", "") + "tables:\n");
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            SourceTable table = new SourceTable(database, seed);
            tables.add(table);
            String topic = weir.name + ".shop." + table.name;
            Pipeline.servers().kafka().createTopic(topic, 1 + (int) (seed % 3));
            config.append("  %s: {topic: %s, format: json, key: [id], envelope: debezium, max_age: %ds%s}\n"
                    .formatted(copyOf(table), topic, 1 + SEEDS / 5, seed % 4 < 2 ? ", partition_by: [region]" : ""));
        }
        weir.config(config.toString());
    }

    private String copyOf(SourceTable table) {
        return weir.name + "." + table.name;
    }

    private WeirProcess startFeed() throws IOException {
        return ChangeFeedRig.start(
                database,
                weir,
                ".*\\.shop\\.seed\\d+",
                Map.of("signal.data.collection", "shop.signals", "incremental.snapshot.chunk.size", "16"));
    }

    private void work(int steps) throws Exception {
        for (int step = 0; step < steps; step++) {
            for (SourceTable table : tables) {
                table.step();
            }
            // Lets the connector act between two statements of a transaction.
            Thread.sleep(10);
        }
    }

    private void settle() throws Exception {
        for (SourceTable table : tables) {
            table.settle();
        }
    }

    private void workThroughTheInitialSnapshot() throws Exception {
        // A snapshot waits for the transactions that are open when it begins, so they are ended now and then.
        for (Instant deadline = deadline(); !feed.stderr().contains("Snapshot ended"); settle()) {
            assertThat(feed.isAlive() && Instant.now().isBefore(deadline))
                    .as(() -> ChangeFeedRig.lastWords(feed))
                    .isTrue();
            work(3);
            Thread.sleep(100L + 20L * SEEDS);
        }
        work(STEPS);
    }

    /** One kind of snapshot at a time, since Debezium gives up an incremental one that meets a blocking one's lock. */
    private void addColumnsAndSnapshot(int round) throws Exception {
        for (int parity : List.of(0, 1)) {
            List<SourceTable> ofOneKind =
                    tables.stream().filter(table -> table.seed % 2 == parity).toList();
            for (SourceTable table : ofOneKind) {
                table.addColumnWithDefault();
            }
            work(STEPS / 4);
            settle();
            for (SourceTable table : ofOneKind) {
                database.execute(table.snapshotSignal(round));
            }
            work(STEPS);
            awaitEqual("round " + round + " of snapshots on demand");
        }
    }

    private void killEverything() throws Exception {
        work(1 + random.nextInt(STEPS));
        for (SourceTable table : tables) {
            table.truncateByChance();
        }
        work(1 + random.nextInt(STEPS));
        feed.kill();
        service.kill();
        service = weir.start("run");
        work(STEPS / 2);
        for (SourceTable table : tables) {
            table.close();
        }
        database.crash();
        feed = startFeed();
        work(STEPS);
    }

    /** No event tells of the rows that are deleted meanwhile. */
    private void startAgainWithANewLog() throws Exception {
        feed.kill();
        for (SourceTable table : tables) {
            table.close();
        }
        database.loseLog();
        Scratch.deleteTree(directory.resolve("connector"));
        work(STEPS);
        feed = startFeed();
        workThroughTheInitialSnapshot();
    }

    private void deleteMissingRows(SourceTable table) {
        weir.ok("compact", copyOf(table), "--missing-rows", "delete");
    }

    private void awaitEqual(String after) throws Exception {
        // The service rests as long as a round of merges took, which many tables make long.
        awaitEqual(after, table -> {
            if (SEEDS > FEW) {
                weir.run("compact", copyOf(table));
            }
        });
    }

    private void awaitEqual(String after, Consumer<SourceTable> meanwhile) throws Exception {
        settle();
        for (SourceTable table : tables) {
            List<String> expected = table.cells();
            String copy = DuckDb.table(weir.home().resolveSibling(table.name));
            Instant deadline = deadline();
            for (String difference = table.difference(expected, copy);
                    !difference.isEmpty();
                    difference = table.difference(expected, copy)) {
                Thread.sleep(200);
                meanwhile.accept(table);
                if (Instant.now().isAfter(deadline) || !feed.isAlive() || !service.isAlive()) {
                    fail(
                            "after %s, seed %d differs: %s\nDebezium: %s\nWeir: %s",
                            after,
                            table.seed,
                            difference,
                            ChangeFeedRig.lastWords(feed),
                            ChangeFeedRig.lastWords(service));
                }
            }
        }
    }

    private static Instant deadline() {
        return Instant.now().plusSeconds(Long.getLong("weir.debezium.patience", 120) + 10L * SEEDS);
    }
}
