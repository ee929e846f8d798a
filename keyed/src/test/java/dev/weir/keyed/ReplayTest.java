package dev.weir.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sql.Bench;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A model of a connector that lags, snapshots and goes back in its log, and of partitions that land out of step. */
class ReplayTest {
    private static final int PARTITIONS = 3;
    private static final int KEYS = 12;

    private record Logged(String operation, int id, int number, int server) {}

    @TempDir
    Path root;

    private final List<Logged> log = new ArrayList<>();
    private final Map<Integer, Integer> database = new TreeMap<>();
    private final List<List<String>> topic =
            Stream.<List<String>>generate(ArrayList::new).limit(PARTITIONS).toList();
    private int server;
    private int next;
    private int clock;
    private int partitionsInUse = PARTITIONS - 1;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("weir.replay.seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theTableEndsEqualToTheDatabase(int seed) throws IOException {
        Random random = new Random(new Random(seed).nextLong());
        for (int step = 0; step < 300; step++) {
            int dice = random.nextInt(100);
            if (dice < 35) {
                write(dice == 0 ? "TRUNCATE" : dice < 10 ? "DELETE" : "UPSERT", random.nextInt(KEYS));
            } else if (dice < 94) {
                streamOne();
            } else if (dice < 97) {
                next = Math.max(0, next - random.nextInt(12));
            } else if (dice < 98) {
                database.forEach((id, number) -> send(new Logged("UPSERT", id, number, server), next, "'true'"));
            } else if (dice < 99) {
                server++;
            } else {
                partitionsInUse = PARTITIONS;
            }
        }
        while (next < log.size()) {
            streamOne();
        }

        try (Bench bench = new Bench(root)) {
            landAndMerge(bench, random);
            assertThat(bench.sql("SELECT id, n FROM t ORDER BY id"))
                    .isEqualTo(database.entrySet().stream()
                            .map(row -> row.getKey() + "|" + row.getValue())
                            .toList());
        }
    }

    private void write(String operation, int id) {
        switch (operation) {
            case "TRUNCATE" -> database.clear();
            case "DELETE" -> database.remove(id);
            default -> database.put(id, log.size());
        }
        log.add(new Logged(operation, id, log.size(), server));
    }

    private void streamOne() {
        if (next < log.size()) {
            send(log.get(next), ++next, "NULL");
        }
    }

    private void send(Logged change, int position, String snapshot) {
        int partition = change.id() % partitionsInUse;
        topic.get(partition)
                .add("(%s, %d, '%s', %d, 0, %d, %d, %d, 'server %d', %s, 'pending')"
                        .formatted(
                                change.operation().equals("TRUNCATE") ? "NULL" : change.id(),
                                change.number(),
                                change.operation(),
                                position,
                                topic.get(partition).size(),
                                partition,
                                ++clock,
                                change.server(),
                                snapshot));
    }

    private void landAndMerge(Bench bench, Random random) throws IOException {
        ChangeTables.create(bench, "id:int,n:int", "source position");
        while (topic.stream().anyMatch(partition -> !partition.isEmpty())) {
            List<String> landed = new ArrayList<>();
            for (List<String> partition : topic) {
                List<String> some = partition.subList(0, Math.min(partition.size(), random.nextInt(40)));
                landed.addAll(some);
                some.clear();
            }
            if (!landed.isEmpty()) {
                bench.sql(
                        "INSERT INTO t__changes (id, n, weir_op, weir_version, weir_step, weir_offset, weir_partition, weir_sent, weir_log,"
                                + " weir_snapshot, weir_state) VALUES " + String.join(", ", landed));
                bench.session(false).attempt(context -> KeyedMerge.run(context, TableName.parse("t"), tally -> {}));
                if (random.nextInt(3) == 0) {
                    bench.session(false).attempt(context -> {
                        KeyedMerge.hashKeys(context, TableName.parse("t"));
                        return null;
                    });
                }
            }
        }
    }
}
