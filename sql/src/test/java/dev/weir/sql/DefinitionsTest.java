package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.WeirException;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.Commit;
import dev.weir.table.change.SortOrder;
import dev.weir.table.definition.TableName;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views, comments, properties, changes to columns, and what lasts for a script. */
class DefinitionsTest {
    @TempDir
    Path root;

    private Bench bench;

    @BeforeEach
    void createTable() throws IOException {
        bench = new Bench(root);
        sql("""
CREATE TABLE t (id INT COMMENT 'the key', tags ARRAY<STRING>, name STRING) PARTITIONED BY (p INT COMMENT 'region')
SORT BY (name, id) COMMENT 'it\\'s mine' STORED AS PARQUET TBLPROPERTIES ('owner' = 'ops');
INSERT INTO t VALUES (1, ['x'], 'a', 1), (2, NULL, 'bcd', 2), (3, [], NULL, 2)""");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    private List<String> sql(String script) throws IOException {
        return bench.sql(script);
    }

    private void refused(String script, String message) {
        assertThatThrownBy(() -> sql(script)).isInstanceOf(WeirException.class).hasMessageContaining(message);
    }

    @Test
    void aScriptWrittenForAClusterRuns() throws IOException {
        assertThat(sql("""
                SET COMPRESSION_CODEC=snappy; SET PARQUET_FILE_SIZE=256m; SET TIMEZONE='UTC';
                SET hive.exec.max.dynamic.partitions=1000; SET mapreduce.job.queuename=etl; SET hivevar:n=2;
                MSCK REPAIR TABLE t;
                CREATE TABLE totals AS SELECT ${n} AS n, count(*) FROM t;
                SELECT n, _c1, '${hiveconf:n} ${n} ${other}' FROM totals""")).endsWith("2|3|2 2 ${other}");
        refused("SELECT '${hiveconf:day}'", "variable day has no value");
        refused("CREATE TABLE i (ts TIMESTAMP) PARTITIONED BY SPEC (day(ts))", "(dt = day(ts))");
        refused("CREATE TABLE i (a INT) STORED BY KUDU", "PARQUET or ICEBERG");
        refused("SELECT ${day}", "variable day has no value");
        refused("SET TIMEZONE='Europe/Berlin'", "cannot set timezone");
    }

    @Test
    void useAndVariablesLastForTheScript() throws IOException {
        Bench.Lines lines = new Bench.Lines();
        bench.session(false).execute("""
USE ${var:db}; -- ${var:unset} is in a comment
SET MEM_LIMIT = 2g; SET VAR:n = 1 + 1;
CREATE TABLE t AS SELECT id, 'day ${VAR:Day}' AS d FROM default.t WHERE id = ${var:n};
UPDATE t SET id = id * 1000;
SELECT *, current_database() FROM t; SHOW TABLES""", Map.of("db", "shop", "DAY", "$1"), lines);
        assertThat(lines.lines).endsWith("2000|day $1|shop", "shop|t");
        assertThat(sql("SELECT count(*) FROM t")).containsExactly("3");
        refused("SET DECIMAL_V2 = false", "cannot set decimal_v2");
    }

    @Test
    void aViewKeepsItsDatabaseAndItsColumns() throws IOException {
        sql(
                "CREATE VIEW shop.v (k COMMENT 'key', l, n, region) COMMENT 'all' AS SELECT * FROM t WHERE name <> 'it\\'s'");
        sql("ALTER TABLE t ADD COLUMNS (extra INT); CREATE TABLE shop.t (other INT)");
        assertThat(sql("USE shop; SELECT * FROM v WHERE region = 2")).containsExactly("2|NULL|bcd|2");
        assertThat(sql("DESCRIBE shop.v")).startsWith("k|int|key", "l|array<string>|");
        assertThat(sql("SHOW VIEWS; SHOW TABLES IN shop")).containsExactly("shop|v", "shop|t", "shop|v");

        sql("CREATE VIEW w AS SELECT k + 1 AS j, count(*) FROM shop.v GROUP BY j");
        String definition = sql("SHOW CREATE VIEW w").get(0);
        sql("DROP VIEW w; DROP VIEW IF EXISTS w; " + definition + "; ALTER VIEW w RENAME TO x");
        assertThat(sql("SELECT j, _c1 FROM x ORDER BY 1")).containsExactly("2|1", "3|1");

        refused("ALTER VIEW shop.v AS SELECT * FROM x", "would read itself");
        refused("CREATE VIEW x AS SELECT 1", "already exists");
        refused("CREATE VIEW t AS SELECT 1", "already exists");
        refused("CREATE TABLE x (a INT)", "is a view");
        refused("DELETE FROM x", "is a view");
        assertThat(sql("INVALIDATE METADATA x")).containsExactly("REFRESH default.x");
        refused("CREATE VIEW y AS SELECT name, count(*) FROM t", "GROUP BY");
        bench.session(true).execute("DROP VIEW x; CREATE VIEW y AS SELECT 1", new Bench.Lines());
        assertThat(sql("SHOW VIEWS IN default")).containsExactly("default|x");
        sql("ALTER TABLE t DROP COLUMN name");
        refused("SELECT * FROM x", "in view default.x, line 1, column 34: in view shop.v");
    }

    @Test
    void explainSaysWhatWouldBeReadAndChangesNothing() throws IOException {
        sql("CREATE VIEW v AS SELECT id, p AS region FROM t");
        assertThat(sql("EXPLAIN SELECT id FROM v WHERE region = 2").get(1))
                .startsWith("  partitions=1/2 files=1 rows=2");
        assertThat(sql("EXPLAIN UPDATE t SET name = 'x' WHERE p = 1 AND id > 0"))
                .anyMatch(line -> line.contains("partitions=1/2"))
                .contains("  columns: p, id");
        sql("EXPLAIN DELETE FROM t; EXPLAIN INSERT INTO t SELECT * FROM t; EXPLAIN CREATE TABLE u AS SELECT 1 AS a;"
                + " EXPLAIN MERGE INTO t USING v ON t.id = v.id WHEN MATCHED THEN DELETE");
        assertThat(bench.onDisk("t", "name")).containsExactly("a", "bcd", "NULL");
        refused("EXPLAIN DROP TABLE t", "EXPLAIN takes");
    }

    @Test
    void commentsAndPropertiesAreKept() throws IOException {
        sql("""
ALTER TABLE t SET TBLPROPERTIES ('tier' = 'gold', 'old' = 'x'); ALTER TABLE t UNSET TBLPROPERTIES ('old');
ALTER TABLE t ADD COLUMNS (n INT COMMENT 'new'); ALTER TABLE t CHANGE name name STRING COMMENT 'given';
COMMENT ON COLUMN t.tags IS 'labels'; COMMENT ON COLUMN default.t.id IS NULL;
CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; DROP TABLE t; ALTER TABLE c RENAME TO t""");
        List<String> columns = List.of(
                "id|int|", "tags|array<string>|labels", "name|string|given", "n|int|new", "p|int|partition; region");
        List<String> properties = List.of("comment|it's mine", "owner|ops", "tier|gold");
        assertThat(sql("DESCRIBE t")).isEqualTo(columns);
        assertThat(sql("DESCRIBE FORMATTED t")).contains("|owner|ops");

        sql(sql("SHOW CREATE TABLE t").get(0).replace("`t`", "u").replace("default.db/t", "elsewhere"));
        assertThat(sql("DESCRIBE u")).isEqualTo(columns);
        assertThat(sql("SHOW TBLPROPERTIES u")).isEqualTo(properties);
        refused("ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL' = 'TRUE')", "whether DROP leaves");
        refused("COMMENT ON COLUMN t.id IS '" + "x".repeat(300) + "'", "a metastore holds 255");
    }

    @Test
    void renamedAndDroppedColumnsAreSoInEveryFile() throws IOException {
        sql("ALTER TABLE t CHANGE id k BIGINT; ALTER TABLE t RENAME COLUMN tags TO id; ALTER TABLE t DROP name");
        assertThat(bench.onDisk("t", "k, id, p")).containsExactly("1|[x]|1", "2|NULL|2", "3|[]|2");
        assertThat(bench.duck.rows("SELECT DISTINCT path_in_schema FROM parquet_metadata("
                        + DuckDb.literal(bench.table("t").location() + "/*/*.parquet") + ") ORDER BY 1"))
                .containsExactly("id, list, element", "k");
        assertThat(sql("DESCRIBE t")).startsWith("k|bigint|the key");
        assertThat(bench.table("t").head().requireDefinition().properties()).containsEntry(SortOrder.PROPERTY, "k");
        sql("ALTER TABLE t ADD COLUMNS (name STRING)");
        assertThat(sql("SELECT count(name) FROM t")).containsExactly("0");

        refused("ALTER TABLE t RENAME COLUMN k TO name", "already has column name");
        refused("ALTER TABLE t DROP COLUMN p", "are made from p");
        refused("CREATE TABLE u (a INT); ALTER TABLE u DROP COLUMN a", "no column other than");
    }

    @Test
    void addsPartitionsAndShowsStatistics() throws IOException {
        Path theirs = Files.createDirectories(Path.of(bench.table("t").location(), "p=8"));
        bench.duck.execute("COPY (SELECT 8 AS id) TO " + DuckDb.literal(theirs.resolve("a.parquet")));
        sql(
                "ALTER TABLE t ADD PARTITION (p = '7') PARTITION (p = 8); ALTER TABLE t ADD IF NOT EXISTS PARTITION (p = 1)");
        assertThat(sql("SHOW TABLE STATS t"))
                .map(row -> row.substring(0, row.lastIndexOf('|')))
                .containsExactly("p=1|1|1", "p=2|2|1", "p=7|0|0", "p=8|1|1", "Total|4|3");
        assertThat(sql("SHOW COLUMN STATS t"))
                .containsExactly(
                        "id|int|4|0|-1|-1",
                        "tags|array<string>|-1|-1|-1|-1",
                        "name|string|2|2|3|2.0",
                        "p|int|3|0|-1|-1");
        refused("ALTER TABLE t ADD PARTITION (p = 7)", "already has");
        refused("ALTER TABLE t ADD PARTITION (p)", "needs a value");
        refused("ALTER TABLE t ADD PARTITION (p = 9) LOCATION '/x'", "LOAD DATA");
    }

    @Test
    void aRenamedColumnLeavesFullFilesWholeAndKeepsItsFilters() throws IOException {
        fillBig(Compression.SNAPPY);
        int files = bench.files("big").size();
        assertThat(bench.sql("ALTER TABLE big RENAME COLUMN s TO a_longer_name").get(0))
                .endsWith(files + " files written, " + files + " files retired");
        assertThat(bench.files("big")).hasSize(files).allMatch(file -> file.bytes() <= 1 << 20);
        assertThat(bench.onDisk("big", "count(*) FILTER (a_longer_name = md5(id::VARCHAR))"))
                .containsExactly("100000");
        assertThatThrownBy(() -> bench.sql("ALTER TABLE big RENAME COLUMN k TO j"))
                .hasMessageContaining("bloom_filters");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE big RENAME COLUMN s TO r", "DELETE FROM big WHERE id % 1000 = 0"})
    void filesThatGrowUnderAnotherCompressionAreCut(String statement) throws IOException {
        fillBig(Compression.ZSTD);
        configureBig(Compression.NONE);
        bench.sql(statement);
        assertThat(bench.files("big")).hasSizeGreaterThan(3).allMatch(file -> file.bytes() <= 1 << 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"concat(s, left(s, 2))", "repeat(s, 6)"})
    void filesThatAnUpdateLengthensAreCut(String value) throws IOException {
        fillBig(Compression.NONE);
        bench.sql("UPDATE big SET s = " + value);
        assertThat(bench.files("big")).allMatch(file -> file.bytes() <= 1 << 20);
        assertThat(bench.onDisk("big", "count(*) FILTER (length(s) > 32 AND s ^@ md5(id::VARCHAR))"))
                .containsExactly("100000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE big SET id = -id WHERE k = 1",
                "MERGE INTO big USING range(0, 100000, 99) r(i) ON id = i WHEN MATCHED AND k = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET k = 2",
                "ALTER TABLE big RENAME COLUMN s TO r"
            })
    void fullFilesThatDoNotGrowLeaveNoSlivers(String statement) throws IOException {
        fillBig(Compression.NONE);
        int files = bench.files("big").size();
        bench.sql(statement);
        assertThat(bench.files("big")).hasSize(files).allMatch(file -> file.bytes() <= 1 << 20);
    }

    @Test
    void filesThatGrowWithAWiderColumnAreCutAndCounted() throws IOException {
        configureBig(Compression.NONE);
        bench.sql("CREATE TABLE big (id INT, k INT); INSERT INTO big SELECT i::INT, 0 FROM range(700000) r(i)");
        int before = bench.files("big").size();
        String report = bench.sql("ALTER TABLE big CHANGE id id BIGINT").get(0);
        assertThat(bench.files("big")).hasSizeGreaterThan(before).allMatch(file -> file.bytes() <= 1 << 20);
        assertThat(report).endsWith(bench.files("big").size() + " files written, " + before + " files retired");
    }

    @Test
    void aTableThatBeganAsAnIcebergTableHasNoConversionInItsHistory() throws IOException {
        bench.sql("CREATE TABLE born (a INT) STORED AS ICEBERG; ALTER TABLE born RENAME TO other");
        assertThat(bench.past("born").commits())
                .map(Commit::kind)
                .contains("create")
                .doesNotContain("convert");
    }

    private void fillBig(Compression compression) throws IOException {
        configureBig(compression);
        bench.sql(
                "CREATE TABLE big (id BIGINT, s STRING, k INT); INSERT INTO big SELECT i, md5(i::STRING), (i % 9)::INT"
                        + " FROM range(100000) r(i); ALTER TABLE big ADD COLUMNS (a STRING)");
    }

    private void configureBig(Compression compression) {
        TableName name = TableName.parse("big");
        WriteOptions write = new WriteOptions(1 << 20, compression, TimestampEncoding.INT96, List.of("k"));
        bench.configure(name, write, List.of(), null);
    }
}
