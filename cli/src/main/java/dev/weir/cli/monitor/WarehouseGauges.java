package dev.weir.cli.monitor;

import dev.weir.base.WeirException;
import dev.weir.keyed.Staleness;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Snapshot;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the warehouse itself says: table sizes, small files and jobs. It is read off the scraper's path. */
public final class WarehouseGauges {
    private static final Logger LOG = LoggerFactory.getLogger(WarehouseGauges.class);

    private final Warehouse warehouse;
    private final Function<TableName, TableSettings> settings;
    private final Map<MultiGauge, ToLongFunction<TableStatus>> tableGauges = new HashMap<>();
    private final Map<MultiGauge, ToLongFunction<Jobs.Job>> jobGauges = new HashMap<>();
    private final Map<MultiGauge, ToLongFunction<Staleness>> keyedGauges = new HashMap<>();

    public WarehouseGauges(Warehouse warehouse, Function<TableName, TableSettings> settings, MeterRegistry meters) {
        this.warehouse = warehouse;
        this.settings = settings;
        BiFunction<String, String, MultiGauge> gauge = (name, description) ->
                MultiGauge.builder(name).description(description).register(meters);
        tableGauges.put(
                gauge.apply("weir.table.rows", "Live rows"),
                table -> table.totals().rows());
        tableGauges.put(
                gauge.apply("weir.table.files", "Live files"),
                table -> table.totals().files());
        tableGauges.put(
                gauge.apply("weir.table.size.bytes", "Bytes of live files"),
                table -> table.totals().bytes());
        tableGauges.put(
                gauge.apply("weir.table.small.files", "Files that compaction could merge away"),
                TableStatus::smallFiles);
        keyedGauges.put(gauge.apply("weir.keyed.pending.changes", "Changes that wait for a merge"), Staleness::pending);
        keyedGauges.put(
                gauge.apply("weir.keyed.dead.letters", "Changes that are dead letters, so that rows may be stale"),
                Staleness::deadLetters);
        keyedGauges.put(
                gauge.apply("weir.keyed.missing.rows", "Rows that the source's last snapshot did not have"),
                Staleness::missingRows);
        keyedGauges.put(
                gauge.apply("weir.keyed.unknown.value.rows", "Rows that have null for a value that Debezium left out"),
                Staleness::unknownValueRows);
        keyedGauges.put(
                gauge.apply("weir.keyed.merge.failing", "1 if the last merge failed"),
                keyed -> keyed.mergeFailure() == null ? 0 : 1);
        jobGauges.put(
                gauge.apply("weir.job.last.run.timestamp.seconds", "When a one-shot job last ended"),
                job -> job.lastRunMillis() / 1000);
        jobGauges.put(
                gauge.apply("weir.job.last.success.timestamp.seconds", "When it last succeeded, or 0"),
                job -> job.lastSuccessMillis() / 1000);
        jobGauges.put(gauge.apply("weir.job.last.exit.code", "How it last ended"), Jobs.Job::exitCode);
    }

    public void refresh() throws IOException {
        set(jobGauges, new Jobs(warehouse).read(), job -> Tags.of("command", job.name()));
        List<TableStatus> tables = new ArrayList<>();
        List<Staleness> keyed = new ArrayList<>();
        for (TableName name : warehouse.names()) {
            addStatus(name, tables, keyed);
        }
        set(keyedGauges, keyed, each -> Tags.of("table", each.table().toString()));
        set(tableGauges, tables, table -> Tags.of("table", table.name().toString()));
    }

    /** A damaged table, which sync reports, must not freeze the figures of the others. */
    private void addStatus(TableName name, List<TableStatus> tables, List<Staleness> keyed) throws IOException {
        try {
            Snapshot snapshot = warehouse.table(name).snapshot();
            if (snapshot.head().exists()) {
                tables.add(TableStatus.of(settings.apply(name), snapshot));
            }
            TableName fed = ChangeTable.keyedTableOf(name);
            if (fed != null && (snapshot.head().exists() || snapshot.head().deadLetterCount() > 0)) {
                keyed.add(Staleness.of(warehouse, fed));
            }
        } catch (WeirException e) {
            LOG.debug("could not read the figures of {}", name, e);
        }
    }

    private static <T> void set(Map<MultiGauge, ToLongFunction<T>> gauges, List<T> subjects, Function<T, Tags> tags) {
        gauges.forEach((gauge, value) -> gauge.register(
                subjects.stream()
                        .<MultiGauge.Row<?>>map(
                                subject -> MultiGauge.Row.of(tags.apply(subject), value.applyAsLong(subject)))
                        .toList(),
                true));
    }
}
