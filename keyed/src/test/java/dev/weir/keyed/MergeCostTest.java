package dev.weir.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.type.StructType;
import dev.weir.sql.Bench;
import dev.weir.table.TableView;
import dev.weir.table.change.Report;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeCostTest {
    private static final TableName NAME = TableName.parse("t");
    private static final Duration GRACE = Duration.ofHours(1);

    @TempDir
    Path root;

    private Bench bench;
    private int version;

    @BeforeEach
    void createChangeTable() throws IOException {
        bench = new Bench(root);
        ChangeTables.create(bench, "id:bigint,n:bigint,body:string", "column n");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    /** Upserts the ids of a range, and merges. */
    private Report merge(String range, String body) throws IOException {
        version++;
        bench.sql("INSERT INTO t__changes (id, n, body, weir_op, weir_version, weir_step, weir_offset, weir_state)"
                + " SELECT i, " + version + ", " + body + ", 'UPSERT', " + version + ", 0, 0, 'pending' FROM " + range
                + " r(i)");
        return bench.session(false).attempt(context -> KeyedMerge.run(context, NAME, tally -> {}));
    }

    private Duration waitOf(MergePace pace) throws IOException {
        TableView view = TableView.latest(bench.table("t"));
        return Duration.between(
                Instant.ofEpochMilli(view.definition().number(ChangeTable.MERGED_AT)), pace.nextMerge(view));
    }

    @Test
    void aFewUpdatesRewriteLittleAndTheNextMergeWaitsInStepWithThat() throws IOException {
        String noise = "sha2(cast(i AS string), 512)";
        MergePace pace = new MergePace(GRACE, null);
        merge("range(100000)", noise);
        List<DataFile> before = bench.files("t");
        assertThat(waitOf(pace)).isZero();

        assertThat(merge("range(5, 100000, 40000)", "'changed'").filesRetired()).isEqualTo(3);
        List<DataFile> written =
                bench.files("t").stream().filter(file -> !before.contains(file)).toList();
        assertThat(DataFile.bytes(written)).isLessThan(DataFile.bytes(before) / 10);
        assertThat(waitOf(pace)).isBetween(GRACE.dividedBy(20), GRACE.dividedBy(10));
        assertThat(waitOf(new MergePace(GRACE, Duration.ofSeconds(5)))).isEqualTo(Duration.ofSeconds(5));
        assertThat(waitOf(new MergePace(Duration.ZERO, null))).isNegative();

        bench.compact();
        assertThat(bench.files("t")).hasSizeGreaterThanOrEqualTo(before.size());
        assertThat(bench.sql("SELECT count(*), count(DISTINCT id), sum(n) FROM t"))
                .containsExactly("100000|100000|100003");

        merge("range(0, 100000, 100)", noise);
        assertThat(waitOf(pace)).isGreaterThan(GRACE);
    }

    @Test
    void theVersionsOfManyKeysLieInRangesAndStillTurnOlderChangesAway() throws IOException {
        version = 1;
        merge("(SELECT id * 7919 % 600000 FROM range(600000) s(id))", "'new'");
        assertThat(KeyedMerge.files(TableView.latest(bench.table("t__changes")), ChangeTable.MERGED))
                .hasSize(3);

        version = 0;
        assertThat(merge("range(0, 600000, 1000)", "'old'").updated()).isZero();
        version = 2;
        assertThat(merge("range(262000, 262300)", "'newer'").updated()).isEqualTo(300);
        assertThat(bench.sql("SELECT body, count(*) FROM t GROUP BY 1 ORDER BY 1"))
                .containsExactly("new|599700", "newer|300");
    }

    @Test
    void longRowsThatOutweighTheMemoryAreMerged() throws IOException {
        String body = "repeat(md5(cast(i AS string)), 312)";
        merge("range(60000)", body);
        assertThat(merge("range(60000)", body).updated()).isEqualTo(60_000);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 256", "0, 214, 1024", "1024, 150, 1024", "1024, 60, 256", "1024, 500, 2048"})
    void theFileSizeFollowsTheTableButDoesNotFlap(long currentKb, long tableMb, long nextKb) {
        TableDefinition table = new TableDefinition(StructType.parse("id:int"), List.of())
                .withProperty(ChangeTable.FILE_BYTES, Long.toString(currentKb << 10));
        assertThat(MergeLayout.of(table, List.of("id"), tableMb << 20).number(ChangeTable.FILE_BYTES))
                .isEqualTo(nextKb << 10);
    }
}
