package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.sandbox.Loopback;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandsTest {
    @TempDir
    Path directory;

    private Pipeline weir;

    @BeforeEach
    void configure() throws Exception {
        weir = new Pipeline(directory, 1).config(Pipeline.servers().config("1h"));
    }

    @AfterEach
    void close() {
        weir.close();
    }

    private String sql(String script) {
        return weir.ok("sql", "--csv", script.replace("@", weir.table)).out();
    }

    @Test
    void sparkSeesEachStatementAsSoonAsItReturns() throws IOException {
        String query = "SELECT id, s, p FROM " + weir.table + " ORDER BY id";
        sql(
                "CREATE TABLE @ (id INT, s STRING) PARTITIONED BY (p INT); INSERT INTO @ VALUES (1, 'a', 1), (2, 'b', 2); UPDATE @ SET s = 'c' WHERE id = 2; COMPUTE STATS @");
        assertThat(Pipeline.spark().rows(query)).containsExactly("1|a|1", "2|c|2");
        sql(
                "CREATE TABLE @_temp LIKE @; INSERT INTO @_temp SELECT id, upper(s), p FROM @; DROP TABLE @; ALTER TABLE @_temp RENAME TO @; ALTER TABLE @ CHANGE id id BIGINT; ALTER TABLE @ DROP PARTITION (p = 1)");
        Pipeline.spark().rows("REFRESH TABLE " + weir.table);
        assertThat(Pipeline.spark().rows(query)).containsExactly("2|C|2");
    }

    @Test
    void aStatementSaysWhenItReachesTheDirectoryAndADeleteThereStopsIt() throws Exception {
        sql("CREATE TABLE @ AS SELECT 1 AS n");
        var update = weir.start("sql", "UPDATE " + weir.table + " SET n = 2");
        assertThat(update.exitCode()).isZero();
        assertThat(update.stderr())
                .containsPattern("Readers of the directory see the old files of 1 partition until .* \\d{4}-");
        try (Stream<Path> files = Files.list(weir.home())) {
            Files.delete(files.findFirst().orElseThrow());
        }
        assertThat(weir.run("sync", "--once").code()).isOne();
        weir.ok("sync", "--accept", weir.table);
    }

    @Test
    void aScriptTakesVariablesFromTheCommandLine() {
        String query = "SELECT ${var:n} + 1 AS n, '${var:word}' AS word";
        assertThat(weir.ok("sql", "--csv", "--var", "N=41", "--var", "word=a=b", query)
                        .out())
                .isEqualTo("n,word\n42,a=b\n");
    }

    @Test
    void aCommitThatTheMetastoreCannotShowExitsWithThree() throws IOException {
        weir.config("warehouse: warehouse\n");
        sql("CREATE TABLE @ AS SELECT 1 AS n");
        weir.config("warehouse: warehouse\nmetastore:\n  uri: thrift://127.0.0.1:" + Loopback.freePort() + "\n");
        String update = "UPDATE " + weir.table + " SET n = n + 1;";
        assertThat(weir.run("sql", update + update).code()).isEqualTo(3);
        assertThat(sql("SELECT n FROM @")).isEqualTo("n\n2\n");
    }

    @Test
    void theDdlOfABareDirectoryRunsOnSparkAndDuckDb() throws IOException {
        Path files = directory.resolve("bare");
        Pipeline.DUCK.execute(
                "COPY (SELECT 1 AS \"from\", [{'date': 1.5}] AS l, MAP {'k': true} AS m, 2027 AS year, 'a b' AS c) TO "
                        + DuckDb.literal(files) + " (FORMAT parquet, PARTITION_BY (year, c))");
        for (String dialect : List.of("spark", "hive", "duckdb")) {
            String name = weir.name + "_" + dialect + ".select";
            for (JsonNode statement : weir.ok("ddl", files.toString(), "--dialect", dialect, "--name", name, "--json")
                    .json()
                    .get(0)
                    .path("statements")) {
                if (dialect.equals("duckdb")) {
                    Pipeline.DUCK.execute(statement.asText());
                } else {
                    Pipeline.spark().rows(statement.asText());
                }
            }
            String query = "SELECT `from`, m['k'], year + 1, c FROM " + name.replace("select", "`select`");
            assertThat(
                            dialect.equals("duckdb")
                                    ? Pipeline.DUCK.row(query.replace('`', '"'))
                                    : Pipeline.spark().row(query))
                    .isEqualTo("1|true|2028|a b");
        }
        assertThat(weir.ok("ddl", files.toString(), "--dialect", "vertica").out())
                .contains("\"year\" INT,\n  \"c\" VARCHAR(65000)\n)\nAS COPY FROM '" + files
                        + "/*/*/*.parquet' PARQUET(hive_partition_cols='year,c'");
    }

    @Test
    void loadsCompactsAndInspects() throws IOException {
        weir.config("warehouse: warehouse\n");
        Path csv =
                Files.writeString(directory.resolve("in.csv"), "id,ts\n1,2027-01-01 10:00:00\n2,2027-01-01 11:00:00\n");
        weir.ok("load", weir.table, csv.toString(), "--partition-by", "dt=day(ts),b=bucket(1, id)");
        assertThat(weir.ok("load", weir.table, csv.toString()).out()).contains("0 rows changed");
        weir.ok("load", weir.table, csv.toString(), "--again");
        assertThat(weir.ok("compact").out()).contains("--all includes them");
        assertThat(weir.ok("compact", "--all", "--dry-run").out()).contains("2 -> 1");
        assertThat(weir.files()).hasSize(2);
        weir.ok("compact", weir.table, "--all");
        JsonNode facts = weir.ok("inspect", weir.files().get(0).toString(), "--json")
                .json()
                .get(0);
        assertThat(facts.path("rows").asInt()).isEqualTo(4);
        assertThat(facts.at("/row_groups/0/columns/0/max").asText()).isEqualTo("2");
        assertThat(weir.run("compact", "--shard", "4/4").code()).isEqualTo(2);
    }

    @Test
    void updatesATableSeveralTimesTheHeap() throws Exception {
        weir.config("warehouse: warehouse\n");
        sql(
                "CREATE TABLE @ AS SELECT i AS id, md5(i::VARCHAR) || md5((-i)::VARCHAR) AS text, 0 AS n FROM range(5000000) r(i)");
        assertThat(weir.files().stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum())
                .isGreaterThan(3 * (96L << 20));
        weir.startWith(
                        "-Xmx96m",
                        "sql",
                        "UPDATE " + weir.table + " SET n = 1, text = text WHERE id % 100 = 0; DELETE FROM " + weir.table
                                + " WHERE id = 1")
                .output();
        assertThat(weir.row("SELECT count(*), sum(n), count(*) FILTER (left(text, 32) <> md5(id::VARCHAR)) FROM t"))
                .isEqualTo("4999999|50000|0");
    }
}
