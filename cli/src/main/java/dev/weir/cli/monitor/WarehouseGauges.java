package dev.weir.cli.monitor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.weir.base.ServiceLoop;
import dev.weir.base.WeirException;
import dev.weir.keyed.Staleness;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.watch.Rota;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the warehouse itself says: table sizes, small files and jobs. It is read off the scraper's path. */
public final class WarehouseGauges {
    private static final Logger LOG = LoggerFactory.getLogger(WarehouseGauges.class);
    private static final Duration INTERVAL = Duration.ofSeconds(15);
    private static final Duration IDLE_WAIT_PER_TABLE = Duration.ofMillis(250);

    private final Warehouse warehouse;
    private final Function<TableName, TableSettings> settings;
    private final GaugeSet<TableStatus> tableGauges;
    private final GaugeSet<Jobs.Job> jobGauges;
    private final GaugeSet<Staleness> keyedGauges;

    public WarehouseGauges(Warehouse warehouse, Function<TableName, TableSettings> settings, MeterRegistry meters) {
        this.warehouse = warehouse;
        this.settings = settings;
        tableGauges = new GaugeSet<>(meters, "table");
        keyedGauges = new GaugeSet<>(meters, "table");
        jobGauges = new GaugeSet<>(meters, "command");
        tableGauges.add("weir.table.rows", "Live rows", table -> table.totals().rows());
        tableGauges.add(
                "weir.table.files", "Live files", table -> table.totals().files());
        tableGauges.add(
                "weir.table.size.bytes",
                "Bytes of live files",
                table -> table.totals().bytes());
        tableGauges.add("weir.table.small.files", "Files that compaction could merge away", TableStatus::smallFiles);
        keyedGauges.add(
                "weir.keyed.diverged",
                "1 after a TRUNCATE statement or discarded dead letters",
                stale -> stale.truncated() || stale.discarded() > 0 ? 1 : 0);
        keyedGauges.add("weir.keyed.pending.changes", "Changes that wait for a merge", Staleness::pending);
        keyedGauges.add(
                "weir.keyed.dead.letters",
                "Changes that are dead letters, so that rows may be stale",
                Staleness::deadLetters);
        keyedGauges.add(
                "weir.keyed.missing.rows", "Rows that the source's last snapshot did not have", Staleness::missingRows);
        keyedGauges.add(
                "weir.keyed.unknown.value.rows",
                "Rows that have null for a value that Debezium left out",
                Staleness::unknownValueRows);
        keyedGauges.add(
                "weir.keyed.merge.failing",
                "1 if the last merge failed",
                keyed -> keyed.mergeFailure() == null ? 0 : 1);
        jobGauges.add(
                "weir.job.last.run.timestamp.seconds",
                "When a one-shot job last ended",
                job -> job.lastRunMillis() / 1000);
        jobGauges.add(
                "weir.job.last.success.timestamp.seconds",
                "When it last succeeded, or 0",
                job -> job.lastSuccessMillis() / 1000);
        jobGauges.add("weir.job.last.exit.code", "How it last ended", Jobs.Job::exitCode);
    }

    /** Refreshes them on another thread, until the loop is stopped. */
    public ServiceLoop start() {
        ServiceLoop loop = new ServiceLoop("the warehouse's metrics", INTERVAL);
        Rota rota = new Rota(warehouse, INTERVAL, IDLE_WAIT_PER_TABLE);
        loop.start("gauges", () -> {
            new Jobs(warehouse).read().forEach(job -> jobGauges.put(job.name(), job));
            List<TableName> names = warehouse.names();
            rota.round(loop, names, this::read);
            Set<String> labels = names.stream().map(TableName::toString).collect(toSet());
            tableGauges.removeIf(label -> !labels.contains(label));
            keyedGauges.removeIf(label ->
                    !labels.contains(ChangeTable.of(TableName.parse(label)).toString()));
            return INTERVAL;
        });
        return loop;
    }

    /** A damaged table, which sync reports, has no figures. */
    private boolean read(TableName name) throws IOException {
        TableName keyed = requireNonNullElse(ChangeTable.keyedTableOf(name), name);
        TableStatus status = null;
        Staleness staleness = null;
        try {
            TableView view = TableView.latest(warehouse.table(name));
            Snapshot snapshot = view.snapshot();
            status = snapshot.head().exists() ? TableStatus.of(settings.apply(name), view) : null;
            boolean hasChanges = keyed.equals(name)
                    ? keyedGauges.has(name.toString())
                    : snapshot.head().exists() || snapshot.head().deadLetterCount() > 0;
            staleness = hasChanges ? Staleness.of(warehouse, keyed) : null;
        } catch (WeirException e) {
            LOG.debug("could not read the figures of {}", name, e);
        }
        tableGauges.put(name.toString(), status);
        keyedGauges.put(keyed.toString(), staleness);
        return true;
    }
}
