package dev.weir.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.sql.Bench;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingAppend;
import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.DataFile;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergerTest {
    private static final TableName NAME = TableName.parse("t");

    @TempDir
    Path root;

    private Bench bench;

    @BeforeEach
    void open() throws IOException {
        bench = new Bench(root);
        createChanges();
    }

    private void createChanges() throws IOException {
        ChangeTables.create(bench, "id:decimal(6,1),n:bigint,dt:date", "column n");
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    private Merger merger(boolean dryRun) {
        return new Merger(
                bench.context(dryRun), Map.of(NAME, new MergePace(Duration.ZERO, null)), new SimpleMeterRegistry());
    }

    private void land(String id, int version, String day) throws IOException {
        bench.sql(
                "INSERT INTO t__changes (id, n, dt, weir_op, weir_version, weir_step, weir_offset, weir_state) VALUES (%s, %d, DATE '%s', 'UPSERT', %d, 0, 0, 'pending')"
                        .formatted(id, version, day, version));
    }

    private List<String> problems() throws IOException {
        return Staleness.of(bench.warehouse, NAME).problems();
    }

    @Test
    void aDryRunNeitherClearsNorRecordsAFailure() throws IOException {
        land("1", 1, "2020-01-01");
        MergeFailure failure = new MergeFailure(bench.warehouse, NAME);
        failure.record("earlier");
        merger(true).merge(NAME);
        assertThat(failure.reason()).isEqualTo("earlier");

        merger(false).merge(NAME);
        land("2", 1, "2020-01-01");
        HiveTable changes = bench.table("t__changes");
        DataFile pending =
                KeyedMerge.files(TableView.latest(changes), ChangeTable.PENDING).get(0);
        Files.writeString(Path.of(changes.layout().home(pending.partition()), pending.name()), "x");
        assertThatThrownBy(() -> merger(true).merge(NAME)).isInstanceOf(WeirException.class);
        assertThat(failure.reason()).isNull();
    }

    @Test
    void aTruncateIsAProblemUntilItIsUndoneOrAccepted() throws IOException {
        land("1", 1, "2020-01-01");
        merger(false).merge(NAME);
        bench.sql("TRUNCATE t");
        assertThat(problems()).singleElement().asString().contains("TRUNCATE", "--missing-rows");
        bench.undo("t");
        assertThat(problems()).isEmpty();

        bench.sql("TRUNCATE t");
        land("2", 1, "2020-01-01");
        merger(false).merge(NAME);
        assertThat(problems()).hasSize(1);
        merger(false).keepMissingRows(NAME);
        assertThat(problems()).isEmpty();
    }

    @Test
    void aFirstMergeLeavesADroppedIcebergTablesFilesAlone() throws IOException {
        bench.sql("DROP TABLE t__changes; CREATE TABLE t (id INT) STORED AS ICEBERG; INSERT INTO t VALUES (7)");
        DataFile dropped =
                bench.warehouse.table(NAME).snapshot().files().findFirst().orElseThrow();
        bench.sql("DROP TABLE t");
        createChanges();
        land("1", 1, "2020-01-01");
        merger(false).merge(NAME);
        bench.sync.pass();
        assertThat(bench.sql("SELECT id FROM t")).containsExactly("1.0");
        assertThat(Path.of(dropped.name())).exists();
    }

    @Test
    void aKeyIsFoundInFilesFromBeforeAnotherEngineWidenedIt() throws IOException {
        bench.sql("DROP TABLE t__changes");
        String location = bench.table("t").location();
        org.apache.iceberg.Table theirs = new HadoopTables(new Configuration())
                .create(new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())), location);
        bench.sync.attach(NAME, location);
        ChangeTables.create(bench, "id:int,n:bigint,dt:date", "column n");
        for (String id : List.of("1", "2")) {
            land(id, 1, "2020-01-01");
            merger(false).merge(NAME);
        }

        theirs.refresh();
        theirs.updateSchema().updateColumn("id", Types.LongType.get()).commit();
        land("1", 2, "2020-01-01");
        merger(false).merge(NAME);
        assertThat(bench.sql("SELECT id, n FROM t ORDER BY id")).containsExactly("1|2", "2|1");
    }

    @Test
    void aHashedKeyIsKnownAfterItsColumnIsWidened() throws IOException {
        land("10", 5, "2020-01-01");
        land("1", 5, "2020-01-01");
        merger(false).merge(NAME);
        bench.sql("DELETE FROM t WHERE id = 10");
        assertThat(merger(false).eraseKeys(NAME)).isEmpty();
        assertThat(bench.sql("SELECT id, weir_state FROM t__changes ORDER BY 2"))
                .containsExactly("NULL|hashed", "1.0|merged");

        bench.sql("ALTER TABLE t CHANGE id id DECIMAL(9,3)");
        land("10", 4, "2020-01-01");
        land("100", 4, "2020-01-01");
        merger(false).merge(NAME);
        assertThat(bench.sql("SELECT id FROM t ORDER BY id")).containsExactly("1.000", "100.000");
    }

    @Test
    void aChangeTableOfTheFirstReleaseHasItsKeysHashedToo() throws IOException {
        bench.sql("DROP TABLE t__changes; CREATE TABLE t (id DECIMAL(6,1), n BIGINT, dt DATE)");
        bench.table("t__changes")
                .define(none -> new TableDefinition(
                        StructType.parse(
                                "weir_op:string,weir_version:bigint,weir_step:bigint,weir_offset:bigint,weir_state:string,id:decimal(6,1),n:bigint,dt:date"),
                        List.of(PartitionKey.identity(ChangeTable.STATE)),
                        ZoneOffset.UTC,
                        Map.of(ChangeTable.KEY, "id", ChangeTable.ORDER, "column n")));
        bench.sql(
                "INSERT INTO t__changes (id, weir_op, weir_version, weir_step, weir_offset, weir_state) VALUES (1, 'DELETE', 5, 1, 9, 'merged')");

        assertThat(merger(false).eraseKeys(NAME)).isEmpty();

        assertThat(bench.sql("SELECT id, length(weir_key_hash) FROM t__changes"))
                .containsExactly("NULL|32");
        land("1", 4, "2020-01-01");
        land("2", 4, "2020-01-01");
        merger(false).merge(NAME);
        assertThat(bench.sql("SELECT id FROM t")).containsExactly("2.0");
    }

    @Test
    void retentionTakesKeysAndOldDeadLettersFromTheChangeTable() throws IOException {
        bench.settings.put(
                NAME,
                new TableSettings(
                        NAME,
                        StructType.EMPTY,
                        List.of(PartitionKey.identity("dt")),
                        ZoneOffset.UTC,
                        WriteOptions.DEFAULT,
                        List.of(),
                        Duration.ofDays(30),
                        false,
                        TableSettings.KEEP_HISTORY));
        land("1", 1, "2020-01-01");
        land("2", 1, "2999-01-01");
        HiveTable changes = bench.table("t__changes");
        for (int days : List.of(31, 29)) {
            try (PendingAppend append = changes.append(changes.head().layout())) {
                append.setAside(List.of("{}\n".getBytes(UTF_8)));
                changes.publish(append.commit());
            }
            Files.setLastModifiedTime(
                    Path.of(changes.layout().deadLetters(changes.head().version())),
                    FileTime.from(Instant.now().minus(Duration.ofDays(days))));
        }
        merger(false).merge(NAME);

        bench.compact();
        merger(false).followRetention(NAME);

        assertThat(bench.sql("SELECT id FROM t__changes WHERE id IS NOT NULL")).containsExactly("2.0");
        assertThat(changes.store().list(changes.layout().deadLetters())).hasSize(1);
        assertThat(Staleness.of(bench.warehouse, NAME))
                .extracting(Staleness::deadLetters, Staleness::discarded)
                .containsExactly(1L, 1L);
    }
}
