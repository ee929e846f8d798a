package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the offsets of a table that Kafka feeds are once another has taken its place. */
class CopiedOffsetsTest {
    @TempDir
    Path root;

    /** Between the statements, {@code +} lands ten more offsets in t. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TABLE c LIKE t; +; INSERT INTO c SELECT a.id + 1 FROM t a; +            | 20
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; +                        | 10
            CREATE TABLE c AS SELECT * FROM t; +; UPDATE c SET id = t.id FROM t WHERE c.id = t.id | 10
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; INSERT INTO c SELECT * FROM t; + | 10
            CREATE TABLE c LIKE t; INSERT INTO c VALUES (7); +; INSERT INTO c SELECT * FROM t | 20
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; +; INSERT OVERWRITE c SELECT * FROM t | 20
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; +; TRUNCATE c; INSERT INTO c SELECT * FROM t | 20
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; +; INSERT OVERWRITE c SELECT * FROM c | 10
            CREATE TABLE b AS SELECT * FROM t; +; CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM b | 10
            CREATE TABLE b AS SELECT * FROM t; +; CREATE TABLE c LIKE t; INSERT INTO c SELECT t.id FROM t JOIN b ON t.id = b.id | 20
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; +; INSERT INTO c SELECT * FROM t |
            CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; +; INSERT OVERWRITE c SELECT * FROM c UNION SELECT * FROM t |
            CREATE TABLE c AS SELECT * FROM t; +; MERGE INTO c USING t ON c.id = t.id + 1 WHEN NOT MATCHED THEN INSERT VALUES (t.id) |
            CREATE TABLE c LIKE t; INSERT INTO c VALUES (7)                                |
            """)
    void areThoseOfTheVersionThatWasReadOrElseIngestWaits(String script, @Nullable Long floor) throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE TABLE t (id BIGINT); INSERT INTO t VALUES (1)");
            land(bench.table("t"));
            for (String step : script.split("; ")) {
                if (step.equals("+")) {
                    land(bench.table("t"));
                } else {
                    bench.sql(step);
                }
            }
            bench.sql("DROP TABLE t; ALTER TABLE c RENAME TO t");
            Table table = bench.table("t");
            if (floor == null) {
                assertThatThrownBy(table::requireNotSuspended)
                        .hasMessageContainingAll("--from-drop", "--from-start", "--from-end");
                assertThatThrownBy(() -> land(table)).isInstanceOf(CommitRefusedException.class);
            } else {
                assertThat(table.head().offsets("id", 0)).isEqualTo(OffsetSet.below(floor));
                land(table);
            }
        }
    }

    @Test
    void theSuspensionFollowsTheNameOfAnExternalTableToItsNextDirectory() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.sql("CREATE EXTERNAL TABLE t (id BIGINT); INSERT INTO t VALUES (1)");
            land(bench.table("t"));
            bench.sql("CREATE TABLE c LIKE t; INSERT INTO c SELECT * FROM t; DROP TABLE t; CREATE TABLE t (id BIGINT)");
            assertThat(bench.table("t").location()).endsWith("t-2");
            assertThat(bench.table("t").head().suspended()).isTrue();
            bench.sql("DROP TABLE t; ALTER TABLE c RENAME TO t");
            assertThat(bench.table("t").head().suspended()).isFalse();
            assertThat(bench.table("t").head().offsets("id", 0)).isEqualTo(OffsetSet.below(10));
        }
    }

    @Test
    void onlyAnEntryThatFormatOneCannotSayHasAHigherFormat() throws IOException {
        try (Bench bench = new Bench(root)) {
            bench.keepHistory = Duration.ZERO;
            bench.sql("CREATE TABLE t (id BIGINT); DROP TABLE t; CREATE TABLE t (id BIGINT)");
            land(bench.table("t"));
            bench.sql("DROP TABLE t");
            List<String> entries = new ArrayList<>();
            for (int version = 1; version <= bench.table("t").head().version(); version++) {
                entries.add(Files.readString(
                        root.resolve("warehouse/default.db/t.weir/ledger/%020d.json".formatted(version))));
            }
            assertThat(entries.remove(entries.size() - 1)).contains("\"format\":2", "\"suspends\":true");
            assertThat(entries)
                    .hasSize(4)
                    .allSatisfy(entry ->
                            assertThat(entry).contains("\"format\":1").doesNotContain("suspend", "\"define\":"));
        }
    }

    private static void land(Table table) throws IOException {
        Head head = table.head();
        long floor = head.offsets("id", 0).floor();
        try (PendingAppend append = table.append(head.layout())) {
            append.consume(List.of(new Source("topic", "id", 0, OffsetSet.range(floor, floor + 10), 0, false)), 0);
            append.commit();
        }
    }
}
