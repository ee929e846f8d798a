package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Parallel;
import dev.weir.testkit.Await;
import dev.weir.testkit.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark and Weir share tables that have no catalog. */
class IcebergWithSparkTest {
    @TempDir
    static Path root;

    private static Spark spark;
    private Pipeline weir;
    private String theirs;

    @BeforeAll
    static void startSpark() throws IOException {
        spark = Spark.overIceberg(root, root.resolve("spark"));
    }

    @AfterAll
    static void stopSpark() {
        spark.close();
    }

    @BeforeEach
    void open() throws Exception {
        weir = new Pipeline(Files.createTempDirectory(root, "d"), 1);
        weir.hasMetastore = false;
        theirs = "ice." + weir.directory.getFileName() + ".warehouse.`" + weir.name + ".db`.t";
    }

    @AfterEach
    void close() {
        weir.close();
    }

    private String sql(String script) {
        return weir.ok("sql", "--csv", script.replace("$t", weir.table)).out();
    }

    private void assertBothSee(String query, String... rows) throws IOException {
        assertThat(spark.rows(query.replace("$t", theirs))).as("Spark").containsExactly(rows);
        assertThat(sql(query).lines().skip(1).map(line -> line.replace(',', '|')))
                .as("Weir")
                .containsExactly(rows);
    }

    private void assertSparkReadsEveryType() throws IOException {
        List<String> rows = spark.rows(
                "SELECT to_json(struct(*), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')) FROM " + theirs);
        assertThat(EveryType.cells(rows.stream())).containsExactlyInAnyOrderElementsOf(EveryType.expected());
    }

    @Test
    void sparkReadsEveryTypeWithDeletesAndFindsRowsByTheirBounds() throws Exception {
        EveryType.land(weir, "table_format: iceberg");
        sql("UPDATE $t SET id = id WHERE id = 6");
        assertThat(spark.row("SELECT content, record_count FROM " + theirs + ".delete_files"))
                .isEqualTo("1|1");
        assertSparkReadsEveryType();
        assertThat(spark.row("SELECT id FROM " + theirs
                        + " WHERE l = 9007199254740993 AND f > 1 AND cents = -1.5 AND big > 1 AND v = 'abcde'"
                        + " AND date = '2024-02-29' AND timestamp > '2024-01-01' AND o.select = 1 AND bin IS NOT NULL"))
                .isEqualTo("1");
        assertThat(spark.row("SELECT id FROM " + theirs + " WHERE isnan(f) AND d < 0"))
                .isEqualTo("2");

        weir.ok("compact", "--all");
        assertThat(spark.rows("SELECT 1 FROM " + theirs + ".delete_files")).isEmpty();
        assertSparkReadsEveryType();
    }

    @Test
    void sparkReadsAConvertedTable() throws Exception {
        EveryType.land(weir);
        weir.ok("convert", weir.table, "--to", "iceberg");
        assertSparkReadsEveryType();
    }

    @Test
    void weirGoesOnFromWhatSparkWrote() throws Exception {
        spark.rows("CREATE TABLE " + theirs
                + " (id BIGINT NOT NULL, old STRING, s STRUCT<x: INT, y: INT>, ts TIMESTAMP, p STRING) USING iceberg"
                + " PARTITIONED BY (p, days(ts)) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')");
        spark.rows(
                "INSERT INTO " + theirs
                        + " SELECT id, 'spark', struct(1, 2), TIMESTAMP '2027-01-01 10:00:00', concat('p', id % 2) FROM range(40)");
        spark.rows("DELETE FROM " + theirs + " WHERE id IN (0, 1)");
        spark.rows("ALTER TABLE " + theirs + " RENAME COLUMN old TO who");
        spark.rows("ALTER TABLE " + theirs + " DROP COLUMN s.x");
        weir.table("format: json");
        weir.ok("attach", weir.table);
        weir.send("{\"id\":100,\"who\":\"kafka\",\"s\":{\"y\":3},\"ts\":\"2027-01-02T00:00:00Z\",\"p\":\"p0\"}");
        weir.ingest();
        sql("DELETE FROM $t WHERE id = 2; UPDATE $t SET who = 'weir' WHERE id = 3");
        spark.rows("DELETE FROM " + theirs + " WHERE id = 4");
        String query =
                "SELECT who, count(*), min(id), sum(s.y) FROM $t WHERE ts >= '2027-01-01' GROUP BY who ORDER BY who";
        assertBothSee(query, "kafka|1|100|3", "spark|35|5|70", "weir|1|3|2");
        spark.rows("ALTER TABLE " + theirs + " REPLACE PARTITION FIELD ts_day WITH bucket(4, id)");
        assertBothSee(query, "kafka|1|100|3", "spark|35|5|70", "weir|1|3|2");
        weir.ok("compact", "--all");
        assertBothSee(query, "kafka|1|100|3", "spark|35|5|70", "weir|1|3|2");
        weir.ok("verify", "--data");
    }

    @Test
    void aKeyedTablesMergeWritesDeletes() throws Exception {
        weir.table("format: json", "key: [id]", "table_format: iceberg");
        weir.send(IntStream.range(0, 100).mapToObj(id -> "{\"id\":" + id + ",\"n\":0}"));
        weir.ingest();
        weir.ok("compact");
        weir.send("{\"id\":7,\"n\":1}", "{\"id\":100,\"n\":1}");
        weir.ingest();
        weir.ok("compact");
        assertThat(spark.row("SELECT content, record_count FROM " + theirs + ".all_delete_files"))
                .isEqualTo("1|1");
        assertBothSee("SELECT count(*), sum(n) FROM $t", "101|2");
    }

    @Test
    void aQuerySeesAnUpdateOfManyPartitionsWhollyOrNotAtAll() throws Exception {
        weir.table("format: json", "table_format: iceberg", "columns: {id: int, n: int, p: int}", "partition_by: [p]");
        sql("INSERT INTO $t SELECT CAST(i AS INT), 0, CAST(i % 4 AS INT) FROM range(40) r(i)");
        AtomicBoolean done = new AtomicBoolean();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        Parallel.forEach(List.of("update", "read"), 2, role -> {
            try {
                for (int i = 0; role.equals("update") && i < 6; i++) {
                    sql("UPDATE $t SET n = n + 1 WHERE id < 4");
                    // So that the loop is at work throughout, and meets every version.
                    String version = "4|true|" + (i + 1);
                    Pipeline.call(() -> {
                        Await.until("Spark has seen " + version, () -> seen.contains(version));
                        return version;
                    });
                }
            } finally {
                done.compareAndSet(false, role.equals("update"));
            }
            for (boolean last = false; role.equals("read") && !last; ) {
                last = done.get();
                seen.add(spark.row("SELECT count(*), min(n) = max(n), max(n) FROM " + theirs + " WHERE id < 4"));
            }
        });
        assertThat(seen).allMatch(row -> row.startsWith("4|true|")).contains("4|true|6");

        spark.rows(weir.ok("ddl", weir.table, "--dialect", "spark", "--json")
                .json()
                .get(0)
                .at("/statements/0")
                .asText());
        assertThat(spark.row("SELECT count(*), sum(n) FROM t")).isEqualTo("40|24");

        sql("ALTER TABLE $t CHANGE n n DOUBLE; UPDATE $t SET n = 0.5 WHERE id = 9");
        assertBothSee("SELECT count(*), sum(n) FROM $t WHERE n > 0", "5|24.5");
    }
}
