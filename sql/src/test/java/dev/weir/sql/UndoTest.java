package dev.weir.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.Commit;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.change.DeadLetterFiles;
import dev.weir.table.change.Widener;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.history.Undo;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link UndoModelTest} does not vary: times, loads, other writers, refusals, and what is kept. */
class UndoTest {
    private final HastyClock clock = new HastyClock();
    private Path root;
    private Bench bench;

    @BeforeEach
    void start(@TempDir Path directory) {
        root = directory;
        bench = new Bench(root, Stores.of(Map.of()), root.resolve("warehouse").toString(), clock.environment());
    }

    @AfterEach
    void stop() throws IOException {
        bench.close();
    }

    private Table create(String format) throws IOException {
        bench.sql("CREATE TABLE t (id INT, v INT) STORED AS " + format);
        bench.land("t", "SELECT range::INT AS id, 10 * range::INT AS v FROM range(1, 9)");
        return bench.warehouse.table(TableName.parse("t"));
    }

    private String sums(String from) throws IOException {
        return bench.sql("SELECT count(*), sum(v) FROM " + from).get(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void rowsArePutBackFromAnEarlierStateOfTheSameTable(String format) throws IOException {
        create(format);
        Commit before = bench.past("t").commits().get(1);
        clock.skip(Duration.ofMinutes(10));
        bench.sql("DELETE FROM t WHERE id = 1; UPDATE t SET v = 0 WHERE id = 2");
        String byVersion = "t FOR SYSTEM_VERSION AS OF " + before.version();
        String byTime = "t for system_time as of '" + before.time() + "'";
        assertThat(sums(byTime)).isEqualTo("8|360");
        assertThat(sums("t old FOR SYSTEM_TIME AS OF '" + before.time().replace(' ', 'T')
                        + "Z' + INTERVAL 11 MINUTES WHERE old.v > 0"))
                .isEqualTo("6|330");
        assertThat(bench.sql("SELECT * FROM " + byVersion + " EXCEPT SELECT * FROM t ORDER BY 1"))
                .containsExactly("1|10", "2|20");

        bench.sql("INSERT INTO t SELECT * FROM " + byTime + " WHERE id = 1");
        bench.sql("MERGE INTO t USING " + byVersion
                + " AS old ON t.id = old.id AND t.v = 0 WHEN MATCHED THEN UPDATE SET v = old.v");
        assertThat(sums("t")).isEqualTo("8|360");

        bench.sql("TRUNCATE t; INSERT OVERWRITE t SELECT * FROM " + byVersion + "; UPDATE t SET v = 0");
        bench.sql("UPDATE t SET v = old.v FROM " + byVersion + " old WHERE t.id = old.id");
        assertThat(sums("t")).isEqualTo("8|360");

        clock.skip(Duration.ofHours(25));
        bench.sync.pass();
        assertThatThrownBy(() -> sums(byVersion))
                .hasMessageContaining("is not kept")
                .hasMessageContaining("the nearest state that can be read is version "
                        + bench.warehouse.table(TableName.parse("t")).head().version());
        assertThatThrownBy(() -> bench.undo("t")).hasMessageFindingMatch("it has expired|no edit to undo");
    }

    @Test
    void aMomentThatNamesNoStateIsRefused() throws IOException {
        create("PARQUET");
        bench.sql("CREATE VIEW w AS SELECT * FROM t");
        Map.of(
                        "t FOR SYSTEM_VERSION AS OF 99",
                                "has no version 99; the nearest state that can be read is version 2",
                        "t FOR SYSTEM_TIME AS OF '2001-01-01'", "the nearest state that can be read is version 1",
                        "t FOR SYSTEM_TIME AS OF 2", "takes a time",
                        "t FOR SYSTEM_TIME AS OF 'yesterday'", "yesterday",
                        "t FOR SYSTEM_VERSION AS OF 1.5", "takes a whole number",
                        "t FOR SYSTEM_VERSION AS OF (SELECT max(id) FROM t)", "cannot read a table",
                        "t FOR VERSION AS OF 2", "FOR SYSTEM_VERSION AS OF",
                        "w FOR SYSTEM_VERSION AS OF 2", "is a view",
                        "u FOR SYSTEM_VERSION AS OF 2", "there is no table")
                .forEach((from, message) ->
                        assertThatThrownBy(() -> sums(from)).as(from).hasMessageContaining(message));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aLoadThatWasUndoneCanBeLoadedAgainAndNoOther(String format) throws IOException {
        create(format);
        Files.writeString(Files.createDirectory(root.resolve("in")).resolve("a.csv"), "id,v\n20,1\n");
        String load = "LOAD DATA INPATH '" + root.resolve("in") + "' INTO TABLE t";
        bench.sql(load);
        Files.writeString(root.resolve("in/b.csv"), "id,v\n21,2\n");
        bench.sql(load);
        bench.undo("t");
        bench.sql("DROP TABLE t");
        bench.undo("t");
        assertThat(sums("t")).isEqualTo("9|361");
        bench.sql(load);
        assertThat(sums("t")).isEqualTo("10|363");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aRetentionPassIsUndone(String format) throws IOException {
        TableName name = TableName.parse("t");
        bench.sql("CREATE TABLE t (v INT) PARTITIONED BY (dt DATE) STORED AS " + format
                + "; INSERT INTO t VALUES (1, '2001-01-01'), (2, '2999-01-01')");
        bench.configure(name, WriteOptions.DEFAULT, List.of(), Duration.ofDays(1));
        bench.compact();
        assertThat(sums("t")).isEqualTo("1|2");
        assertThat(Undo.run(bench.context(true), name).counts()).isEqualTo(new Commit.Counts(1, 0, 1, 0));
        assertThat(sums("t")).isEqualTo("1|2");
        assertThat(bench.undo("t").edit().edit()).isEqualTo(Edit.RETENTION);
        assertThat(sums("t")).isEqualTo("2|3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aColumnComesBackInItsPlace(String format) throws IOException {
        create(format);
        bench.sql("ALTER TABLE t DROP COLUMN id");
        bench.land("t", "SELECT 5 AS v");
        bench.undo("t");
        assertThat(bench.sql("SELECT * FROM t ORDER BY v LIMIT 2")).containsExactly("NULL|5", "1|10");
    }

    @Test
    void onlyAnEditedTableKeepsAnythingAndItsDirectoryStaysPlain() throws IOException {
        Table table = create("PARQUET");
        bench.land("t", "SELECT 9 AS id, 90 AS v");
        bench.compact();
        assertThat(Path.of(table.layout().history())).doesNotExist();
        assertThatThrownBy(() -> bench.undo("t")).hasMessageContaining("has no edit to undo");

        DataFile old = bench.files("t").get(0);
        Object inode = Files.getAttribute(Path.of(table.location(), old.name()), "unix:ino");
        bench.sql("UPDATE t SET v = 0");
        assertThat(table.historyBytes()).isEqualTo(old.bytes());
        bench.undo("t");
        assertThat(Path.of(table.location()).toFile().list())
                .containsExactly(bench.files("t").get(0).name());
        assertThat(Files.getAttribute(
                        Path.of(table.location(), bench.files("t").get(0).name()), "unix:ino"))
                .isEqualTo(inode);

        bench.keepHistory = Duration.ZERO;
        bench.sql("DELETE FROM t WHERE id = 1");
        assertThat(Path.of(table.layout().history())).doesNotExist();
    }

    @Test
    void anIcebergTablesMetadataStaysSmallWhileAnEditIsKept() throws IOException {
        Table table = create("ICEBERG");
        bench.sql("DELETE FROM t WHERE id = 1");
        for (int turn = 0; turn < 3; turn++) {
            bench.land("t", "SELECT 0 AS id, 1 AS v");
            bench.compact();
            clock.skip(Duration.ofHours(3));
            bench.sync.pass();
        }
        Path metadata = Path.of(table.location(), "metadata");
        assertThat(Files.readString(metadata.resolve(
                        "v" + Files.readString(metadata.resolve("version-hint.text")) + ".metadata.json")))
                .containsOnlyOnce("manifest-list");
        assertThat(table.historyBytes()).isPositive();
        bench.undo("t");
        assertThat(sums("t")).isEqualTo("11|363");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aDroppedTablesNameIsFreeAndItsRowsCanStillBeRead(String format) throws IOException {
        long version = create(format).head().version();
        bench.sql("DROP TABLE t; CREATE TABLE t (other STRING) STORED AS " + format);
        assertThatThrownBy(() -> bench.undo("t"))
                .hasMessageContaining("a new table has taken the name")
                .hasMessageContaining("FOR SYSTEM_VERSION AS OF " + version);
        assertThat(sums("t FOR SYSTEM_VERSION AS OF " + version)).isEqualTo("8|360");
    }

    @Test
    void theHistoryOfATableWhoseNameHasMovedExpires() throws IOException {
        Path data = Path.of(create("ICEBERG").location(), "data");
        bench.sql("DROP TABLE t; CREATE TABLE t (other STRING)");
        clock.skip(Duration.ofHours(25));
        bench.sync.pass();
        assertThat(data).doesNotExist();
    }

    @Test
    void aHiveTableInTheDirectoryOfADroppedIcebergTableHasNoneOfItsRows() throws IOException {
        Table table = create("PARQUET");
        bench.sync.convertToIceberg(table);
        TableDefinition hive = table.head().requireDefinition().withProperties(Map.of());
        bench.sql("DROP TABLE t");
        table.define(none -> hive);
        bench.sync.pass();
        assertThat(sums("t")).isEqualTo("0|NULL");
        assertThat(bench.onDisk("t", "id")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void nothingBeforeAPurgeIsUndoneOrRead(String format) throws IOException {
        long version = create(format).head().version();
        bench.sql("DELETE FROM t WHERE id = 1");
        bench.sync.purge(TableName.parse("t"), true);
        assertThatThrownBy(() -> bench.undo("t")).hasMessageContaining("purge");
        assertThatThrownBy(() -> sums("t FOR SYSTEM_VERSION AS OF " + version)).hasMessageContaining("is not kept");
        bench.sql("DELETE FROM t");
        bench.undo("t");
        assertThat(sums("t")).isEqualTo("7|350");
    }

    @ParameterizedTest
    @CsvSource({"PARQUET, 7", "ICEBERG, 7", "PARQUET, 9007199254740993"})
    void aWideningSinceTheEditCostsNoUndoAndRoundsNothing(String format, long price) throws IOException {
        bench.sql("CREATE TABLE t (v BIGINT) STORED AS " + format + "; INSERT INTO t VALUES (1), (" + price
                + "); DELETE FROM t WHERE v > 1");
        new Widener(() -> bench.context(false), Long.MAX_VALUE)
                .widen(bench.warehouse.table(TableName.parse("t")), new Outgrown("v", Primitive.BIGINT, "10.5", null));
        bench.land("t", "SELECT 10.5::DOUBLE AS v");
        if (price == 7) {
            bench.undo("t");
            assertThat(sums("t")).isEqualTo("3|18.5");
        } else {
            assertThatThrownBy(() -> bench.undo("t")).hasMessageContaining("cannot undo");
            assertThat(sums("t")).isEqualTo("2|11.5");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void deadLettersComeBackWithADroppedTableAndGoWithItsPurge(String format) throws IOException {
        Table table = create(format);
        for (String letter : List.of("\"lost\"", "\"kept\"", "\"also\"")) {
            try (PendingAppend append = table.append(table.head().layout())) {
                append.setAside(List.of((letter + "\n").getBytes(UTF_8)));
                append.commit();
            }
        }
        new DeadLetterFiles(table).discard(line -> line.contains("lost"));
        for (int turn = 0; turn < 2; turn++) {
            bench.sql("DROP TABLE t");
            bench.sync.pass();
            bench.undo("t");
            bench.sync.pass();
            List<String> letters = new ArrayList<>();
            for (long version : table.head().deadLetters().keySet()) {
                letters.addAll(table.deadLetters(version));
            }
            assertThat(letters).containsExactly("\"kept\"", "\"also\"");
        }
        bench.sql("DROP TABLE t");
        bench.sync.purge(table.name(), true);
        assertThat(filesWith("\"kept\"")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"PARQUET, false", "PARQUET, true", "ICEBERG, false", "ICEBERG, true"})
    void deadLettersComeBackOnceWhereverTheUndoIsKilled(String format, boolean historyExpires) throws IOException {
        Table table = create(format);
        try (PendingAppend append = table.append(table.head().layout())) {
            append.setAside(List.of("\"kept\"\n".getBytes(UTF_8)));
            append.commit();
        }
        boolean killed = true;
        for (int writes = 1; killed; writes++) {
            bench.sql("DROP TABLE t");
            Store mortal = MortalStore.of(new AtomicInteger(writes), true);
            try (Bench dying = new Bench(root, location -> mortal, bench.warehouse.root(), clock.environment())) {
                Undo.run(dying.context(false), table.name());
                killed = false;
            } catch (MortalStore.Killed e) {
                clock.skip(Duration.ofMinutes(1));
            }
            if (!table.head().exists()) {
                bench.undo("t");
            }
            if (historyExpires) {
                clock.skip(Duration.ofDays(2));
                table.maintain();
            }
            assertThat(table.head().deadLetterCount()).as("write %d", writes).isOne();
            for (long version : table.head().deadLetters().keySet()) {
                assertThat(table.deadLetters(version)).containsExactly("\"kept\"");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aPurgeReachesWhatStayedUnderEarlierNames(String format) throws IOException {
        bench.sql("CREATE TABLE a (v INT) PARTITIONED BY (p STRING) STORED AS " + format
                + "; INSERT INTO a VALUES (1, 'secret'), (2, 'open'); ALTER TABLE a RENAME TO b"
                + "; INSERT INTO b VALUES (3, 'open'); ALTER TABLE b RENAME TO t; DELETE FROM t WHERE v = 1");
        assertThat(filesWith("secret")).anyMatch(path -> path.contains("default.db/a"));
        bench.sync.purge(TableName.parse("t"), true);
        assertThat(filesWith("secret")).isEmpty();
        assertThat(sums("t")).isEqualTo("2|5");

        bench.sql("CREATE TABLE a (v INT) STORED AS " + format + "; INSERT INTO a VALUES (4); DROP TABLE a");
        assertThat(bench.sync.purge(TableName.parse("t"), true))
                .anyMatch(place -> place.contains("weir purge default.a"));
        bench.undo("a");
        assertThat(sums("a")).isEqualTo("1|4");
    }

    private List<String> filesWith(String text) throws IOException {
        List<String> found = new ArrayList<>();
        Store store = bench.warehouse.store();
        for (String path : store.walk(bench.warehouse.root()).keySet()) {
            if ((path + new String(store.read(path), ISO_8859_1)).contains(text)) {
                found.add(path);
            }
        }
        return found;
    }

    @Test
    void aTableThatTheConfigMakesLeavesADroppedIcebergTablesFilesAlone() throws IOException {
        Table dropped = create("ICEBERG");
        TableName name = dropped.name();
        StructType columns = dropped.head().requireDefinition().columns();
        Path file = Path.of(dropped.snapshot().files().findFirst().orElseThrow().name());
        bench.sql("DROP TABLE t");
        bench.settings.put(
                name,
                new TableSettings(
                        name,
                        columns,
                        List.of(),
                        ZoneOffset.UTC,
                        WriteOptions.DEFAULT,
                        List.of(),
                        null,
                        false,
                        TableSettings.KEEP_HISTORY));
        bench.sql("INSERT INTO t VALUES (1, 5)");
        bench.sync.pass();
        assertThat(sums("t")).isEqualTo("1|5");
        assertThat(file).exists();
    }

    @Test
    void anOwnersFilesAreTakenBackWhereTheyLie() throws IOException {
        Path theirs = Files.createDirectories(root.resolve("theirs/p=1")).resolve("000000_0");
        bench.duck.execute("COPY (SELECT 7 AS v) TO " + DuckDb.literal(theirs.toString()) + " (FORMAT parquet)");
        byte[] content = Files.readAllBytes(theirs);
        bench.sql("CREATE EXTERNAL TABLE t (v INT) PARTITIONED BY (p INT) LOCATION '" + root.resolve("theirs") + "'");
        for (String edits : List.of(
                "DROP TABLE t",
                "ALTER TABLE t DROP PARTITION (p = 1)",
                "ALTER TABLE t DROP PARTITION (p = 1); INSERT INTO t VALUES (1, 1)")) {
            bench.sql(edits);
            for (int count = edits.split(";").length; count > 0; count--) {
                bench.undo("t");
            }
            bench.sync.pass();
            assertThat(sums("t")).as(edits).isEqualTo("1|7");
            assertThat(theirs).hasBinaryContent(content);
            assertThat(theirs.getParent().toFile().list()).hasSize(1);
        }
        bench.sql("UPDATE t SET v = 0");
        bench.undo("t");
        assertThat(bench.onDisk("t", "v")).containsExactly("7");
    }

    @Test
    void anotherEnginesInsertStaysAndItsDeleteIsNotTakenBack() throws IOException {
        Path theirs = Path.of(create("PARQUET").location(), "000000_0");
        bench.sql("DELETE FROM t WHERE id = 1; DELETE FROM t WHERE id = 2");
        bench.duck.execute(
                "COPY (SELECT 9 AS id, 1 AS v) TO " + DuckDb.literal(theirs.toString()) + " (FORMAT parquet)");
        bench.undo("t");
        assertThat(sums("t")).isEqualTo("8|351");
        Files.delete(theirs);
        assertThatThrownBy(() -> bench.undo("t"))
                .hasMessageContaining("(other engine")
                .hasMessageContaining("has changed the same partitions");
    }

    @Test
    void aDropIsNotUndoneOnceItsOffsetsHaveMoved() throws IOException {
        Table table = create("PARQUET");
        bench.sql("DROP TABLE t");
        table.reposition(Reposition.to(List.of(), false, table.head()));
        assertThatThrownBy(() -> bench.undo("t")).hasMessageContaining("weir resume has moved its Kafka offsets");
    }
}
