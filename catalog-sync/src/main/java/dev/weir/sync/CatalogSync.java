package dev.weir.sync;

import dev.weir.base.Task;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.sync.attach.Attacher;
import dev.weir.sync.catalog.CatalogUnreachableException;
import dev.weir.sync.hive.ColumnStatisticsWriter;
import dev.weir.sync.hive.HiveCatalog;
import dev.weir.sync.hive.ListedTables;
import dev.weir.sync.hive.Metastore;
import dev.weir.sync.iceberg.MetastoreCatalog;
import dev.weir.sync.iceberg.RestCatalog;
import dev.weir.sync.purge.Purge;
import dev.weir.sync.reconcile.Reconciler;
import dev.weir.sync.reconcile.SyncState;
import dev.weir.sync.reconcile.Timing;
import dev.weir.sync.verify.FileFaults;
import dev.weir.sync.verify.Verdict;
import dev.weir.sync.verify.Verifier;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.IcebergCatalog;
import dev.weir.table.ledger.Totals;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sync of a warehouse, as a service or a pass at a time. Any number of processes may run either. */
public final class CatalogSync implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogSync.class);
    private static final Duration LEASE_POLL = Duration.ofMillis(200);
    /** Long enough to outwait a dead holder, or a live one in a large backfill. */
    private static final Duration LEASE_WAIT = Duration.ofMinutes(10);

    private final Warehouse warehouse;
    private final @Nullable Metastore metastore;
    private final @Nullable HiveCatalog catalog;
    private final @Nullable RestCatalog rest;
    private final Timing timing;
    private final Duration grace;
    private final MeterRegistry meters;
    private final Map<HiveTable, Reconciler> reconcilers = new ConcurrentHashMap<>();
    private final SyncService service;

    /** @param settings null if there is none; then no reader is waited for, and a home is swapped at once */
    public CatalogSync(Warehouse warehouse, @Nullable MetastoreSettings settings, MeterRegistry meters) {
        this.warehouse = warehouse;
        this.metastore = settings == null ? null : settings.open(warehouse.environment());
        this.catalog = metastore == null ? null : new HiveCatalog(metastore, this::databaseLocation);
        this.rest = settings == null || metastore != null
                ? null
                : new RestCatalog(settings.uris().get(0), settings.properties(), warehouse.stores());
        this.timing = settings == null || metastore == null ? Timing.NO_METASTORE : Timing.of(settings.grace());
        this.grace = settings == null ? Duration.ZERO : settings.grace();
        this.meters = meters;
        this.service = new SyncService(warehouse, this::reconciler, meters);
    }

    /**
     * One {@link #pass(Table)} over every table. A table that fails holds back no other.
     *
     * @throws WeirException naming each that failed
     */
    public void pass() throws IOException {
        List<String> failures = new ArrayList<>();
        for (TableName name : warehouse.names()) {
            try {
                pass(warehouse.table(name));
            } catch (CatalogUnreachableException e) {
                throw e;
            } catch (IOException | WeirException e) {
                String message = String.valueOf(e.getMessage());
                failures.add(message.contains(name.toString()) ? message : name + ": " + message);
            }
        }
        if (!failures.isEmpty()) {
            throw new WeirException(String.join("\n", failures));
        }
    }

    /** Like {@link #show}, and also adopts what other engines wrote and cleans up abandoned work. */
    public void pass(Table table) throws IOException {
        reconcile(table, true, false);
    }

    /** Returns once readers see the table's latest commit, or else throws. Waits its turn for the lease. */
    public void show(Table table) throws IOException {
        SyncState state = reconcile(table, false, false);
        if (!state.away().isEmpty()) {
            LOG.info(
                    "{}: the metastore shows the change now. Readers of the directory see the old files of {} until the"
                            + " first sync after {}",
                    table,
                    Text.count(state.away().size(), "partition"),
                    Instant.ofEpochSecond(
                            (state.homesLeftMillis() + timing.grace().toMillis()) / 1000 + 1));
        }
    }

    /** A pass that takes the ledger to be right wherever the last one stopped and asked. */
    public void accept(Table table) throws IOException {
        reconcile(table, true, true);
    }

    private SyncState reconcile(Table table, boolean sweep, boolean accept) throws IOException {
        if (sweep) {
            table.maintain();
        }
        // An Iceberg table's commit is its own showing.
        if (table.head().isIceberg()) {
            return SyncState.EMPTY;
        }
        Reconciler reconciler = reconciler(hive(table));
        return takeTurn(table, reconciler, () -> reconciler.tryPass(sweep, accept));
    }

    /**
     * Deletes the name's history, and every copy of what its tables no longer have.
     *
     * @param now whether to delete files that running queries may be reading
     * @return where deleted values may still be, in words
     */
    public List<String> purge(TableName name, boolean now) throws IOException {
        Timing chosen = now ? new Timing(Duration.ZERO, timing.lease(), timing.abandoned()) : timing;
        Map<HiveTable, Reconciler> own = new HashMap<>();
        Purge.Passes passes = (table, whole) -> {
            Reconciler reconciler = own.computeIfAbsent(table, first -> new Reconciler(table, catalog, chosen, meters));
            return takeTurn(table, reconciler, () -> whole ? reconciler.tryWholePass() : reconciler.tryPass(false));
        };
        return new Purge(warehouse, passes, now ? Duration.ZERO : grace, metastore != null).run(name);
    }

    private SyncState takeTurn(Table table, Reconciler reconciler, Task.Call<Boolean> pass) throws IOException {
        Clock clock = table.environment().clock();
        Instant start = clock.instant();
        boolean told = false;
        for (int attempt = 0; !pass.run(); attempt++) {
            Duration waited = Duration.between(start, clock.instant());
            if (waited.compareTo(LEASE_WAIT) > 0) {
                throw new WeirException("another process has been syncing " + table + " for " + waited.toMinutes()
                        + " minutes; run weir sync --once later");
            }
            if (!told && waited.toSeconds() >= 3) {
                LOG.info(
                        "{}: waiting for another process's sync; if it died, its lease ends within {} s",
                        table,
                        timing.lease().toSeconds());
                told = true;
            }
            table.environment().backOff(attempt, LEASE_POLL);
        }
        SyncState state = reconciler.state();
        state.requireNoneStuck(table.name());
        return state;
    }

    /** Runs until {@link #stop}. Failures are logged and tried again. */
    public void run() {
        service.run();
    }

    public void stop() {
        service.stop();
    }

    /** Tells the service of a commit, so that it need not wait for its next poll. */
    public void wake() {
        service.wake();
    }

    /**
     * Checks that the metastore answers, if there is one.
     *
     * @return the server that did, or null
     */
    public @Nullable URI probe() throws IOException {
        return metastore != null ? metastore.probe() : rest != null ? rest.probe() : null;
    }

    /** Null if the config names none. */
    public @Nullable IcebergCatalog icebergCatalog() {
        return metastore == null ? rest : new MetastoreCatalog(metastore, this::databaseLocation);
    }

    private String databaseLocation(String database) {
        String location = warehouse.databaseLocation(database);
        return warehouse.stores().at(location).uri(location);
    }

    /** Needs no metastore. */
    public SyncState state(Table table) throws IOException {
        return table.head().isIceberg() ? SyncState.EMPTY : Reconciler.state(hive(table));
    }

    /**
     * Takes over a table of the metastore, or a directory of Parquet files, in place.
     *
     * @param location null to take the metastore's, or else the table's place in the warehouse
     */
    public Totals attach(TableName name, @Nullable String location) throws IOException {
        Table table = new Attacher(warehouse, listedTables()).attach(name, location);
        pass(table);
        return TableView.latest(table).totals();
    }

    public Verdict verify(Table table) throws IOException {
        return table.requireExists().lastSeen().isIceberg()
                ? FileFaults.inFooters(table)
                : new Verifier(hive(table), listedTables()).verify();
    }

    /** Makes a Hive table an Iceberg table, with the files and offsets that it has. Returns false if it was one already. */
    public boolean convertToIceberg(Table table) throws IOException {
        TableDefinition definition = table.requireExists().lastSeen().requireDefinition();
        if (definition.isIceberg()) {
            return false;
        }
        if (ChangeTable.is(definition)) {
            throw new WeirException(
                    table + " is a keyed table's change table, and stays a Hive table; convert the keyed table");
        }

        definition.asIceberg().validate();
        table.requirePlain();
        HiveTable hive = hive(table);
        for (int attempt = 0; !table.head().isIceberg(); attempt++) {
            SyncState state = reconcile(table, true, false);
            if (!state.routes().isEmpty()) {
                throw new WeirException(
                        Text.count(state.routes().size(), "partition") + " of " + table
                                + " must first come home from a rewrite; stop compaction, and run this again after the grace period");
            }
            if (!reconciler(hive)
                    .tryAtRest(() -> hive.define(current -> current == null ? null : current.asIceberg()))) {
                table.environment().backOff(attempt, LEASE_POLL);
            }
            table.requireExists();
        }
        return true;
    }

    /** Shows the table, and stores its column statistics in the metastore. */
    public void putStatistics(Table table, Map<String, ColumnSummary> columns) throws IOException {
        if (metastore == null) {
            throw new WeirException(
                    "statistics are kept in the metastore, and the config names none; set metastore.uri to a Hive Metastore or to Glue");
        }

        show(table);
        new ColumnStatisticsWriter(metastore).put(TableView.latest(table), columns);
    }

    private @Nullable ListedTables listedTables() {
        return metastore == null ? null : new ListedTables(metastore);
    }

    private HiveTable hive(Table table) throws IOException {
        return table instanceof HiveTable hive ? hive : warehouse.hiveTable(table.name());
    }

    private Reconciler reconciler(HiveTable table) {
        return reconcilers.computeIfAbsent(table, first -> new Reconciler(table, catalog, timing, meters));
    }

    @Override
    public void close() {
        stop();
        if (metastore != null) {
            metastore.close();
        }
        if (rest != null) {
            rest.close();
        }
    }
}
