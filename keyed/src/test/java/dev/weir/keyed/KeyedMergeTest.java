package dev.weir.keyed;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Parallel;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.sql.Bench;
import dev.weir.table.change.Report;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyedMergeTest {
    private static final TableName NAME = TableName.parse("t");

    @TempDir
    Path root;

    private Bench bench;

    private record Change(long id, long version, boolean deletes) {
        @Override
        public String toString() {
            return "(" + id + ", " + version + ", " + version % 3 + ", '" + (deletes ? "DELETE" : "UPSERT") + "', "
                    + version + ", 0, 0, 'pending')";
        }
    }

    @BeforeEach
    void createChangeTable() throws IOException {
        bench = new Bench(root);
        bench.settings.put(
                NAME,
                new TableSettings(
                        NAME,
                        StructType.EMPTY,
                        List.of(PartitionKey.identity("p")),
                        ZoneOffset.UTC,
                        new WriteOptions(1 << 20, Compression.SNAPPY, TimestampEncoding.INT96, List.of("id")),
                        List.of(),
                        null,
                        false,
                        TableSettings.KEEP_HISTORY));
        ChangeTables.create(bench, "id:bigint,n:bigint,p:int", "column n");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    private void land(List<Change> changes) throws IOException {
        bench.sql("INSERT INTO t__changes (id, n, p, weir_op, weir_version, weir_step, weir_offset, weir_state) VALUES "
                + changes.stream().map(Change::toString).collect(joining(", ")));
    }

    private Report merge() throws IOException {
        return bench.session(false).attempt(context -> KeyedMerge.run(context, NAME, tally -> {}));
    }

    @Test
    void changesInAnyOrderWithRepeatsAndRacingMergesGiveTheLatestRows() throws IOException {
        Random random = new Random(7);
        List<Change> changes = LongStream.range(0, 600)
                .mapToObj(version -> new Change(random.nextInt(80), version, random.nextInt(4) == 0))
                .collect(toCollection(ArrayList::new));
        Map<Long, Change> latest = new TreeMap<>();
        changes.forEach(change -> latest.put(change.id(), change));
        changes.addAll(List.copyOf(changes.subList(0, 400)));
        Collections.shuffle(changes, random);

        // Enough merges for their version files to be folded.
        for (int from = 0; from < 900; from += 12) {
            land(changes.subList(from, from + 12));
            merge();
        }
        Parallel.forEach(List.of(900, 925, 950, 975), 4, from -> {
            land(changes.subList(from, from + 25));
            merge();
        });

        bench.sync.pass();
        assertThat(bench.onDisk("t", "id, n, p"))
                .isEqualTo(latest.values().stream()
                        .filter(change -> !change.deletes())
                        .map(change -> change.id() + "|" + change.version() + "|" + change.version() % 3)
                        .toList());
        assertThat(bench.files("t__changes")).hasSizeLessThan(64);
    }

    @Test
    void aCrashBetweenTheTwoCommitsNeitherRepeatsNorSkipsAChange() throws IOException {
        land(List.of(new Change(1, 1, false), new Change(2, 2, false)));
        // The second commit cannot write its files.
        Path obstacle =
                Files.createFile(Path.of(bench.table("t__changes").layout().sides()));
        assertThatThrownBy(this::merge).isInstanceOf(IOException.class);
        Files.delete(obstacle);
        assertThat(bench.sql("SELECT count(*) FROM t")).containsExactly("2");

        land(List.of(new Change(2, 0, true), new Change(3, 3, false)));
        assertThat(merge()).hasToString("MERGE default.t: 1 row inserted, 1 file written");
        assertThat(bench.sql("SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "3");
        assertThat(KeyedMerge.hasWork(bench.warehouse, NAME)).isFalse();
    }

    @Test
    void partitionsRangesAndBloomFiltersRuleFilesOut() throws IOException {
        land(List.of(
                new Change(10, 0, false),
                new Change(30, 3, false),
                new Change(20, 1, false),
                new Change(40, 2, false)));
        merge();
        bench.session(false).attempt(context -> {
            assertThat(new KeyProbe(context, context.read(NAME), List.of("id"), "(SELECT 20::BIGINT AS id)")
                            .filesThatMayMatch())
                    .extracting(DataFile::partition)
                    .containsExactly("p=1");
            assertThat(new KeyProbe(context, context.read(NAME), List.of("p"), "(SELECT 2 AS p)").filesThatMayMatch())
                    .extracting(DataFile::partition)
                    .containsExactly("p=2");
            return null;
        });
    }
}
