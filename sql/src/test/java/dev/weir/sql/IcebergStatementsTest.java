package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.load.LoadOptions;
import dev.weir.load.Loader;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's own library stands for another engine. */
class IcebergStatementsTest {
    private static final String ROWS =
            "INSERT INTO t (id, ts, p) VALUES (1, '2027-01-01 10:00:00', 'a/b'), (2, '1969-12-31 23:30:00', 'c'), (3, NULL, NULL)";

    @TempDir
    Path root;

    private Bench bench;

    @BeforeEach
    void open() {
        bench = new Bench(root);
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    @Test
    void everyStatementWorks() throws IOException {
        configure("p");
        bench.sql(
                ROWS
                        + "; INSERT INTO t (id, p) VALUES (4, 'c'); ALTER TABLE t ADD COLUMNS (s VARCHAR(3), a ARRAY<STRUCT<x: TINYINT>>); ALTER TABLE t CHANGE id id BIGINT");
        assertThat(bench.compact())
                .hasSize(3)
                .allSatisfy(outcome -> assertThat(outcome.filesAfter()).isOne());
        assertThat(bench.compact()).isEmpty();
        bench.sql(
                "INSERT OVERWRITE t (id, p) SELECT id + 10, p FROM t WHERE p = 'c'; ALTER TABLE t DROP PARTITION (p = 'a/b')");
        assertThat(planned(Expressions.alwaysTrue())).containsExactly("3", "12", "14");
        bench.sql("UPDATE t SET s = 'x' WHERE id = 12; DELETE FROM t WHERE id = 3");
        bench.sql(
                "CREATE TABLE t_temp LIKE t; INSERT INTO t_temp SELECT * FROM t; DROP TABLE t; ALTER TABLE t_temp RENAME TO t");
        assertThat(bench.sql("SELECT id, s, p FROM t ORDER BY id")).containsExactly("12|x|c", "14|NULL|c");
        assertThat(bench.sql("SHOW TABLES")).containsExactly("default|t");
        assertThat(planned(Expressions.equal("p", "c"))).containsExactly("12", "14");
        assertThat(bench.sync.verify(table()).differences()).isEmpty();
        bench.sql("TRUNCATE t");
        assertThat(planned(Expressions.alwaysTrue())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "year(ts)",
                "month(ts)",
                "day(ts)",
                "hour(ts)",
                "ts",
                "bucket(64, ts)",
                "bucket(64, id)",
                "bucket(64, p)"
            })
    void theLibraryFindsARowInThePartitionThatWeirChose(String expression) throws IOException {
        configure(expression);
        bench.sql(ROWS);
        Expression row = Expressions.and(
                Expressions.equal("id", 2),
                Expressions.equal("p", "c"),
                Expressions.equal("ts", "1969-12-31T23:30:00+00:00"));
        assertThat(planned(row)).contains("2").doesNotContain("1");
        bench.sql("INSERT OVERWRITE t (id, ts, p) SELECT id, ts, p FROM t");
        assertThat(bench.sql("SELECT count(*) FROM t")).containsExactly("3");
    }

    @Test
    void storedAsIcebergMakesOneAndAHiveTableMayFollowIt() throws IOException {
        bench.sql("CREATE TABLE t PARTITIONED BY (p) STORED AS ICEBERG AS SELECT 1 AS id, 'a' AS p");
        assertThat(planned(Expressions.equal("p", "a"))).containsExactly("1");
        assertThat(bench.sql("SHOW CREATE TABLE t")).singleElement().asString().contains("STORED AS ICEBERG");
        bench.sql("ALTER TABLE t CHANGE id id DOUBLE");
        assertThat(planned(Expressions.greaterThan("id", 1.5))).isEmpty();
        assertThat(bench.sql("SELECT id FROM t")).containsExactly("1.0");
        bench.sql("DROP TABLE t; CREATE TABLE t AS SELECT 2 AS id");
        assertThat(bench.onDisk("t", "id")).containsExactly("2");
    }

    @Test
    void convertKeepsTheFilesWhereTheyAreAndShutsOutTheLedger() throws IOException {
        bench.sql("CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (p STRING); " + ROWS);
        List<String> names = bench.files("t").stream()
                .map(file -> bench.root + "/warehouse/default.db/t/" + file.partition() + "/" + file.name())
                .toList();
        try (Bench earlier = new Bench(root);
                PendingAppend late =
                        earlier.table("t").append(earlier.table("t").head().layout())) {
            assertThat(bench.sync.convertToIceberg(table())).isTrue();
            assertThatThrownBy(late::commit).isInstanceOf(CommitRefusedException.class);
            earlier.sql("INSERT INTO t (id, p) VALUES (4, 'c')");
            earlier.sync.pass();
        }
        assertThat(bench.sync.convertToIceberg(table())).isFalse();
        assertThat(table().snapshot().files().map(DataFile::name)).containsAll(names);
        assertThat(planned(Expressions.alwaysTrue())).containsExactly("1", "2", "3", "4");
    }

    @Test
    void anotherEnginesTableIsAttachedAndOutlivesItsDrop() throws IOException {
        String location = root.resolve("theirs").toString();
        Schema schema = new Schema(
                Types.NestedField.optional(1, "ID", Types.IntegerType.get()),
                Types.NestedField.optional(2, "ts", Types.TimestampType.withoutZone()));
        org.apache.iceberg.Table theirs = new HadoopTables(new Configuration())
                .create(schema, PartitionSpec.builderFor(schema).day("ts").build(), location);
        bench.sync.attach(TableName.parse("t"), location);
        bench.sql("INSERT INTO t (id, ts) VALUES (1, '2027-01-01')");
        theirs.refresh();
        theirs.updateSchema().addColumn("more", Types.StringType.get()).commit();
        bench.sql("INSERT INTO t (id, more) VALUES (2, 'x'); ALTER TABLE t ADD COLUMNS (n INT)");
        assertThat(bench.sql("SELECT id, more, ts_day FROM t ORDER BY id"))
                .containsExactly("1|NULL|2027-01-01", "2|x|NULL");

        theirs.refresh();
        theirs.updateSchema().addColumn("t", Types.TimeType.get()).commit();
        assertThatThrownBy(() -> bench.sql("SELECT * FROM t")).hasMessageContaining("has the type time");
        bench.sql("DROP TABLE t");
        theirs.refresh();
        assertThat(theirs.currentSnapshot().summary()).containsEntry("total-records", "2");
    }

    private void configure(String partition) {
        configure(partition, null);
    }

    private void configure(String partition, Duration retention) {
        TableName name = TableName.parse("t");
        bench.settings.put(
                name,
                new TableSettings(
                        name,
                        StructType.parse("id:int,ts:timestamp,p:string"),
                        List.of(PartitionKey.parse(partition.contains("(") ? "k" : partition, partition)),
                        ZoneOffset.UTC,
                        WriteOptions.DEFAULT,
                        List.of("id"),
                        retention,
                        true,
                        TableSettings.KEEP_HISTORY));
    }

    private Table table() throws IOException {
        return bench.warehouse.table(TableName.parse("t"));
    }

    @Test
    void aRenamedColumnKeepsItsIdAndADroppedOneStaysGone() throws IOException {
        bench.sql("""
CREATE TABLE t (id INT, s STRING, l ARRAY<INT>) STORED AS ICEBERG; INSERT INTO t VALUES (1, 'a', [5]);
ALTER TABLE t CHANGE id n BIGINT; ALTER TABLE t DROP COLUMN s; ALTER TABLE t RENAME COLUMN l TO m;
ALTER TABLE t ADD COLUMNS (id INT, s STRING); INSERT INTO t VALUES (2, [6], 3, 'b')""");
        for (int pass = 0; pass < 2; pass++) {
            assertThat(bench.sql("SELECT * FROM t ORDER BY 1")).containsExactly("1|[5]|NULL|NULL", "2|[6]|3|b");
            bench.compact();
        }
        Schema schema =
                new HadoopTables(new Configuration()).load(table().location()).schema();
        assertThat(schema.columns()).map(Types.NestedField::name).containsExactly("n", "m", "id", "s");
        assertThat(schema.findField("n").fieldId()).isOne();
    }

    @Test
    void aConvertedTablesOldBucketsMisleadNoReader() throws IOException {
        bench.sql(
                "CREATE TABLE t (id INT) PARTITIONED BY (k = bucket(4, id), p STRING); INSERT INTO t (id, p) SELECT CAST(i AS INT), 'c' FROM range(12) r(i)");
        long layout = table().head().layout();
        bench.sync.convertToIceberg(table());
        try (PendingAppend late = table().append(layout)) {
            assertThatThrownBy(late::commit).isInstanceOf(CommitRefusedException.class);
        }
        String query = "SELECT id, k, p FROM t ORDER BY id";
        List<String> rows = bench.sql(query);
        for (int pass = 0; pass < 2; pass++) {
            for (int id = 0; id < 12; id++) {
                assertThat(planned(Expressions.and(Expressions.equal("id", id), Expressions.equal("p", "c"))))
                        .contains("" + id);
                assertThat(rows.get(id))
                        .isEqualTo(id + "|"
                                + Transforms.bucket(4)
                                        .bind(Types.IntegerType.get())
                                        .apply(id) + "|c");
            }
            bench.compact();
            assertThat(bench.sql(query)).isEqualTo(rows);
        }
        assertThat(bench.sql("SHOW PARTITIONS t")).allMatch(line -> line.matches("k=\\d/p=c.*"));
    }

    @Test
    void compactionSortsAndRetentionDropsOldDays() throws IOException {
        configure("day(ts)", Duration.ofDays(30));
        bench.sql(
                "INSERT INTO t (id, ts) VALUES (3, '2200-01-01'), (1, '2200-01-01'), (9, '2001-01-01'); INSERT INTO t (id, ts) VALUES (2, '2200-01-01')");
        bench.compact();

        DataFile file = TableView.latest(table()).files().get(0);
        assertThat(planned(Expressions.alwaysTrue())).containsExactly("1", "2", "3");
        assertThat(bench.duck.rows("SELECT id FROM " + DuckDb.literal(file.name())))
                .containsExactly("1", "2", "3");
        assertThat(new HadoopTables(new Configuration())
                        .load(table().location())
                        .sortOrder()
                        .fields())
                .hasSize(1);
        assertThat(bench.compact()).isEmpty();
    }

    @Test
    void aLoadLandsOnceAndIsCounted() throws IOException {
        configure("p");
        Path csv = Files.writeString(root.resolve("rows.csv"), "id,p\n1,a\n2,b\n");
        for (int run = 0; run < 2; run++) {
            bench.session(false)
                    .run(
                            context -> Loader.load(
                                    context, TableName.parse("t"), List.of(csv.toString()), LoadOptions.DEFAULT),
                            new Bench.Lines());
        }
        bench.sql("COMPUTE STATS t");

        assertThat(planned(Expressions.alwaysTrue())).containsExactly("1", "2");
        assertThat(bench.statistics.get("p").distinct()).isEqualTo(2);
    }

    /** The ids in the files that the library would read. */
    private List<String> planned(Expression filter) throws IOException {
        List<String> ids = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks = new HadoopTables(new Configuration())
                .load(table().location())
                .newScan()
                .filter(filter)
                .planFiles()) {
            tasks.forEach(task -> ids.addAll(bench.duck.rows("SELECT id FROM read_parquet("
                    + DuckDb.literal(Stores.normalize(task.file().location())) + ")")));
        }
        ids.sort(Comparator.comparing(Long::valueOf));
        return ids;
    }
}
