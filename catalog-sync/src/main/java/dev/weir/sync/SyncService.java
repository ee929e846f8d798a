package dev.weir.sync;

import dev.weir.base.ServiceLoop;
import dev.weir.sync.reconcile.Reconciler;
import dev.weir.sync.reconcile.SyncState;
import dev.weir.table.HiveTable;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.store.Stores;
import dev.weir.table.watch.CommitNotices;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * The loop that polls each table's ledger: quickly after a commit, and more slowly while there is none. Many tables
 * share a fixed rate of polls and sweeps, and their commits are found through {@link CommitNotices}.
 */
final class SyncService {
    private static final Duration BUSY_POLL = Duration.ofMillis(250);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(10);
    private static final int FEW_TABLES = 16;
    private static final long POLL_MILLIS_PER_TABLE = 125;
    private static final long DISCOVERY_MILLIS_PER_TABLE = 30;
    private static final long SWEEP_MILLIS_PER_TABLE = 2_000;
    /** After this much of a round, first passes wait for the next, so that they do not hold up new commits. */
    private static final long FIRST_PASSES_MILLIS = 1_000;

    /** Requests to a remote store cost money, and listings most. */
    private record Pace(long idlePollMillis, long discoveryMillis, long sweepMillis) {
        static final Pace LOCAL = new Pace(1_000, 1_000, 30_000);
        static final Pace REMOTE = new Pace(2_000, 30_000, 600_000);
    }

    private final Warehouse warehouse;
    private final Function<HiveTable, Reconciler> reconcilers;
    private final MeterRegistry meters;
    private final Pace pace;
    private final CommitNotices notices;
    private final Map<TableName, Watch> watches = new HashMap<>();
    private final ServiceLoop loop = new ServiceLoop("sync", LONGEST_RETRY);
    private int tables;
    private long discoverAt;
    private long collectAt;

    SyncService(Warehouse warehouse, Function<HiveTable, Reconciler> reconcilers, MeterRegistry meters) {
        this.warehouse = warehouse;
        this.reconcilers = reconcilers;
        this.meters = meters;
        this.pace = Stores.isLocal(warehouse.root()) ? Pace.LOCAL : Pace.REMOTE;
        this.notices = new CommitNotices(warehouse);
    }

    void run() {
        loop.run(this::round);
    }

    private Duration round() {
        if (now() >= discoverAt) {
            loop.attempt(warehouse.root(), this::discover);
        }
        if (tables > FEW_TABLES && now() >= collectAt) {
            loop.attempt("notices of commits", this::collect);
        }
        List<HiveTable> opened = warehouse.opened();
        tables = opened.size();
        long start = now();
        boolean deferred = false;
        for (HiveTable table : opened) {
            if (watches.containsKey(table.name()) || now() - start < FIRST_PASSES_MILLIS) {
                watches.computeIfAbsent(table.name(), Watch::new).poll(table, start);
            } else {
                deferred = true;
            }
        }
        return deferred ? Duration.ZERO : BUSY_POLL;
    }

    void stop() {
        loop.stop();
    }

    void wake() {
        loop.wake();
    }

    private void discover() throws IOException {
        List<TableName> names = warehouse.names();
        for (TableName name : names) {
            warehouse.table(name);
        }
        discoverAt = now()
                + (watches.isEmpty() && names.isEmpty()
                        ? pace.idlePollMillis()
                        : Math.max(pace.discoveryMillis(), names.size() * DISCOVERY_MILLIS_PER_TABLE));
    }

    private void collect() throws IOException {
        for (TableName name : notices.collect()) {
            // The table's watch then finds the commit as it does one of this process.
            loop.attempt("the notice of " + name, () -> warehouse.table(name).head());
        }
        collectAt = now() + pace.idlePollMillis();
    }

    private static long now() {
        return System.currentTimeMillis();
    }

