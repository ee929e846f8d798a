package dev.weir.keyed;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Failures;
import dev.weir.base.ServiceLoop;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.sql.SqlSession;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.change.Report;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.partition.PartitionTime;
import dev.weir.table.watch.Rota;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Runs the merges of keyed tables: one on request, or each at its pace as a service. */
public final class Merger {
    private static final Logger LOG = LoggerFactory.getLogger(Merger.class);
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration LONGEST_REST = Duration.ofSeconds(10);
    private static final Duration WAIT_WORTH_SAYING = Duration.ofMinutes(1);
    private static final Duration RETENTION_INTERVAL = Duration.ofMinutes(10);
    private static final Duration IDLE_WAIT_PER_TABLE = Duration.ofMillis(250);

    private record Meter(String name, String help) {}

    private static final Meter CHANGES = new Meter("weir.merge.changes", "Changes that merges took");
    private static final Meter PASSED_OVER = new Meter("weir.merge.passed.over", "Changes that lost as older");
    private static final Meter ROWS = new Meter("weir.merge.rows", "Rows that merges changed");
    private static final Meter FAILURES = new Meter("weir.merge.failures", "Merges that failed");

    private final Warehouse warehouse;
    private final WriteContext writes;
    private final SqlSession sql;
    private final Map<TableName, MergePace> configured;
    private final MeterRegistry meters;
    private final ServiceLoop loop = new ServiceLoop("the merge", Duration.ofSeconds(30));
    private final Map<TableName, Instant> heldUntil = new HashMap<>();

    /** For a table with retention, when its oldest partition ended as its keys were last hashed. */
    private final Map<TableName, Instant> hashedFrom = new HashMap<>();

    private Instant retentionDue = Instant.MIN;

    /** @param configured the config's keyed tables, which may grow meanwhile */
    public Merger(WriteContext context, Map<TableName, MergePace> configured, MeterRegistry meters) {
        this.warehouse = context.warehouse();
        this.writes = context;
        this.sql = new SqlSession(context);
        this.configured = configured;
        this.meters = meters;
    }

    /** Merges now, whatever it costs. Returns null if the table is not keyed, or has no new changes. */
    public @Nullable Report merge(TableName name) throws IOException {
        return KeyedMerge.hasWork(warehouse, name) ? mergeWaiting(name) : null;
    }

    private @Nullable Report mergeWaiting(TableName name) throws IOException {
        // The config says how the table is partitioned, so one that does not know it must not create it.
        if (!configured.containsKey(name) && !warehouse.table(name).head().exists()) {
            throw new WeirException(
                    name + " has changes waiting, but is not in this config; add it, or drop " + ChangeTable.of(name));
        }
        SqlSession.Work merge = context -> KeyedMerge.run(context, name, tally -> count(name, tally));
        if (writes.isDryRun()) {
            return sql.attempt(merge);
        }
        MergeFailure failure = new MergeFailure(warehouse, name);
        Report report;
        try {
            report = sql.attempt(merge);
        } catch (CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            count(FAILURES, name, 1);
            failure.record(Failures.describe(e));
            throw e;
        }
        failure.clear();
        if (report != null) {
            count(ROWS, name, report.inserted() + report.updated() + report.deleted());
            recountMissingRows(name);
        }
        recountUnknownValues(name);
        return report;
    }

    private void recountMissingRows(TableName name) throws IOException {
        if (MissingRows.snapshotHasEnded(warehouse.table(name).head().requireDefinition())) {
            sql.attempt(context -> {
                new MissingRows(context, name).recount();
                return null;
            });
            Staleness.of(warehouse, name).missingRowsProblem().ifPresent(problem -> LOG.warn("{}: {}", name, problem));
        }
    }

    private void recountUnknownValues(TableName name) throws IOException {
        TableDefinition keyed = warehouse.table(name).head().definition();
        if (keyed != null && UnknownValues.areSuspected(keyed)) {
            sql.attempt(context -> {
                KeyedMerge.recountUnknownValues(context, name);
                return null;
            });
            Staleness.of(warehouse, name)
                    .unknownValuesProblem()
                    .ifPresent(problem -> LOG.warn("{}: {}", name, problem));
        }
    }

    /** Deletes the rows that the last whole snapshot did not have. Returns null if there are none. */
    public @Nullable Report deleteMissingRows(TableName name) throws IOException {
        Report report = sql.attempt(context -> new MissingRows(context, name).delete());
        acceptLosses(name);
        return report;
    }

    /** Takes them for rows that the snapshot's filter left out, and says no more of them. */
    public void keepMissingRows(TableName name) throws IOException {
        sql.attempt(context -> {
            new MissingRows(context, name).keep();
            return null;
        });
        acceptLosses(name);
    }

    /** Either choice ends a refresh, or says that the table is as its owner wants it. */
    private void acceptLosses(TableName name) throws IOException {
        if (!writes.isDryRun()) {
            warehouse.table(name).define(now -> now == null ? null : now.withProperty(ChangeTable.TRUNCATED, null));
            warehouse
                    .table(ChangeTable.of(name))
                    .define(now -> now == null ? null : now.withProperty(ChangeTable.DISCARDED, null));
        }
    }

