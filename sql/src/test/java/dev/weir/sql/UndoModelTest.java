package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.table.Commit;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableName;
import dev.weir.table.history.Past;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random ingest, edits, compaction, undo and expiry, any of which may be killed at any write to the store, beside a model
 * that keeps whole copies of the table. {@code -Dweir.seeds} and {@code -Dweir.firstSeed} run others.
 */
class UndoModelTest {
    private static final int STEPS = 30;
    private static final TableName NAME = TableName.parse("t");

    @TempDir
    Path root;

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void theTableAlwaysMatchesItsModel(String format) throws IOException {
        int first = Integer.getInteger("weir.firstSeed", 1);
        for (int seed = first; seed < first + Integer.getInteger("weir.seeds", 3); seed++) {
            Run run = new Run(root.resolve("" + seed), format, new Random(seed * 7919L));
            try {
                run.run();
            } catch (AssertionError | IOException | RuntimeException e) {
                throw new AssertionError("seed " + seed + ", after\n" + String.join("\n", run.log), e);
            } finally {
                run.bench.close();
            }
        }
    }

    /** A column keeps its slot when it is renamed. */
    private static final class State {
        boolean exists = true;
        String type = "int";
        final Map<String, String> names = new TreeMap<>(Map.of("id", "id", "p", "p", "v", "v"));
        final Map<Integer, Map<String, Integer>> rows = new TreeMap<>();

        State copy() {
            State copy = new State();
            copy.exists = exists;
            copy.type = type;
            copy.names.putAll(names);
            rows.forEach((id, row) -> copy.rows.put(id, new HashMap<>(row)));
            return copy;
        }

        String columns() {
            return String.join(", ", names.values());
        }

        List<String> lines() {
            return rows.values().stream()
                    .map(row -> names.keySet().stream()
                            .map(slot -> Objects.toString(row.get(slot), "NULL"))
                            .collect(Collectors.joining("|")))
                    .toList();
        }
    }

    /** @param landed the slots in which rows that landed since have values */
    private record Earlier(State state, long millis, long version, Set<String> landed) {}

    private static final class Run {
        final List<String> log = new ArrayList<>();
        final HastyClock clock = new HastyClock();
        final Path root;
        final String format;
        final Random random;
        final Deque<Earlier> edits = new ArrayDeque<>();
        final Map<Long, State> versions = new TreeMap<>();
        AtomicInteger writesLeft;
        Bench bench;
        State state = new State();
        int nextId;
        long offsets;

        Run(Path root, String format, Random random) {
            this.root = root;
            this.format = format;
            this.random = random;
            start();
        }

        /** A new process. */
        void start() {
            writesLeft = new AtomicInteger(Integer.MAX_VALUE);
            Store mortal = MortalStore.of(writesLeft, random.nextBoolean());
            bench = new Bench(
                    root, location -> mortal, root.resolve("warehouse").toString(), clock.environment());
        }

        Table table() throws IOException {
            return bench.warehouse.table(NAME);
        }

        void create() throws IOException {
            bench.sql("CREATE TABLE t (id INT, v INT) PARTITIONED BY (p INT) STORED AS " + format);
            Head head = table().head();
            if (head.suspended()) {
                table().reposition(Reposition.to(head.sources().values(), false, head));
            }
            state = new State();
            edits.clear();
            versions.clear();
        }

        void run() throws IOException {
            create();
            for (int step = 0; step < STEPS; step++) {
                int choice = random.nextInt(100);
                if (choice < 8) {
                    log.add("seven hours pass");
                    clock.skip(Duration.ofHours(random.nextInt(4) == 0 ? 28 : 7));
                    mayBeKilled(() -> bench.sync.pass());
                } else if (choice < 32 || !state.exists) {
                    undo();
                } else if (choice < 55) {
                    land();
                } else if (choice < 68) {
                    log.add("compact");
                    mayBeKilled(() -> assertThat(bench.compact()).allMatch(outcome -> outcome.problem() == null));
                } else {
                    edit();
                }
                check();
            }
            while (!edits.isEmpty() && undo()) {
                check();
            }
            checkNothingIsLeftOnceItHasExpired();
        }

        void mayBeKilled(Task.Work work) throws IOException {
            if (random.nextInt(3) == 0) {
                writesLeft.set(1 + random.nextInt(random.nextBoolean() ? 8 : 25));
            }
            try {
                work.run();
            } catch (MortalStore.Killed | IOException | RuntimeException e) {
                if (writesLeft.get() > 0) {
                    throw e;
                }
            }
            if (writesLeft.get() > 0) {
                writesLeft.set(Integer.MAX_VALUE);
                return;
            }
            log.add("  killed");
            bench.close();
            start();
            clock.skip(Duration.ofSeconds(11));
        }

        /** Returns whether it committed. */
        boolean commits(Task.Work work) throws IOException {
            Edit.Last before = table().head().edited();
            mayBeKilled(work);
            return !Objects.equals(before, table().head().edited());
        }

