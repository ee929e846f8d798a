package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on Iceberg tables in a Hive Metastore. */
class IcebergIngestTest {
    @TempDir
    Path directory;

    private Pipeline weir;

    @BeforeEach
    void start() throws Exception {
        weir = new Pipeline(directory, 2);
    }

    @AfterEach
    void stop() {
        weir.close();
    }

    @Test
    void aTopicLandsWithNewColumnsAndDeadLettersAndSurvivesTheRecipe() throws IOException {
        weir.table("format: json", "table_format: iceberg", "partition_by: {dt: day(ts)}");
        weir.send("{\"id\":1,\"ts\":\"2027-01-01T10:00:00Z\"}", "not json");
        weir.ingest();
        sql("CREATE TABLE @_temp LIKE @; INSERT INTO @_temp SELECT * FROM @");
        weir.send("{\"id\":2,\"ts\":\"2027-01-01T11:00:00Z\",\"more\":\"x\"}");
        weir.ingest();
        assertThat(weir.ok("dead-letters", weir.table).out()).contains("not json");
        assertThat(weir.status().path("rows").asInt()).isEqualTo(2);
        sql("DROP TABLE @; ALTER TABLE @_temp RENAME TO @");
        weir.ingest();
        weir.ok("compact", "--all");
        weir.ok("sync", "--once");
        assertThat(weir.ok("verify", "--data").out()).contains("ok, 2 rows in 1 file");
        assertThat(sql("SELECT id, more, dt FROM @ ORDER BY id")).endsWith("1,,2027-01-01", "2,x,2027-01-01");
    }

    @Test
    void aKeyedTableIsConvertedAndGoesOn() throws Exception {
        weir.table("format: json", "key: [id]", "version: v");
        weir.send("{\"id\":1,\"v\":1}", "{\"id\":2,\"v\":1}");
        weir.ingest();
        weir.ok("compact");
        Await.until(
                "it is converted",
                () -> weir.run("convert", weir.table, "--to", "iceberg").code() == 0);
        weir.send("{\"id\":1,\"v\":2}", "{\"id\":3,\"v\":1}");
        weir.ingest();
        weir.ok("compact");
        weir.ok("sync", "--once");
        assertThat(sql("SELECT id, v FROM @ ORDER BY id")).endsWith("1,2", "2,1", "3,1");
        assertThat(weir.ok("ddl", weir.table, "--dialect", "hive").out()).contains("storage_handler");
        assertThat(weir.ok("ddl", weir.table, "--dialect", "duckdb").out())
                .contains("iceberg_scan(", ".metadata.json'");
        sql("COMPUTE STATS @");
        weir.ok("verify");
    }

    @Test
    void theShuffleLandsEachRecordOnceAndStatusLeavesDeletedRowsOut() throws IOException {
        weir.table(
                "format: json", "table_format: iceberg", "partition_by: [p]", "shuffle: true", "shuffle_partitions: 2");
        weir.send(IntStream.range(0, 100).mapToObj(id -> "{\"id\":" + id + ",\"p\":" + id % 2 + "}"));
        weir.ingest();
        sql("DELETE FROM @ WHERE id = 7");

        assertThat(sql("SELECT count(*), count(DISTINCT id) FROM @")).endsWith("99,99");
        assertThat(weir.status().path("rows").asInt()).isEqualTo(99);
        assertThat(weir.status().path("lag").asInt()).isZero();
    }

    @Test
    void filesCloseAtTheirSize() throws IOException {
        weir.table("format: json", "table_format: iceberg", "file_size: 64KB");
        Random random = new Random(1);
        weir.send(IntStream.range(0, 20_000).mapToObj(id -> "{\"a\":" + random.nextLong() + "}"));
        weir.ingest();

        assertThat(weir.files())
                .hasSizeBetween(3, 4)
                .allMatch(file -> file.toFile().length() <= 64 << 10);
    }

    private List<String> sql(String script) {
        return weir.ok("sql", "--csv", script.replace("@", weir.table))
                .out()
                .lines()
                .toList();
    }
}
