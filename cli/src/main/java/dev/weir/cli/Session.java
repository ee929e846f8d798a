package dev.weir.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.base.Scratch;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Supervisor;
import dev.weir.base.WeirException;
import dev.weir.cli.config.Config;
import dev.weir.cli.config.ConfiguredTable;
import dev.weir.cli.config.UsageException;
import dev.weir.cli.mirror.ConfiguredTables;
import dev.weir.cli.mirror.Discovery;
import dev.weir.cli.monitor.Endpoint;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.ingest.IngestWorker;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.sql.SqlSession;
import dev.weir.sql.output.JsonOutput;
import dev.weir.sql.output.Output;
import dev.weir.sql.output.TableOutput;
import dev.weir.sync.CatalogReaders;
import dev.weir.sync.CatalogSync;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.change.Widener;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Stores;
import dev.weir.table.watch.CommitNotices;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What one run of a command works with. Each part is opened on first use, and all are closed at the end. */
public final class Session implements AutoCloseable {
    /** The rest of the heap is for fetched records, batches and the collector's own room. */
    private static final double BUFFER_SHARE_OF_HEAP = 0.4;

    private static final Duration NOTICE_INTERVAL = Duration.ofSeconds(1);

    private final Path configFile;
    private final Map<String, String> environment;
    private final PrintWriter out;
    private final boolean json;
    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
    private final List<Runnable> stoppers = new CopyOnWriteArrayList<>();
    private volatile boolean stopping;
    private @Nullable Config config;
    private @Nullable Warehouse warehouse;
    private @Nullable ConfiguredTables tables;
    private @Nullable MemoryBudget budget;
    private @Nullable KafkaAccess kafka;
    private @Nullable CatalogSync catalog;
    private @Nullable MeterRegistry meters;

    Session(Path configFile, Map<String, String> environment, PrintWriter out, boolean json) {
        this.configFile = configFile;
        this.environment = environment;
        this.out = out;
        this.json = json;
    }

    public Config config() {
        if (config == null) {
            config = Config.read(configFile, environment);
        }
        return config;
    }

    public Warehouse warehouse() {
        if (warehouse == null) {
            Stores stores = Stores.of(config().hadoop());
            warehouse = new Warehouse(
                    stores,
                    config().warehouse(),
                    Environment.system(),
                    config().catalogLimits(),
                    hive -> new AnyFormatTable(hive, stores, () -> catalog().icebergCatalog()),
                    name -> tables().settings(name).keepHistory());
        }
        return warehouse;
    }

    public synchronized ConfiguredTables tables() {
        if (tables == null) {
            tables = new ConfiguredTables(config(), warehouse());
        }
        return tables;
    }

    /** @param lasting false to change nothing, and only see what a worker would do */
    public Discovery newDiscovery(boolean lasting) {
        return new Discovery(config().tables(), tables(), warehouse(), kafka(), lasting);
    }

    public boolean hasConfigFile() {
        return Files.exists(configFile);
    }

    /** Only a location that is not local needs the config, for its Hadoop properties. */
    public Stores storesFor(String location) {
        return Stores.of(Stores.isLocal(Stores.absolute(location)) || !hasConfigFile() ? Map.of() : config().hadoop());
    }

    /** The named table, which must exist. */
    public Table table(String name) throws IOException {
        return warehouse().table(tableName(name)).requireExists();
    }

