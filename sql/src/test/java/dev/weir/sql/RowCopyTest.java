package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code INSERT ... SELECT} of columns as they are goes from file to file, and must take what the query would. */
class RowCopyTest {
    @TempDir
    Path root;

    @Test
    void aConditionMayNameTheDatabase() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE shop.t (id INT); INSERT INTO shop.t VALUES (1), (2), (3)");
            bench.sql("INSERT OVERWRITE shop.t SELECT * FROM shop.t WHERE shop.t.id > 1");
            assertThat(bench.onDisk("shop.t", "id")).containsExactly("2", "3");
        }
    }

    @ParameterizedTest
    @CsvSource({"7::INT, snappy", "7::INT, brotli", "7::DOUBLE, snappy"})
    void anotherWritersFileNeedOnlyBeReadableByAQuery(String value, String codec) throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id INT); CREATE TABLE u (id INT); INSERT INTO t VALUES (1)");
            String file = DuckDb.literal(bench.table("t").location() + "/theirs.parquet");
            bench.duck.execute("COPY (SELECT " + value + " AS id) TO " + file + " (COMPRESSION " + codec + ")");
            bench.sync.pass();
            assertThat(bench.sql("SELECT * FROM t ORDER BY 1")).containsExactly("1", "7");
            bench.sql("INSERT INTO u SELECT * FROM t");
            assertThat(bench.onDisk("u", "id")).containsExactly("1", "7");
        }
    }

    /** A query in parentheses under another never goes from file to file. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "* REPLACE (n * 2 AS n) FROM t WHERE id % 10 > 0",
                "id, n + id, upper(s), tags, b, p FROM t",
                "id, NULL, s, [n, 7], b, p FROM t WHERE p = 1 OR n > 5",
                "n, id, s, tags, b, p FROM t WHERE id > 100",
                "id, n + 1 AS m, s, tags, m > 3, p FROM t",
                "id, n + 1 AS m, s, tags, b, p FROM t WHERE m > 3",
                "id, n + 1 AS n, s, tags, n > 3, p FROM t WHERE n > 2",
                "* REPLACE (unnest(tags) AS n) FROM t",
                "* REPLACE (max(n) OVER (PARTITION BY s) AS n) FROM t",
                "* REPLACE (n + 1 AS n) FROM t WHERE id IN (SELECT id + 3 FROM t)",
                "* REPLACE (1 - p AS p) FROM t",
                "* REPLACE (CASE WHEN n = 0 THEN error('filtered out') ELSE 1 END AS n) FROM t WHERE n > 0"
            })
    void changedColumnsGetWhatTheQueryGives(String query) throws IOException {
        try (Bench bench = new Bench(root)) {
            String rows =
                    "INSERT INTO t SELECT i::INT, (i % 50)::INT, nullif('s' || (i % 7)::STRING, 's0'), [1, (i % 3)::INT],"
                            + " i % 3 = 0, (i % 2)::INT FROM range(9000) r(i);";
            bench.sql("CREATE TABLE t (id INT, n INT, s STRING, tags ARRAY<INT>, b BOOLEAN) PARTITIONED BY (p INT);"
                    + "CREATE TABLE u LIKE t;" + rows + rows + "INSERT INTO u SELECT * FROM (SELECT " + query + ") q;"
                    + "INSERT OVERWRITE t SELECT " + query);
            String columns = "id, n, s, tags::VARCHAR, b, p";
            assertThat(bench.onDisk("t", columns)).isNotEmpty().isEqualTo(bench.onDisk("u", columns));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "* FROM t WHERE id % 7 > 0",
                "* REPLACE (x * 2 AS x) FROM t WHERE id % 10 > 0",
                "* REPLACE (r AS s, s AS r) FROM t WHERE id % 1000 > 0",
                "* REPLACE (upper(s) AS s, concat(s, r) AS r, d AS d) FROM t WHERE id > 300",
                "* REPLACE (CASE WHEN n > 3 THEN md5(r) END AS s, id + length(s) AS id) FROM t",
                "* REPLACE (coalesce(d, e) AS d, d AS e) FROM t WHERE n <> 4",
                "* REPLACE (id * 100000000000000 AS id) FROM t WHERE id < 90000",
                "* REPLACE (id + p AS id) FROM t WHERE n > 0"
            })
    void aCopyOnSeveralThreadsFillsItsFilesWithWhatTheQueryGives(String query) throws IOException {
        try (Bench bench = new Bench(root)) {
            TableName name = TableName.parse("t");
            WriteOptions small = new WriteOptions(200_000, Compression.SNAPPY, TimestampEncoding.INT96, List.of());
            bench.configure(name, small, List.of(), null);
            bench.sql(
                    "CREATE TABLE t (id BIGINT, n INT, x DOUBLE, s STRING, r STRING, d DECIMAL(30,2), e DECIMAL(30,2),"
                            + " k INT) PARTITIONED BY (p INT); CREATE TABLE u LIKE t;"
                            + "INSERT INTO t SELECT i, (i % 50)::INT, nullif(i % 900, 5) / 8, nullif(if(i % 5000 = 1, 'é', 's') || (i % 7)::STRING, 's0'),"
                            + " 'r' || i::STRING, nullif(i % 9, 0), i, 1, (i % 20 = 0)::INT FROM range(100000) r(i);"
                            + "INSERT INTO u SELECT * FROM (SELECT " + query + ") q; INSERT OVERWRITE t SELECT "
                            + query);
            String rows = "p, count(*), sum(hash(id, n, x, s, r, d, e, k)) FROM ";
            String groups = " GROUP BY 1 ORDER BY 1";
            Path tables = root.resolve("warehouse/default.db");
            assertThat(bench.duck.rows("SELECT " + rows + DuckDb.table(tables.resolve("t")) + " WHERE p = 0" + groups))
                    .hasSize(1)
                    .isEqualTo(bench.duck.rows(
                            "SELECT " + rows + DuckDb.table(tables.resolve("u")) + " WHERE p = 0" + groups));
            List<DataFile> files = bench.files("t").stream()
                    .filter(file -> file.partition().equals("p=0"))
                    .toList();
            assertThat(files).hasSizeGreaterThan(4).allMatch(file -> file.bytes() <= 200_000);
            assertThat(files).filteredOn(file -> file.bytes() < 160_000).hasSizeLessThan(2);
        }
    }

    @Test
    void aValueThatFailsChangesNothing() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id INT, n BIGINT); INSERT INTO t VALUES (1, 1), (2, 9000000000000000000)");
            assertThatThrownBy(() -> bench.sql("INSERT OVERWRITE t SELECT id, n * 2 FROM t"))
                    .hasMessageContaining("9000000000000000000");
            assertThat(bench.onDisk("t", "n")).containsExactly("1", "9000000000000000000");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"n + 1", "max(n) OVER () + 1"})
    void noOtherPartitionIsRead(String value) throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id INT, n INT) PARTITIONED BY (p INT); CREATE TABLE u LIKE t;"
                    + "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2)");
            DataFile other = bench.files("t").get(1);
            Path path = Path.of(bench.table("t").location(), other.partition(), other.name());
            Files.write(path, new byte[(int) other.bytes()]);
            bench.sql("INSERT INTO u SELECT id, " + value + ", p FROM t WHERE p = 1");
            assertThat(bench.onDisk("u", "n")).containsExactly("2");
        }
    }

    @Test
    void aChangedValueMustFitItsColumn() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id INT, s VARCHAR(2)); INSERT INTO t VALUES (1, 'ab')");
            assertThatThrownBy(() -> bench.sql("INSERT OVERWRITE t SELECT id, concat(s, 'c') FROM t"))
                    .hasMessageContaining("a value is longer");
            assertThat(bench.onDisk("t", "s")).containsExactly("ab");
        }
    }

    @Test
    void theSourceMayBeRewrittenMeanwhile() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql(
                    "CREATE TABLE t (id INT); CREATE TABLE u (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
            Path source =
                    Path.of(bench.table("t").location(), bench.files("t").get(0).name());
            // The writer asks for settings after the statement has linked the files that it reads.
            bench.beforeSettings = () -> assertThatCode(() -> {
                        if ((int) Files.getAttribute(source, "unix:nlink") > 1) {
                            bench.beforeSettings = () -> {};
                            bench.sql("DELETE FROM t");
                        }
                    })
                    .doesNotThrowAnyException();
            bench.sql("INSERT INTO u SELECT * FROM t");
            assertThat(bench.onDisk("t", "id")).isEmpty();
            assertThat(bench.onDisk("u", "id")).containsExactly("1", "2");
        }
    }
}
