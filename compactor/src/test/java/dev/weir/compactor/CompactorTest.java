package dev.weir.compactor;

import static dev.weir.compactor.Outcome.Action.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Parallel;
import dev.weir.base.Progress;
import dev.weir.base.Scratch;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.CrossCheck;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Adopt;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactorTest {
    private static final TableName NAME = TableName.parse("shop.orders");
    private static final StructType COLUMNS =
            StructType.parse("id:bigint,note:string,amount:decimal(12,2),ts:timestamp,tags:array<int>");
    private static final CompactOptions ALL = new CompactOptions(true, Shard.WHOLE);
    private static final String DAY = "dt=2020-01-01";
    private static final String FUTURE = "dt=2999-01-01";

    @TempDir
    Path root;

    private final DuckDb duck = new DuckDb();
    private HiveTable table;
    private MemoryBudget budget;
    private long fileBytes = 256 << 10;
    private List<String> sortBy = List.of();
    private Duration retention;
    private Duration clockAhead = Duration.ZERO;
    private long nextRow;
    private final List<Double> sharesShown = new CopyOnWriteArrayList<>();

    @BeforeEach
    void createTable() throws IOException {
        budget = new MemoryBudget(128 << 20, new Scratch(root.resolve("scratch")));
        table = warehouse().hiveTable(NAME);
        table.define(none -> new TableDefinition(COLUMNS, List.of(PartitionKey.parse("dt", "day(ts)"))));
    }

    @AfterEach
    void close() throws IOException {
        duck.close();
        budget.scratch().close();
    }

    @Test
    void packsSmallFilesIntoFullOnesAndThenRests() throws IOException {
        append(DAY, 60, 1500);
        String before = fingerprint();

        assertThat(pass(ALL)).extracting(Outcome::action).containsExactly(COMPACTED);

        assertThat(fingerprint()).isEqualTo(before);
        assertThat(sharesShown).hasSize(60).isSorted().endsWith(1.0);
        assertThat(files()).hasSizeGreaterThan(4).allMatch(file -> file.bytes() <= fileBytes);
        assertThat(files().stream().filter(file -> file.bytes() < fileBytes * 0.9))
                .hasSizeLessThan(2);
        assertThat(duck.row("SELECT max(num_row_groups) FROM parquet_file_metadata(" + paths() + ")"))
                .isEqualTo("1");
        assertThat(pass(ALL)).isEmpty();
    }

    @Test
    void leavesFullFilesAloneAndADryRunChangesNothing() throws IOException {
        append(DAY, 20, 1500);
        pass(ALL);
        List<DataFile> full =
                files().stream().filter(file -> file.bytes() > fileBytes * 0.9).toList();
        append(DAY, 3, 10);
        long version = table.head().version();

        Outcome plan = pass(ALL, true).get(0);
        assertThat(table.head().version()).isEqualTo(version);
        Outcome done = pass(ALL).get(0);

        assertThat(full).isNotEmpty().isSubsetOf(files());
        assertThat(plan.copiedBytes()).isGreaterThanOrEqualTo(DataFile.bytes(full));
        assertThat(plan.filesAfter()).isEqualTo(done.filesAfter()).isEqualTo(files().size());
    }

    @Test
    void aBusyPartitionWaitsUnlessItIsMostlySmallFiles() throws IOException {
        append(DAY, 3, 10);
        append(FUTURE, CompactionPolicy.BUSY_MIN_FILES, 10);
        assertThat(pass(CompactOptions.DEFAULT)).extracting(Outcome::action).containsExactly(BUSY, COMPACTED);
        clockAhead = CompactionPolicy.QUIET_AFTER;
        assertThat(pass(CompactOptions.DEFAULT)).extracting(Outcome::action).containsExactly(COMPACTED);
    }

    @Test
    void sortsMoreThanFitsInMemoryIntoFilesThatDoNotOverlap() throws IOException {
        append(DAY, 30, 2000);
        String before = fingerprint();
        sortBy = List.of("id");
        budget = new MemoryBudget(2 << 20, budget.scratch());

        assertThat(pass(ALL)).extracting(Outcome::action).containsExactly(SORTED);

        assertThat(fingerprint()).isEqualTo(before);
        assertThat(files()).hasSizeGreaterThan(2);
        assertThat(duck.row(
                        "SELECT count(*) FROM (SELECT id < lag(id) OVER (ORDER BY file_index, file_row_number) AS wrong FROM read_parquet("
                                + paths() + ")) WHERE wrong"))
                .isEqualTo("0");
        assertThat(pass(ALL)).isEmpty();
        append(DAY, 1, 5);
        clockAhead = Duration.ofDays(1);
        assertThat(pass(CompactOptions.DEFAULT))
                .as("five late rows are not worth a sort")
                .isEmpty();
        assertThat(pass(ALL)).hasSize(1);
    }

    @Test
    void readsWhatAnotherWriterMade() throws IOException {
        Path home = Files.createDirectories(Path.of(table.layout().home(DAY)));
        List<DataFile> found = new ArrayList<>();
        for (String options : List.of(
                "COMPRESSION zstd, PARQUET_VERSION v2",
                "COMPRESSION gzip",
                "COMPRESSION lz4_raw, ROW_GROUP_SIZE 2048")) {
            Path file = home.resolve("part-" + found.size());
            duck.execute(
                    "COPY (SELECT TIMESTAMP '2020-01-01' + to_microseconds(i) AS ts, i::INT AS \"ID\", nullif('n' || i % 7, 'n0') AS note, (i / 8)::DECIMAL(12,2) AS amount FROM range(3000) t(i)) TO "
                            + DuckDb.literal(file) + " (FORMAT parquet, " + options + ")");
            FileInfo info = table.store().stat(file.toString());
            found.add(new DataFile(
                    DAY,
                    table.uniqueName() + ".parquet",
                    info.bytes(),
                    3000,
                    null,
                    null,
                    new DataFile.Foreign(info.name(), info.stamp())));
        }
        table.ledger().commit(new Adopt(table.head().version(), found, List.of(), List.of()));
        append(DAY, 1, 10);
        String before = fingerprint();

        assertThat(pass(ALL)).extracting(Outcome::action).containsExactly(COMPACTED);
        assertThat(fingerprint()).isEqualTo(before);
    }

    @Test
    void doesNotTakeANewFileForTheOneWhoseNameItHas() throws IOException {
        Path file = Files.createDirectories(Path.of(table.layout().home(DAY))).resolve("000000_0");
        FileInfo info = table.store().stat(Files.writeString(file, "old").toString());
        DataFile adopted = new DataFile(
                DAY,
                table.uniqueName() + ".parquet",
                info.bytes(),
                1,
                null,
                null,
                new DataFile.Foreign(info.name(), info.stamp()));
        table.ledger().commit(new Adopt(table.head().version(), List.of(adopted), List.of(), List.of()));

        assertThatThrownBy(() -> TableView.latest(table).access(adopted, path -> Files.writeString(file, "other rows")))
                .isInstanceOf(FileNotFoundException.class);
    }

    @Test
    void namesACorruptFileAndLeavesItsPartition() throws IOException {
        append(DAY, 30, 1500);
        append(FUTURE, 2, 10);
        Partition before = table.snapshot().partition(DAY);
        Path victim = Path.of(
                table.locate(before, List.copyOf(before.files().values()).get(29)));
        byte[] bytes = Files.readAllBytes(victim);
        bytes[500] ^= 1;
        Files.write(victim, bytes);

        List<Outcome> outcomes = pass(ALL);

        assertThat(outcomes).extracting(Outcome::action).containsExactly(FAILED, COMPACTED);
        assertThat(outcomes.get(0).problem())
                .contains(victim.getFileName().toString().replace(".staged", ""));
        assertThat(table.snapshot().partition(DAY)).isEqualTo(before);
        assertThat(table.store().list(table.layout().sides())).hasSize(1);
    }

    @Test
    void dropsPartitionsPastTheirRetention() throws IOException {
        append(DAY, 2, 10);
        append(FUTURE, 1, 10);
        append("dt=" + PartitionPath.NULL_VALUE, 1, 10);
        retention = Duration.ofDays(400);

        assertThat(pass(CompactOptions.DEFAULT)).extracting(Outcome::action).containsExactly(EXPIRED);
        assertThat(table.snapshot().partitions())
                .extracting(Partition::path)
                .containsExactly(FUTURE, "dt=" + PartitionPath.NULL_VALUE);
    }

    @Test
    void shardsShareOutEveryPartitionOnce() throws IOException {
        for (int day = 10; day < 22; day++) {
            append("dt=2020-01-" + day, 2, 5);
        }
        List<String> planned = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            List<Outcome> share = pass(new CompactOptions(true, Shard.parse(i + "/3")), true);
            assertThat(share).isNotEmpty();
            share.forEach(outcome -> planned.add(outcome.partition()));
        }
        assertThat(planned).hasSize(12).doesNotHaveDuplicates();
        assertThatThrownBy(() -> Shard.parse("3/3")).hasMessageContaining("0 to N-1");
    }

    @Test
    void racingCompactorsAndAWriterLoseAndDoubleNothing() throws IOException {
        Parallel.forEach(List.of(0, 1, 2), 3, role -> {
            for (int round = 0; round < 15; round++) {
                if (role == 0) {
                    append(DAY, 3, 50);
                } else {
                    assertThat(pass(ALL)).noneMatch(outcome -> outcome.action() == FAILED);
                }
            }
        });
        assertThat(duck.row("SELECT count(*), count(DISTINCT id) FROM read_parquet(" + paths() + ")"))
                .isEqualTo("2250|2250");
        assertThat(table.store().list(table.layout().staging()))
                .as("no file is retired while staged")
                .noneMatch(staged ->
                        files().stream().noneMatch(live -> staged.name().startsWith(live.name())));
    }

    @Test
    void aRewriteThatLosesRowsIsNotCommitted() throws IOException {
        append(DAY, 2, 10);
        List<DataFile> before = files();
        try (PendingRewrite rewrite = TableView.latest(table).rewrite(Rewrite.Operation.COMPACT)) {
            rewrite.empty(DAY);
            rewrite.expect(CrossCheck.sameRowsAs(before));
            assertThatThrownBy(rewrite::commit).hasMessageContaining("by 20 rows");
        }
        assertThat(files()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void filesThatLongRowsKeepSmallAreNotRewrittenAgainAndAgain(boolean sorted) throws IOException {
        sortBy = sorted ? List.of("id") : List.of();
        Random random = new Random(1);
        List<DataFile> staged = new ArrayList<>();
        try (BufferPool pool = new BufferPool(budget, COLUMNS, WriteOptions.DEFAULT)) {
            FileSeries series = new FileSeries(
                    pool, file -> staged.add(table.staging().stage(DAY, file.rows(), file.maxBytes(), file::writeTo)));
            for (long id = 0; id < 12; id++) {
                byte[] noise = new byte[(int) (fileBytes * 0.26)];
                random.nextBytes(noise);
                Batch batch = new Batch(COLUMNS);
                JavaValues.addRow(
                        batch, Arrays.asList(id, Base64.getEncoder().encodeToString(noise), null, null, null));
                series.append(batch);
                series.endFile();
            }
        }
        table.staging().commit(new Append(table.head().layout(), staged));
        assertThat(pass(ALL)).hasSize(1);
        List<DataFile> packed = files();
        assertThat(packed).hasSize(6);
        assertThat(pass(ALL)).isEmpty();
        assertThat(files()).isEqualTo(packed);
    }

    private Warehouse warehouse() {
        Environment system = Environment.system();
        return new Warehouse(
                Stores.of(Map.of()),
                root.resolve("warehouse").toString(),
                new Environment(Clock.offset(system.clock(), clockAhead), system.random(), system.sleeper()));
    }

    private List<Outcome> pass(CompactOptions options) {
        return pass(options, false);
    }

    private List<Outcome> pass(CompactOptions options, boolean dryRun) {
        TableSettings settings = new TableSettings(
                NAME,
                StructType.EMPTY,
                List.of(),
                ZoneOffset.UTC,
                WriteOptions.DEFAULT.withFileBytes(fileBytes),
                sortBy,
                retention,
                false,
                TableSettings.KEEP_HISTORY);
        Progress.watcher = (job, done, total) -> sharesShown.add((double) done / total);
        WriteContext context = new WriteContext(warehouse(), name -> settings, budget, null, dryRun);
        return new Compactor(context, new SimpleMeterRegistry()).pass(NAME, options);
    }

    /** Commits files and leaves them unpublished, as a worker that died would. */
    private void append(String partition, int files, int rows) throws IOException {
        List<DataFile> staged = new ArrayList<>();
        try (BufferPool pool = new BufferPool(budget, COLUMNS, WriteOptions.DEFAULT)) {
            FileSeries series = new FileSeries(
                    pool,
                    file -> staged.add(table.staging().stage(partition, file.rows(), file.maxBytes(), file::writeTo)));
            for (int i = 0; i < files; i++) {
                Batch batch = new Batch(COLUMNS);
                for (int row = 0; row < rows; row++) {
                    long n = nextRow++;
                    JavaValues.addRow(
                            batch,
                            Arrays.asList(
                                    n * 0x9E3779B97F4A7C15L,
                                    n % 5 == 0 ? null : "note " + n % 97,
                                    BigDecimal.valueOf(n * 31, 2),
                                    Instant.ofEpochSecond(1577836800L + n),
                                    n % 3 == 0 ? null : Arrays.asList(n % 4, null)));
                }
                series.append(batch);
                series.endFile();
            }
        }
        table.staging().commit(new Append(table.head().layout(), staged));
    }

    private List<DataFile> files() {
        try {
            return table.snapshot().files().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String paths() throws IOException {
        StringJoiner paths = new StringJoiner(",", "[", "]");
        for (DataFile file : files()) {
            paths.add(DuckDb.literal(table.locate(table.snapshot().partition(file.partition()), file)));
        }
        return paths.toString();
    }

    private String fingerprint() throws IOException {
        return duck.row("SELECT count(*), sum(hash(id::BIGINT, note, amount, ts, tags)) FROM read_parquet(" + paths()
                + ", union_by_name = true)");
    }
}