        List<Map<String, Integer>> newRows() {
            List<Map<String, Integer>> rows = new ArrayList<>();
            for (int count = 1 + random.nextInt(12); count > 0; count--) {
                Map<String, Integer> row = new TreeMap<>();
                state.names.keySet().forEach(slot -> row.put(slot, random.nextInt(100)));
                row.put("id", nextId++);
                row.put("p", random.nextInt(5) / 2);
                rows.add(row);
            }
            return rows;
        }

        static String values(List<Map<String, Integer>> rows, String open, String close, String between) {
            return rows.stream()
                    .map(row ->
                            row.values().stream().map(String::valueOf).collect(Collectors.joining(",", open, close)))
                    .collect(Collectors.joining(between));
        }

        void land() throws IOException {
            List<Map<String, Integer>> rows = newRows();
            log.add("land " + rows);
            mayBeKilled(() -> bench.land("t", router -> {
                Batch batch = new Batch(router.columns());
                Map<String, String> slots = new HashMap<>();
                state.names.forEach((slot, name) -> slots.put(name, slot));
                rows.forEach(row -> JavaValues.addRow(
                        batch,
                        batch.columns.names().stream()
                                .map(name -> (long) row.get(slots.get(name)))
                                .toList()));
                router.add(batch);
            }));
            if (table().head().offsets("id", 0).end() > offsets) {
                offsets++;
                for (Map<String, Integer> row : rows) {
                    state.rows.put(row.get("id"), row);
                    edits.forEach(edit -> edit.state.rows.put(row.get("id"), new HashMap<>(row)));
                }
                edits.forEach(edit -> edit.landed.addAll(state.names.keySet()));
            }
        }

        void edit() throws IOException {
            State next = state.copy();
            String statement = statement(next);
            log.add(statement);
            List<Commit> commits = bench.past("t").commits();
            long version = commits.get(commits.size() - 1).version();
            if (commits(() -> bench.sql(statement))) {
                edits.push(new Earlier(state.copy(), clock.millis(), version, new HashSet<>()));
                state = next;
            }
        }

        String statement(State next) throws IOException {
            int p = random.nextInt(3);
            int every = 2 + random.nextInt(8);
            String v = state.names.get("v");
            List<Map<String, Integer>> hit = next.rows.values().stream()
                    .filter(row -> row.get("id") % every == 0)
                    .toList();
            List<Map<String, Integer>> fresh = newRows();
            String where = " WHERE id % " + every + " = 0";
            String extra = state.names.keySet().stream()
                    .filter(slot -> slot.startsWith("x"))
                    .findFirst()
                    .orElse(null);
            switch (random.nextInt(15)) {
                case 0, 1 -> {
                    hit.forEach(row -> row.merge("v", 1, Integer::sum));
                    return "UPDATE t SET " + v + " = " + v + " + 1" + where;
                }
                case 2 -> {
                    hit.forEach(row -> row.put("p", p));
                    return "UPDATE t SET p = " + p + where;
                }
                case 3, 4 -> {
                    hit.forEach(row -> next.rows.remove(row.get("id")));
                    return "DELETE FROM t" + where;
                }
                case 5 -> {
                    hit.forEach(row -> row.put("v", -1));
                    return "MERGE INTO t USING (SELECT id FROM t" + where
                            + ") s ON t.id = s.id WHEN MATCHED THEN UPDATE SET " + v + " = -1";
                }
                case 6, 7 -> {
                    boolean overwrites = random.nextInt(3) == 0;
                    next.rows
                            .values()
                            .removeIf(row -> overwrites
                                    && fresh.stream()
                                            .anyMatch(other -> other.get("p").equals(row.get("p"))));
                    fresh.forEach(row -> next.rows.put(row.get("id"), row));
                    if (random.nextBoolean()) {
                        return "INSERT " + (overwrites ? "OVERWRITE" : "INTO") + " t (" + state.columns() + ") VALUES "
                                + values(fresh, "(", ")", ",");
                    }
                    Path file = Files.writeString(
                            root.resolve(nextId + ".csv"),
                            state.columns().replace(" ", "") + "\n" + values(fresh, "", "\n", ""));
                    return "LOAD DATA INPATH '" + file + "' " + (overwrites ? "OVERWRITE " : "") + "INTO TABLE t";
                }
                case 8 -> {
                    next.rows.clear();
                    return "TRUNCATE t";
                }
                case 9 -> {
                    next.rows.values().removeIf(row -> row.get("p") == p);
                    return "ALTER TABLE t DROP IF EXISTS PARTITION (p = " + p + ")";
                }
                case 10 -> {
                    next.exists = false;
                    return "DROP TABLE t";
                }
                case 11 -> {
                    boolean widens = random.nextInt(3) == 0;
                    next.type = widens ? "bigint" : state.type;
                    next.names.put("v", "v" + nextId);
                    return "ALTER TABLE t CHANGE " + v + " v" + nextId + " " + next.type;
                }
                default -> {
                    if (extra == null || random.nextInt(3) == 0) {
                        next.names.put("x" + nextId, "x" + nextId);
                        return "ALTER TABLE t ADD COLUMNS (x" + nextId + " INT)";
                    }
                    next.names.remove(extra);
                    return "ALTER TABLE t DROP COLUMN " + extra;
                }
            }
        }

