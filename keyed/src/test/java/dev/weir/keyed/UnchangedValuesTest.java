package dev.weir.keyed;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sql.Bench;
import dev.weir.table.definition.TableName;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes as PostgreSQL's connector sends them for a table with two large columns, against the table itself. */
class UnchangedValuesTest {
    private static final TableName NAME = TableName.parse("t");
    private static final int PARTITIONS = 2;

    @TempDir
    Path root;

    private Bench bench;
    private final Map<Integer, List<String>> database = new TreeMap<>();
    private final long[] offsets = new long[PARTITIONS];
    private long lsn;

    @BeforeEach
    void createChangeTable() throws IOException {
        bench = new Bench(root);
        ChangeTables.create(bench, "id:int,a:string,b:string", "source position");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    /** A null stands for the placeholder, which the merge also takes from among the values. */
    private String change(String operation, int id, String a, String b, Integer newKey) {
        String values = Stream.of(a, b)
                .map(value -> "'" + requireNonNullElse(value, "__debezium_unavailable_value") + "'")
                .collect(joining(", "));
        return "SELECT %d, %s, '%s', %d, %d, %d, %d, %d, 'postgresql', %s, 'pending'"
                .formatted(
                        id,
                        values,
                        operation,
                        lsn,
                        lsn,
                        offsets[id % PARTITIONS]++,
                        id % PARTITIONS,
                        lsn,
                        newKey == null ? "NULL" : "split('" + newKey + "', ',')");
    }

    private String write(int id, String a, String b) {
        lsn++;
        List<String> old = database.getOrDefault(id, List.of("", ""));
        database.put(id, List.of(requireNonNullElse(a, old.get(0)), requireNonNullElse(b, old.get(1))));
        return change("UPSERT", id, a, b, null);
    }

    private String delete(int id) {
        lsn++;
        database.remove(id);
        return change("DELETE", id, "", "", null);
    }

    private List<String> move(int from, int to, boolean withHeader) {
        lsn++;
        database.put(to, database.remove(from));
        return sendMove(from, to, withHeader);
    }

    /** Called again, it is the connector's replay: the same position at later offsets. */
    private List<String> sendMove(int from, int to, boolean withHeader) {
        return List.of(change("DELETE", from, "", "", withHeader ? to : null), change("UPSERT", to, null, null, null));
    }

    private List<String> merge(String... changes) throws IOException {
        bench.sql("INSERT INTO t__changes (id, a, b, weir_op, weir_version, weir_step, weir_offset, weir_partition,"
                + " weir_sent, weir_log, weir_new_key, weir_state) " + String.join(" UNION ALL ", changes));
        new Merger(bench.context(false), Map.of(NAME, new MergePace(Duration.ZERO, null)), new SimpleMeterRegistry())
                .merge(NAME);
        bench.sync.pass();
        return bench.onDisk("t", "id, a, b");
    }

    private Staleness staleness() throws IOException {
        return Staleness.of(bench.context(false).warehouse(), NAME);
    }

    private List<String> expected() {
        return database.entrySet().stream()
                .map(row -> row.getKey() + "|" + String.join("|", row.getValue()))
                .toList();
    }

    @Test
    void aDeadLetterGivesItsValuesToTheChangesThatOvertookIt() throws IOException {
        String insert = write(1, "a1", "b1");
        String older = write(1, "a2", null);
        String newer = write(1, "a3", null);
        assertThat(merge(write(1, null, null))).containsExactly("1|NULL|NULL");
        assertThat(merge(newer)).containsExactly("1|a3|NULL");
        assertThat(merge(older, insert, write(2, "x", "y"))).containsExactly("1|a3|b1", "2|x|y");

        String lost = write(2, "lost", null);
        merge(write(2, "kept", null), write(2, null, null));
        assertThat(merge(lost)).isEqualTo(expected());
    }

    @Test
    void rowsThatLackAValueAreCountedUntilTheyGetItOrGo() throws IOException {
        String insert = write(1, "a1", "b1");
        merge(write(1, null, null), write(2, "a2", null), write(3, null, "b3"), write(5, "a5", "b5"));
        assertThat(staleness().problems()).singleElement().asString().contains("null in 3 rows", "snapshot");
        merge(write(2, "again", null), write(5, null, null));
        assertThat(staleness().unknownValueRows()).isEqualTo(3);
        merge(insert, delete(3));
        assertThat(staleness().unknownValueRows()).isOne();

        List<String> lacking = move(2, 4, true);
        List<String> whole = move(5, 6, true);
        merge(lacking.get(0), whole.get(0));
        merge(lacking.get(1), whole.get(1));
        assertThat(staleness().unknownValueRows()).isOne();
        assertThat(merge(write(4, null, "b4"))).isEqualTo(expected());
        assertThat(staleness().problems()).isEmpty();
    }

    @Test
    void aRowKeepsItsValuesUnderANewKeyWhicheverHalfLandsFirst() throws IOException {
        merge(write(1, "a1", "b1"), write(3, "a3", "b3"), write(5, "a5", "b5"));
        List<String> deleteFirst = move(1, 2, true);
        merge(deleteFirst.get(0), write(1, "again", "again"));
        assertThat(merge(deleteFirst.get(1))).isEqualTo(expected());

        String update = write(3, "late", null);
        List<String> insertFirst = move(3, 4, true);
        merge(insertFirst.get(1));
        assertThat(merge(update, insertFirst.get(0))).isEqualTo(expected());

        List<String> chain = new ArrayList<>(move(5, 6, false));
        chain.add(write(6, null, "b6"));
        chain.addAll(move(6, 7, false));
        chain.addAll(move(7, 5, true));
        assertThat(merge(chain.toArray(String[]::new))).isEqualTo(expected()).contains("5|a5|b6");
    }

    @Test
    void aReplayedChangeOfKeyKeepsTheValues() throws IOException {
        for (int from = 0; from < 8; from++) {
            merge(write(from, "a" + from, "b" + from));
            List<String> twice = new ArrayList<>(move(from, from + 100, from % 2 == 0));
            twice.addAll(sendMove(from, from + 100, from % 2 == 0));
            int cut = List.of(4, 4, 2, 2, 3, 3, 1, 4).get(from);
            merge(twice.subList(0, cut).toArray(String[]::new));
            List<String> rest = new ArrayList<>(twice.subList(cut, 4));
            rest.add(write(99, "a", "b"));
            assertThat(merge(rest.toArray(String[]::new))).isEqualTo(expected());
        }
        assertThat(staleness().problems()).isEmpty();
    }

    @Test
    void randomChangesCutIntoMergesAnywhereGiveTheDatabase() throws IOException {
        Random random = new Random(Long.getLong("weir.seed", 5));
        List<String> changes = new ArrayList<>();
        for (int i = 0; i < 240; i++) {
            int id = random.nextInt(12);
            int other = random.nextInt(12);
            if (!database.containsKey(id)) {
                changes.add(write(id, "a" + i, "b" + i));
            } else if (random.nextInt(4) == 0) {
                changes.add(delete(id));
            } else if (!database.containsKey(other)) {
                changes.addAll(move(id, other, true));
                changes.addAll(random.nextInt(3) == 0 ? sendMove(id, other, true) : List.of());
            } else {
                changes.add(
                        write(id, random.nextInt(3) == 0 ? "a" + i : null, random.nextInt(3) == 0 ? "b" + i : null));
            }
            if (random.nextInt(20) == 0) {
                int cut = changes.size() - 1;
                // The last change waits for the next merge, though it be half of a change of key.
                List<String> landed = changes.subList(0, Math.max(1, cut));
                List<String> rows = merge(landed.toArray(String[]::new));
                landed.clear();
                assertThat(rows).noneMatch(row -> row.contains("NULL"));
            }
        }
        changes.add(write(99, "a", "b"));
        assertThat(merge(changes.toArray(String[]::new))).isEqualTo(expected());
    }
}