    /** One table's schedule and gauges. */
    private final class Watch {
        private final Timer passes;
        private final Counter failures;
        private final AtomicLong behindSince = new AtomicLong();
        private final AtomicLong away = new AtomicLong();
        private final AtomicLong stuck = new AtomicLong();
        /** Spreads the turns of many tables. */
        private final double phase = Math.random();

        private long pollAt;
        private long dueAt = Long.MAX_VALUE;
        private long sweepAt;
        private long maintainAt;
        private long activeAt = now();
        /** When its last turn to be swept came, or 0. */
        private long turnAt;

        private final long createdAt = now();
        private long shownVersion;

        Watch(TableName name) {
            Tags tags = Tags.of("table", name.toString());
            passes = Timer.builder("weir.sync.pass")
                    .description("Passes of sync over a table")
                    .register(meters);
            failures = Counter.builder("weir.sync.failures")
                    .description("Passes that failed")
                    .tags(tags)
                    .register(meters);
            Gauge.builder("weir.sync.away.partitions", away::get)
                    .description("Partitions that readers find in a side directory")
                    .tags(tags)
                    .register(meters);
            Gauge.builder("weir.sync.stuck.partitions", stuck::get)
                    .description("Partitions that cannot be made to show their latest commit")
                    .tags(tags)
                    .register(meters);
            Gauge.builder("weir.sync.lag", behindSince, since -> since.get() == 0 ? 0 : (now() - since.get()) / 1e3)
                    .description("How long the oldest commit that readers do not see has waited")
                    .baseUnit("seconds")
                    .tags(tags)
                    .register(meters);
        }

        void poll(HiveTable table, long roundMillis) {
            boolean committedHere = table.lastSeen().version() > shownVersion;
            if (roundMillis < Math.min(pollAt, dueAt) && !committedHere) {
                return;
            }
            boolean failed = loop.attempt(table.name(), () -> {
                pollAt = 0;
                sync(table);
                pollAt = now()
                        + (tables > FEW_TABLES
                                ? (long) ((0.5 + phase) * tables * POLL_MILLIS_PER_TABLE)
                                : Math.min(pace.idlePollMillis(), (now() - activeAt) / 20));
            });
            if (failed) {
                failures.increment();
            }
        }

        private boolean hasItsTurn() {
            long cycle = tables * SWEEP_MILLIS_PER_TABLE;
            return tables <= FEW_TABLES || now() >= (turnAt == 0 ? createdAt + (long) (phase * cycle) : turnAt + cycle);
        }

        private void sync(HiveTable table) throws IOException {
            boolean turn = hasItsTurn();
            if (turn && now() >= maintainAt) {
                maintainAt = now() + pace.sweepMillis();
                warehouse.table(table.name()).maintain();
            }
            Reconciler reconciler = reconcilers.apply(table);
            boolean due = reconciler.isDue();
            if (table.lastSeen().isIceberg()) {
                shownVersion = table.lastSeen().version();
                turnAt = turn ? now() : turnAt;
                dueAt = Long.MAX_VALUE;
                behindSince.set(0);
                return;
            }
            boolean sweep = turn && now() >= sweepAt;
            if (due) {
                activeAt = now();
                behindSince.compareAndSet(0, activeAt);
            }
            long start = System.nanoTime();
            if (!(due || sweep)) {
                // Another part of this process may have made the pass.
                note(reconciler.state());
                return;
            }
            if (!reconciler.tryPass(sweep)) {
                return;
            }
            Duration took = Duration.ofNanos(System.nanoTime() - start);
            passes.record(took);
            if (sweep) {
                turnAt = now();
                sweepAt = turnAt + Math.max(pace.sweepMillis(), 100 * took.toMillis());
            }
            SyncState state = reconciler.state();
            note(state);
            // A part of its own, since a partition that is stuck must not slow the others.
            loop.attempt("partitions of " + table, () -> state.requireNoneStuck(table.name()));
        }

        private void note(SyncState state) {
            shownVersion = state.version();
            dueAt = state.dueMillis();
            away.set(state.away().size());
            stuck.set(state.stuck().size());
            behindSince.set(0);
        }
    }
}
