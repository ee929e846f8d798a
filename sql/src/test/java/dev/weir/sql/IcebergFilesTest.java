package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Parallel;
import dev.weir.compactor.Compactor;
import dev.weir.compactor.Outcome;
import dev.weir.table.TableView;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deletes, field ids and bounds. Iceberg's library commits for another engine, and DuckDB writes its files. */
class IcebergFilesTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "a", Types.StringType.get()),
            Types.NestedField.optional(3, "b", Types.StringType.get()),
            Types.NestedField.optional(4, "p", Types.IntegerType.get()));

    @TempDir
    Path root;

    private Bench bench;
    private org.apache.iceberg.Table theirs;

    @BeforeEach
    void attach() throws IOException {
        bench = new Bench(root);
        String location = root.resolve("theirs").toString();
        theirs = new HadoopTables(new Configuration())
                .create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("p").build(), location);
        bench.sync.attach(TableName.parse("t"), location);
        sql("INSERT INTO t (id, a, b, p) SELECT CAST(i AS INT), 'a', 'b', CAST(i DIV 100 AS INT) FROM range(200) r(i)");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    private List<String> sql(String script) throws IOException {
        List<String> lines = bench.sql(script);
        theirs.refresh();
        return lines;
    }

    private List<FileScanTask> tasks() throws IOException {
        theirs.refresh();
        try (CloseableIterable<FileScanTask> tasks =
                theirs.newScan().includeColumnStats().planFiles()) {
            List<FileScanTask> all = new ArrayList<>();
            tasks.forEach(all::add);
            return all;
        }
    }

    private String deleteFiles() {
        theirs.refresh();
        return theirs.currentSnapshot().summary().get("total-delete-files");
    }

    private FileMetadata.Builder deletes(String query, String ids, int partition) throws IOException {
        Path file = Files.createTempFile(root, "", ".parquet");
        bench.duck.execute("COPY (" + query + ") TO " + DuckDb.literal(file) + " (FIELD_IDS {" + ids + "})");
        return FileMetadata.deleteFileBuilder(theirs.spec())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(Long.parseLong(bench.duck.row("SELECT count(*) FROM (" + query + ")")))
                .withPartitionPath("p=" + partition);
    }

    @Test
    void smallEditsMarkRowsAndCompactionFoldsTheMarksIn() throws IOException {
        List<DataFile> before = bench.files("t");
        sql(
                "DELETE FROM t WHERE id IN (0, 150); UPDATE t SET a = 'new' WHERE id IN (0, 7); UPDATE t SET p = 0 WHERE id = 199");
        assertThat(bench.files("t")).containsAll(before);
        assertThat(deleteFiles()).isEqualTo("2");
        assertThat(tasks().stream().flatMap(task -> task.deletes().stream()).map(DeleteFile::recordCount))
                .containsExactly(2L, 2L);
        String facts = "SELECT p, count(*), sum(id), count(nullif(a, 'a')) FROM t GROUP BY p ORDER BY p";
        List<String> expected = List.of("0|100|5149|1", "1|98|14601|0");
        assertThat(sql("SHOW TABLE STATS t"))
                .map(line -> line.split("\\|", -1)[1])
                .containsExactly("100", "98", "198");
        assertThat(bench.sync
                        .verify(bench.warehouse.table(TableName.parse("t")))
                        .totals()
                        .rows())
                .isEqualTo(198);
        assertThat(sql(facts)).isEqualTo(expected);

        sql("UPDATE t SET b = 'all' WHERE p = 1");
        assertThat(deleteFiles()).isEqualTo("1");
        assertThat(sql(facts)).isEqualTo(expected);
        assertThat(bench.compact()).noneMatch(outcome -> outcome.action() == Outcome.Action.FAILED);
        assertThat(deleteFiles()).isEqualTo("0");
        assertThat(bench.compact()).isEmpty();
        assertThat(sql(facts)).isEqualTo(expected);
    }

    @Test
    void aPurgeTakesWhatAnotherEngineDeletedOrDroppedAndNamesWhatATagKeeps() throws IOException {
        FileMetadata.Builder keys = deletes("SELECT 5 id", "id: 1", 0).ofEqualityDeletes(1);
        theirs.newRowDelta().addDeletes(keys.build()).commit();
        theirs.updateSchema().deleteColumn("b").commit();
        theirs.manageSnapshots()
                .createTag("kept", theirs.currentSnapshot().snapshotId())
                .commit();
        List<DataFile> before =
                TableView.latest(bench.warehouse.table(TableName.parse("t"))).files();
        TableName name = TableName.parse("t");

        new Compactor(bench.context(false), new SimpleMeterRegistry()).scrub(name);
        assertThat(bench.sync.purge(name, false)).anyMatch(place -> place.startsWith("1 earlier snapshot"));
        assertThat(before).hasSize(2).allMatch(file -> Files.exists(Path.of(file.name())));
        theirs.refresh();
        theirs.manageSnapshots().removeTag("kept").commit();
        assertThat(bench.sync.purge(name, false)).hasSize(1);

        assertThat(before).noneMatch(file -> Files.exists(Path.of(file.name())));
        assertThat(Path.of(keys.build().location())).doesNotExist();
        assertThat(deleteFiles()).isEqualTo("0");
        assertThat(theirs.snapshots()).hasSize(1);
        assertThat(tasks().stream().mapToLong(task -> task.file().recordCount()).sum())
                .isEqualTo(199);
        assertThat(sql("SELECT count(*), min(a) FROM t WHERE id <> 5")).containsExactly("199|a");
    }

    @Test
    void othersDeletesApplyOnlyToEarlierRows() throws IOException {
        String path = tasks().stream()
                .filter(task -> task.file().partition().get(0, Integer.class) == 0)
                .findFirst()
                .orElseThrow()
                .file()
                .location();
        String position = bench.duck.row(
                "SELECT file_row_number FROM " + DuckDb.literal(Stores.normalize(path)) + " WHERE id = 5");
        theirs.newRowDelta()
                .addDeletes(deletes(
                                "SELECT '" + path + "' file_path, " + position + "::BIGINT pos",
                                "file_path: 2147483546, pos: 2147483545",
                                0)
                        .ofPositionDeletes()
                        .build())
                .addDeletes(deletes("SELECT unnest([1, 2, 101]) AS other_name, 0 p", "other_name: 1, p: 4", 0)
                        .ofEqualityDeletes(1, 4)
                        .build())
                .commit();
        sql("INSERT INTO t (id, a, p) VALUES (2, 'again', 0)");
        assertThat(sql("SHOW PARTITIONS t").get(0)).startsWith("p=0|100|");
        String query = "SELECT id, a FROM t WHERE id IN (1, 2, 5, 101) ORDER BY id";
        for (String statement :
                List.of("SELECT 1", "DELETE FROM t WHERE id = 9", "ALTER TABLE t CHANGE id id BIGINT")) {
            sql(statement);
            assertThat(sql(query)).as(statement).containsExactly("2|again", "101|a");
        }
        assertThat(sql("SELECT count(*) FROM t")).containsExactly("197");
    }

    @Test
    void columnsFollowTheirIdsThroughQueriesRewritesAndARename() throws IOException {
        theirs.updateSchema().deleteColumn("a").commit();
        theirs.updateSchema().renameColumn("b", "a").commit();
        theirs.updateSchema().addColumn("b", Types.LongType.get()).commit();
        sql(
                "INSERT INTO t (id, a, b, p) VALUES (200, 'b', 1, 1); DELETE FROM t WHERE id = 3; UPDATE t SET b = 2 WHERE p = 1 AND id < 200");
        String query = "SELECT a, b, count(*) FROM %s GROUP BY a, b ORDER BY b";
        List<String> expected = List.of("b|1|1", "b|2|100", "b|NULL|99");
        assertThat(sql(query.formatted("t"))).isEqualTo(expected);
        bench.sql("ALTER TABLE t RENAME TO u");
        assertThat(bench.sql(query.formatted("u"))).isEqualTo(expected);
    }

    @Test
    void aRequiredColumnTakesNoNull() {
        assertThatThrownBy(() -> sql("INSERT INTO t (a, p) VALUES ('x', 0)")).hasMessageContainingAll("id", "required");
    }

    @Test
    void manifestsHaveBoundsByWhichAQueryPassesOverFiles() throws IOException {
        sql("ALTER TABLE t ADD COLUMNS (f DOUBLE, g DOUBLE, d DECIMAL(9,2), ts TIMESTAMP);"
                + "INSERT INTO t (id, a, f, g, d, ts, p) VALUES (300, 'abcdefghijklmnopqrstuvwxyz', CAST('nan' AS DOUBLE), 1, -1.5, '2027-01-01', 7),"
                + " (301, NULL, 2, 3, 20, '2027-01-02', 7)");
        org.apache.iceberg.DataFile file = tasks().stream()
                .map(FileScanTask::file)
                .filter(each -> each.recordCount() == 2)
                .findFirst()
                .orElseThrow();
        Map<String, String> bounds = new TreeMap<>();
        file.lowerBounds()
                .forEach((id, low) -> bounds.put(
                        theirs.schema().findColumnName(id),
                        Conversions.fromByteBuffer(theirs.schema().findType(id), low) + " "
                                + Conversions.fromByteBuffer(
                                        theirs.schema().findType(id),
                                        file.upperBounds().get(id))));
        assertThat(bounds)
                .containsAllEntriesOf(Map.of(
                        "id",
                        "300 301",
                        "a",
                        "abcdefghijklmnop abcdefghijklmnoq",
                        "g",
                        "1.0 3.0",
                        "d",
                        "-1.50 20.00",
                        "ts",
                        "1798761600000000 1798848000000000",
                        "p",
                        "7 7"));
        assertThat(file.nullValueCounts()).containsEntry(2, 1L).containsEntry(3, 2L);
        assertThat(new InclusiveMetricsEvaluator(theirs.schema(), Expressions.isNaN("f")).eval(file))
                .isTrue();
        assertThat(new InclusiveMetricsEvaluator(theirs.schema(), Expressions.equal("f", 2.0)).eval(file))
                .isTrue();

        for (DataFile other : bench.files("t")) {
            if (other.rows() > 2) {
                Files.writeString(Path.of(other.name()), "a query that opens this fails");
            }
        }
        for (String condition : List.of(
                "id > 300.5",
                "ts > '2027-01-01 12:00:00' AND id >= 250",
                "d = 20 AND a IS NULL AND id BETWEEN 200 AND 99999999999")) {
            assertThat(sql("SELECT id FROM t WHERE " + condition)).as(condition).containsExactly("301");
        }
    }

    @Test
    void racingEditsOfOneFileLoseNothing() throws IOException {
        Parallel.forEach(List.of(1, 2, 3), 3, id -> {
            try (Bench own = new Bench(root)) {
                own.sql("DELETE FROM t WHERE id = " + id + "; UPDATE t SET a = concat(a, 'x') WHERE id = 50");
                own.compact();
            }
        });
        assertThat(sql("SELECT count(*), max(a) FROM t")).containsExactly("197|axxx");
    }

    @Test
    void filesOfAnEarlierSpecAreReadAndMoveOnlyWhenTheyMust() throws IOException {
        sql(
                "ALTER TABLE t ADD COLUMNS (ts TIMESTAMP); INSERT INTO t (id, a, p, ts) VALUES (200, 'x', 2, '2027-01-01'), (201, 'y', 2, '2027-01-02'); DELETE FROM t WHERE id = 0");
        theirs.updateSpec()
                .removeField("p")
                .addField("a")
                .addField("d", Expressions.day("ts"))
                .commit();
        sql("INSERT INTO t (id, a, p, ts) VALUES (202, 'x', 3, '2027-01-01')");
        List<DataFile> before = bench.files("t");

        String facts = "SELECT a, d, count(*), sum(p) FROM t GROUP BY a, d ORDER BY a";
        assertThat(sql(facts)).containsExactly("a|NULL|199|100", "x|2027-01-01|2|5", "y|2027-01-02|1|2");
        assertThat(sql("SELECT id FROM t WHERE d = '2027-01-01' AND a = 'x' ORDER BY 1"))
                .containsExactly("200", "202");
        assertThat(bench.files("t")).isEqualTo(before);

        sql("UPDATE t SET p = 7 WHERE id = 201");
        assertThat(tasks()).filteredOn(task -> task.file().specId() == 0).hasSize(2);
        sql("ALTER TABLE t DROP PARTITION (a = 'x')");
        assertThat(tasks())
                .allMatch(task -> task.file().specId() == 1 && task.deletes().isEmpty());
        assertThat(sql(facts)).containsExactly("a|NULL|199|100", "y|2027-01-02|1|7");

        theirs.updateSpec().removeField("a").removeField("d").commit();
        assertThat(sql("SELECT a, count(*) FROM t GROUP BY a ORDER BY a")).containsExactly("a|199", "y|1");
        bench.compact();
        assertThat(tasks()).singleElement().matches(task -> task.file().recordCount() == 200);
    }
}
