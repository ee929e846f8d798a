package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.definition.TableName;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same statements on Weir's tables and on plain DuckDB ones. */
class RandomStatementsTest {
    private static final String COLUMNS = "id, n, s, d, l, p";

    @TempDir
    Path root;

    private Random random;
    private long nextId;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void giveTheSameRows(long seed) throws IOException {
        random = new Random(seed);
        try (Bench bench = new Bench(root);
                DuckDb plain = new DuckDb()) {
            TableName name = TableName.parse("t");
            bench.configure(
                    name, WriteOptions.DEFAULT.withFileBytes(96 << 10), seed % 2 == 0 ? List.of("n") : List.of(), null);
            bench.sql(
                    "CREATE TABLE t (id BIGINT, n INT, s STRING, d DECIMAL(22,2), l ARRAY<INT>) PARTITIONED BY (p INT)");
            plain.execute("CREATE TABLE t (id BIGINT, n INT, s STRING, d DECIMAL(22,2), l INT[], p INT)");
            for (int step = 0; step < 25; step++) {
                String statement = step == 0 ? "INSERT INTO t " + newRows(30_000) : statement();
                bench.sql(statement);
                plain.execute(forDuckDb(statement));
                if (random.nextInt(5) == 0) {
                    assertThat(bench.compact()).allMatch(outcome -> outcome.problem() == null);
                }
                String digest = "SELECT count(*), coalesce(sum(hash(" + COLUMNS + ")), 0) FROM ";
                String filter = " WHERE " + condition();
                assertThat(bench.sql(digest + "t; " + digest + "t" + filter))
                        .as("seed %d after %s,%s", seed, statement, filter)
                        .containsExactly(plain.row(digest + "t"), plain.row(digest + "t" + filter));
            }
            assertThat(bench.onDisk("t", COLUMNS)).isEqualTo(plain.rows("SELECT " + COLUMNS + " FROM t ORDER BY ALL"));
        }
    }

    private static String forDuckDb(String statement) {
        return statement.replaceFirst(
                "^INSERT OVERWRITE t (.*)",
                "CREATE OR REPLACE TEMP TABLE r AS $1; DELETE FROM t WHERE EXISTS (FROM r WHERE r.p IS NOT DISTINCT FROM t.p); INSERT INTO t FROM r");
    }

    private String statement() {
        String source = "(SELECT i AS k, (i % 7)::INT AS v FROM range(" + random.nextInt(1000) + ", " + nextId + ", "
                + (1 + random.nextInt(40)) + ") r(i)) x";
        return switch (random.nextInt(8)) {
            case 0 -> "INSERT INTO t " + newRows(random.nextInt(9000));
            case 1 -> "INSERT OVERWRITE t SELECT * FROM t WHERE " + condition();
            case 2 -> "DELETE FROM t WHERE id % 3 = " + random.nextInt(3) + " AND " + condition();
            case 3, 4 -> "UPDATE t SET " + assignment() + " WHERE " + condition();
            case 5 -> "UPDATE t SET n = v FROM " + source + " WHERE id = k AND (" + condition() + ")";
            default ->
                "MERGE INTO t USING " + source + " ON id = k WHEN MATCHED AND v = " + random.nextInt(9)
                        + " THEN DELETE WHEN MATCHED AND (" + condition() + ") THEN UPDATE SET " + assignment()
                        + " WHEN MATCHED THEN UPDATE SET d = v WHEN NOT MATCHED AND v > 2 THEN INSERT (id, n, p) VALUES (k, v, v % 3)";
        };
    }

    private String newRows(int count) {
        return "SELECT i, nullif(i * 31 % 100, 7)::INT, CASE WHEN i % 9 > 0 THEN 's' || i % 500 END, i * 0.25, CASE WHEN i % 4 > 0 THEN [(i % 5)::INT, NULL] END, nullif(i % 4, 3)::INT FROM range("
                + nextId + ", " + (nextId += count) + ") r(i)";
    }

    private String assignment() {
        return pick(
                "n = n + 1",
                "s = s || 'é', n = NULL",
                "d = d + 0.01, s = 'same'",
                "l = [n, n]",
                "l = NULL",
                "p = (id % 3)::INT",
                "p = NULL, n = p");
    }

    private String condition() {
        String term = pick(
                "p = " + random.nextInt(3),
                "p IS NULL",
                "p BETWEEN 1 AND 2",
                "n < " + random.nextInt(100),
                "s LIKE 's1%'",
                "id = " + random.nextInt(30_000),
                "id > " + random.nextInt(30_000),
                "NOT p IN (0, 2)");
        return random.nextBoolean() ? term : term + pick(" AND ", " OR ") + condition();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