    /**
     * For a purge: merges the changes that wait, and leaves only a hash of each key that has no row.
     *
     * @return what the change table still has of deleted rows, in words
     */
    public List<String> eraseKeys(TableName name) throws IOException {
        Table changes = warehouse.changesOf(name);
        if (changes == null) {
            return List.of();
        }
        List<DataFile> waiting = KeyedMerge.files(TableView.latest(changes), ChangeTable.PENDING);
        boolean merged = waiting.isEmpty();
        // A merge leaves the tidying to the next if it loses a race.
        for (int attempt = 0; attempt < 3 && !merged; attempt++) {
            merge(name);
            merged = Collections.disjoint(waiting, KeyedMerge.files(TableView.latest(changes), ChangeTable.PENDING));
        }
        new MergeFailure(warehouse, name).clear();
        boolean hashed = hashKeys(name)
                || KeyedMerge.files(TableView.latest(changes), ChangeTable.MERGED)
                        .isEmpty();
        return merged && hashed
                ? List.of()
                : List.of("the keys and unmerged changes in " + changes
                        + ", while no merge can take them; resume or drop " + name + ", and purge again");
    }

    private boolean hashKeys(TableName name) throws IOException {
        TableDefinition changes = warehouse.table(ChangeTable.of(name)).head().definition();
        boolean possible = changes != null
                && ChangeTable.is(changes)
                && warehouse.table(name).head().exists();
        if (possible) {
            sql.attempt(context -> {
                KeyedMerge.hashKeys(context, name);
                return null;
            });
        }
        return possible;
    }

    /** Leaves only a hash of the keys of the rows that retention has dropped, if it may have dropped any since the last call. */
    public void followRetention(TableName name) throws IOException {
        if (writes.isDryRun()
                || !configured.containsKey(name)
                || writes.settings(name).retention() == null) {
            return;
        }
        Snapshot snapshot = warehouse.table(name).snapshot();
        TableDefinition keyed = snapshot.head().definition();
        if (keyed == null || PartitionTime.eventTimeKey(keyed) == null) {
            return;
        }
        PartitionTime time = new PartitionTime(keyed);
        Instant oldest = snapshot.partitions().stream()
                .flatMap(partition -> Stream.ofNullable(time.endOf(partition.path())))
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
        if (!oldest.equals(hashedFrom.get(name))) {
            hashKeys(name);
            hashedFrom.put(name, oldest);
        }
    }

    private void count(TableName name, Tally tally) {
        count(CHANGES, name, tally.changes());
        count(PASSED_OVER, name, tally.passedOver());
        if (tally.passedOver() > 0) {
            LOG.atLevel(tally.passedOver() * 2 > tally.changes() ? Level.WARN : Level.INFO)
                    .log(
                            "{}: passed over {} of {} changes as older than the rows that it has; unless they were sent twice, see docs/change-order.md",
                            name,
                            tally.passedOver(),
                            tally.changes());
        }
    }

    private void count(Meter meter, TableName name, long amount) {
        Counter.builder(meter.name)
                .description(meter.help)
                .tag("table", name.toString())
                .register(meters)
                .increment((double) amount);
    }

    /** Merges until {@link #stop}. It rests in step with its work, so that changes gather and ingest gets its turn. */
    public void run(Runnable onMerge) {
        Rota rota = new Rota(warehouse, POLL, IDLE_WAIT_PER_TABLE);
        Map<TableName, TableName> byChangeTable = new LinkedHashMap<>();
        loop.run(() -> {
            long start = System.nanoTime();
            if (byChangeTable.size() < configured.size()) {
                for (TableName name : configured.keySet()) {
                    if (byChangeTable.put(ChangeTable.of(name), name) == null) {
                        // Prometheus misses a counter's first increase unless it has seen it at zero.
                        count(name, new Tally(0, 0));
                    }
                }
            }
            rota.round(
                    loop,
                    byChangeTable.keySet(),
                    changes -> mergeIfDue(requireNonNull(byChangeTable.get(changes)), onMerge));
            Instant now = warehouse.environment().clock().instant();
            if (now.isAfter(retentionDue)) {
                retentionDue = now.plus(RETENTION_INTERVAL);
                byChangeTable
                        .values()
                        .forEach(name -> loop.attempt("the keys of " + name, () -> followRetention(name)));
            }
            return Duration.ofNanos(
                    Math.max(POLL.toNanos(), Math.min(LONGEST_REST.toNanos(), System.nanoTime() - start)));
        });
    }

    /** Returns false if changes may have been left to wait. */
    private boolean mergeIfDue(TableName name, Runnable onMerge) throws IOException {
        Instant now = warehouse.environment().clock().instant();
        if (now.isBefore(heldUntil.getOrDefault(name, Instant.MIN))) {
            return false;
        }
        if (!KeyedMerge.hasWork(warehouse, name)) {
            return true;
        }
        if (isDue(name, requireNonNull(configured.get(name)), now)) {
            LOG.debug("{}", mergeWaiting(name));
            onMerge.run();
        }
        return false;
    }

    private boolean isDue(TableName name, MergePace pace, Instant now) throws IOException {
        Instant next = pace.nextMerge(TableView.latest(warehouse.table(name)));
        heldUntil.put(name, next);
        if (next.isAfter(now.plus(WAIT_WORTH_SAYING))) {
            LOG.info(
                    "{}: the next merge is in {}, which bounds what running queries keep on disk; max_merge_wait shortens that",
                    name,
                    Text.duration(Duration.between(now, next)));
        }
        return !next.isAfter(now);
    }

    public void stop() {
        loop.stop();
        sql.cancel();
    }
}