        boolean isYoung(Earlier edit) {
            return clock.millis() - edit.millis < bench.keepHistory.toMillis();
        }

        /** Returns false if it is refused, as the model says that it must be. */
        boolean undo() throws IOException {
            log.add("undo");
            Earlier edit = edits.peek();
            if (edit == null || !isYoung(edit) || (!edit.state.type.equals(state.type) && !edit.landed.isEmpty())) {
                assertThatThrownBy(() -> bench.undo("t"))
                        .isInstanceOf(WeirException.class)
                        .hasMessageFindingMatch(
                                edit != null && isYoung(edit)
                                        ? "have no place"
                                        : "has expired|no edit to undo|new table has taken|there is no table");
                if (!state.exists) {
                    create();
                }
                return false;
            }
            if (commits(() -> bench.undo("t"))) {
                edits.pop();
                for (String slot : state.names.keySet()) {
                    if (!edit.state.names.containsKey(slot) && edit.landed.contains(slot)) {
                        edit.state.names.put(slot, slot);
                        edits.forEach(earlier -> earlier.state.names.put(slot, slot));
                    }
                }
                state = edit.state;
            }
            return true;
        }

        void check() throws IOException {
            Head head = table().head();
            assertThat(head.exists()).isEqualTo(state.exists);
            assertThat(head.offsets("id", 0)).isEqualTo(OffsetSet.below(offsets));
            assertThat(head.suspended()).isEqualTo(!state.exists && offsets > 0);
            if (state.exists) {
                StructType columns = head.requireDefinition().columns();
                assertThat(columns.names()).containsExactlyInAnyOrderElementsOf(state.names.values());
                assertThat(columns.find(state.names.get("v")).type()).hasToString(state.type);
                assertThat(read(TableView.latest(table()), state)).isEqualTo(state.lines());
            }
            if (state.exists || isYoung(edits.element())) {
                checkAnEarlierState();
            }
        }

        /** Without DuckDB, which would take most of the test's time. */
        static List<String> read(TableView view, State model) throws IOException {
            List<String> lines = new ArrayList<>();
            StructType columns = new StructType(model.names.values().stream()
                    .map(view.definition().columns()::find)
                    .toList());
            for (DataFile file : view.files()) {
                try (ParquetFile input = view.open(file)) {
                    for (BatchReader reader = new BatchReader(input, columns); reader.next(); ) {
                        for (int row = 0; row < reader.batch().size; row++) {
                            List<Object> values = new ArrayList<>(JavaValues.row(reader.batch(), row));
                            values.set(
                                    columns.indexOf("p"),
                                    PartitionPath.values(file.partition()).get(0));
                            lines.add(values.stream()
                                    .map(value -> Objects.toString(value, "NULL"))
                                    .collect(Collectors.joining("|")));
                        }
                    }
                }
            }
            lines.sort(Comparator.comparing(line -> Integer.valueOf(line.substring(0, line.indexOf('|')))));
            return lines;
        }

        /** It is right or refused, and never refused from just before a young edit on. */
        void checkAnEarlierState() throws IOException {
            Past past = bench.past("t");
            List<Commit> commits = past.commits();
            if (state.exists) {
                versions.put(commits.get(commits.size() - 1).version(), state.copy());
            }
            if (versions.isEmpty()) {
                return;
            }
            long version = List.copyOf(versions.keySet())
                    .get(versions.size() - 1 - random.nextInt(Math.min(12, versions.size())));
            State then = versions.get(version);
            try {
                assertThat(read(past.atVersion(version), then))
                        .as("version " + version)
                        .isEqualTo(then.lines());
            } catch (WeirException e) {
                assertThat(e).hasMessageContaining("is not kept").hasMessageContaining("the nearest state");
                assertThat(edits).as("version " + version).noneMatch(edit -> isYoung(edit) && edit.version <= version);
            }
        }

        void checkNothingIsLeftOnceItHasExpired() throws IOException {
            for (int turn = 0; turn < 4; turn++) {
                bench.sync.pass();
                clock.skip(Duration.ofHours(25));
            }
            check();
            assertThat(table().historyBytes()).isZero();
            if (state.exists) {
                assertThat(bench.sql("SELECT " + state.columns() + " FROM t ORDER BY id"))
                        .isEqualTo(state.lines());
                state.names.keySet().removeIf(slot -> slot.startsWith("x"));
            }
            if (state.exists && format.equals("PARQUET")) {
                assertThat(bench.onDisk("t", state.columns())).isEqualTo(state.lines());
            }
            try (Stream<Path> files = Files.walk(root.resolve("warehouse"))) {
                assertThat(files.map(Path::toString)
                                .filter(path ->
                                        path.matches(".*\\.(parquet|kept|staged)") && !path.contains("-deletes")))
                        .hasSize((int) table().snapshot().files().count());
            }
        }
    }
}