    public static TableName tableName(String name) {
        try {
            return TableName.parse(name);
        } catch (WeirException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    public MemoryBudget budget() {
        if (budget == null) {
            budget = new MemoryBudget(
                    (long) (Runtime.getRuntime().maxMemory() * BUFFER_SHARE_OF_HEAP),
                    own(new Scratch(config().scratch())));
        }
        return budget;
    }

    public KafkaAccess kafka() {
        if (kafka == null) {
            kafka = own(new KafkaAccess(config().kafka()));
        }
        return kafka;
    }

    /** It has the tables that need no {@link Discovery}. */
    public IngestWorker newIngestWorker(boolean untilCaughtUp, Runnable onCommit) throws IOException {
        List<TableFeed> feeds = config().tables().declared().values().stream()
                .map(ConfiguredTable::feed)
                .filter(Objects::nonNull)
                .toList();
        // A template stands for several tables, even while it has given one.
        int count = feeds.size()
                + config().tables().open().stream()
                        .mapToInt(open -> open.isTemplate() ? 2 : 1)
                        .sum();
        WorkerSettings settings = new WorkerSettings(
                kafka(),
                budget(),
                meters(),
                onCommit,
                count,
                untilCaughtUp,
                Supervisor.threads(),
                WorkerSettings.UPLOADS,
                newWidener());
        announceCommits();
        return new IngestWorker(warehouse(), settings, feeds);
    }

    private void announceCommits() {
        CommitNotices notices = new CommitNotices(warehouse());
        ServiceLoop loop = new ServiceLoop("the notice of commits", NOTICE_INTERVAL);
        own(notices::post);
        own(loop::stop);
        loop.start("notices", () -> {
            notices.post();
            return NOTICE_INTERVAL;
        });
    }

    public Widener newWidener() {
        return new Widener(() -> newContext(false), Widener.MAX_TABLE_BYTES);
    }

    public WriteContext newContext(boolean dryRun) {
        return new WriteContext(warehouse(), tables()::settings, budget(), new CatalogReaders(this::catalog), dryRun);
    }

    public interface SqlWork {
        void run(SqlSession sql) throws IOException;
    }

    /** Returns the exit code. */
    public int runSql(boolean dryRun, SqlWork work) throws IOException {
        SqlSession sql = new SqlSession(newContext(dryRun));
        onStop(sql::cancel);
        try {
            work.run(sql);
            return WeirCommand.DONE;
        } catch (CatalogReaders.NotYetVisible e) {
            LoggerFactory.getLogger(Session.class).error("{}; no later statement was run", e.getMessage());
            return WeirCommand.NOT_YET_VISIBLE;
        } catch (CancellationException e) {
            throw new WeirException("cancelled; the statement in hand changed nothing", e);
        }
    }

    public Output output() throws IOException {
        return json ? new JsonOutput(out) : new TableOutput(out);
    }

    public synchronized CatalogSync catalog() {
        if (catalog == null) {
            catalog = own(new CatalogSync(warehouse(), config().metastore(), meters()));
        }
        return catalog;
    }

    /** Counts nothing unless {@link #serveMetrics} came first. */
    public MeterRegistry meters() {
        if (meters == null) {
            meters = new CompositeMeterRegistry();
        }
        return meters;
    }

    public Endpoint serveMetrics() throws IOException {
        Endpoint endpoint = own(new Endpoint(config().metricsAddress(), config().setsMetricsPort()));
        meters = endpoint.meters();
        return endpoint;
    }

    /** Results. Logs and progress go elsewhere. */
    public PrintWriter out() {
        return out;
    }

    public boolean json() {
        return json;
    }

    /** Prints the one or the other, as {@code --json} asks. */
    public void print(Supplier<String> text, Supplier<? extends JsonNode> machineReadable) {
        out.println(json ? machineReadable.get().toString() : text.get().stripTrailing());
    }

    /** On SIGTERM or Ctrl-C this runs, and the process then waits for the command's own exit code. */
    public void onStop(Runnable stopper) {
        stoppers.add(stopper);
        if (stopping) {
            stopper.run();
        }
    }

    /** Returns whether the command will now end by itself. */
    boolean stop() {
        stopping = true;
        stoppers.forEach(Runnable::run);
        return !stoppers.isEmpty();
    }

    boolean wasStopped() {
        return stopping;
    }

    boolean hasConfig() {
        return config != null;
    }

    public <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public void close() {
        out.flush();
        for (AutoCloseable resource = opened.poll(); resource != null; resource = opened.poll()) {
            try {
                resource.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(Session.class).debug("could not close {}", resource, e);
            }
        }
    }
}
