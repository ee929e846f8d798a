package dev.weir.sql;

import static java.util.stream.Collectors.joining;

import dev.weir.base.Progress;
import dev.weir.base.Scratch;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.compactor.CompactOptions;
import dev.weir.compactor.Compactor;
import dev.weir.compactor.Outcome;
import dev.weir.compactor.Shard;
import dev.weir.sql.engine.Context;
import dev.weir.sql.output.Output;
import dev.weir.sync.CatalogSync;
import dev.weir.table.HiveTable;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.change.Inserter;
import dev.weir.table.change.Readers;
import dev.weir.table.change.Report;
import dev.weir.table.change.RowRouter;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.history.Past;
import dev.weir.table.history.Undo;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A warehouse with a real reconciler and no metastore, whose directories a separate DuckDB reads. */
public final class Bench implements AutoCloseable {
    public final DuckDb duck = new DuckDb();
    public final Path root;
    public final Warehouse warehouse;
    public final MemoryBudget budget;
    public final CatalogSync sync;
    public final Map<TableName, TableSettings> settings = new HashMap<>();
    public final Map<String, ColumnSummary> statistics = new HashMap<>();

    /** Each progress update, as {@code job done/total}. */
    public final List<String> progress = Collections.synchronizedList(new ArrayList<>());

    public Duration keepHistory = TableSettings.KEEP_HISTORY;

    Runnable beforeSettings = () -> {};

    public Bench(Path root) {
        this(root, Stores.of(Map.of()));
    }

    public Bench(Path root, Stores stores) {
        this(root, stores, root.resolve("warehouse").toString(), Environment.system());
    }

    public Bench(Path root, Stores stores, String location, Environment environment) {
        this.root = root;
        warehouse = new Warehouse(
                stores,
                location,
                environment,
                CatalogLimits.NONE,
                hive -> new AnyFormatTable(hive, stores, () -> null),
                name -> keepHistory);
        budget = new MemoryBudget(128 << 20, new Scratch(root.resolve("scratch")));
        sync = new CatalogSync(warehouse, null, new SimpleMeterRegistry());
    }

    public TableSettings settings(TableName name) {
        beforeSettings.run();
        return settings.getOrDefault(name, TableSettings.defaults(name));
    }

    void configure(TableName name, WriteOptions write, List<String> sortBy, Duration retention) {
        settings.put(
                name,
                new TableSettings(
                        name,
                        StructType.EMPTY,
                        List.of(),
                        ZoneOffset.UTC,
                        write,
                        sortBy,
                        retention,
                        false,
                        keepHistory));
    }

    public SqlSession session(boolean dryRun) {
        return new SqlSession(context(dryRun));
    }

    public WriteContext context(boolean dryRun) {
        Progress.watcher = (job, done, total) -> progress.add(job + " " + done + "/" + total);
        return new WriteContext(
                warehouse,
                this::settings,
                budget,
                new Readers() {
                    @Override
                    public void adopt(Table table) throws IOException {
                        sync.pass(table);
                    }

                    @Override
                    public void show(Table table) throws IOException {
                        sync.show(table);
                    }

                    @Override
                    public void putStatistics(Table table, Map<String, ColumnSummary> columns) {
                        statistics.putAll(columns);
                    }
                },
                dryRun);
    }

    /** Rows as {@link DuckDb#rows} gives them, and reports as they are printed. */
    public List<String> sql(String script) throws IOException {
        Lines lines = new Lines();
        session(false).execute(script, lines);
        return lines.lines;
    }

    public List<Outcome> compact() throws IOException {
        Compactor compactor = new Compactor(context(false), new SimpleMeterRegistry());
        List<Outcome> outcomes = warehouse.names().stream()
                .flatMap(name -> compactor.pass(name, new CompactOptions(true, Shard.WHOLE)).stream())
                .toList();
        sync.pass();
        return outcomes;
    }

    public Undo.Result undo(String table) throws IOException {
        TableName name = TableName.parse(table);
        WriteContext context = context(false);
        Undo.Result result = Undo.run(context, name);
        context.show(context.report("UNDO", name));
        return result;
    }

    public Past past(String table) throws IOException {
        return Past.of(warehouse.table(TableName.parse(table)));
    }

    public void land(String table, String query) throws IOException {
        try (Context context = new Context(context(false), "default")) {
            land(table, router -> context.addRows(router, query));
        }
    }

    /** Commits the rows as a worker would, with the next offset of a topic. */
    public void land(String table, Inserter.Rows rows) throws IOException {
        WriteContext context = context(false);
        TableView view = context.read(TableName.parse(table));
        Head head = view.snapshot().head();
        try (PendingAppend append = view.table().append(head.layout());
                RowRouter router = new RowRouter(context, view, view.definition(), append)) {
            rows.writeTo(router);
            router.finish();
            long offset = head.offsets("id", 0).end();
            append.consume(List.of(new Source("topic", "id", 0, OffsetSet.range(offset, offset + 1), 0, false)), 0);
            view.table().publish(append.commit());
        }
    }

    public HiveTable table(String name) throws IOException {
        return warehouse.hiveTable(TableName.parse(name));
    }

    public List<DataFile> files(String table) throws IOException {
        return table(table).snapshot().files().toList();
    }

    /** What a reader that knows nothing of Weir finds in the table's directory. */
    public List<String> onDisk(String table, String columns) throws IOException {
        Path home = Path.of(table(table).location());
        return duck.rows("SELECT count(*) FROM glob(" + DuckDb.literal(home + "/**/*.parquet") + ")")
                        .contains("0")
                ? List.of()
                : duck.rows("SELECT " + columns + " FROM " + DuckDb.table(home) + " ORDER BY ALL");
    }

    @Override
    public void close() throws IOException {
        sync.close();
        duck.close();
        budget.scratch().close();
    }

    public static final class Lines implements Output {
        public final List<String> lines = new ArrayList<>();

        @Override
        public void start(List<Column> columns) {}

        @Override
        public void row(List<? extends String> values) {
            lines.add(
                    values.stream().map(value -> value == null ? "NULL" : value).collect(joining("|")));
        }

        @Override
        public void end() {}

        @Override
        public void report(Report report) {
            lines.add(report.toString());
        }
    }
}
