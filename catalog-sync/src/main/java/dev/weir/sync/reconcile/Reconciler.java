package dev.weir.sync.reconcile;

import dev.weir.base.Task;
import dev.weir.base.WeirException;
import dev.weir.sync.catalog.Catalog;
import dev.weir.sync.catalog.CatalogTable;
import dev.weir.table.HiveTable;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Snapshot;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Keeps one table's directories and catalog entry true to its ledger. Any number may work on a table. */
public final class Reconciler {
    /** A sweep lists this many homes. A table with more is swept in turns, with a rest after each. */
    private static final int SWEPT_PARTITIONS = 2_000;

    private static final long SWEEP_REST_MILLIS = 600_000;

    private final HiveTable table;
    private final @Nullable Catalog catalog;
    private final Timing timing;
    private final Lease lease;
    private final SyncMeters meters;
    private final Adopter adopter;
    private final Janitor janitor;

    /** Kept from pass to pass only while a partition is stuck, since that one is judged from the same commit on each time. */
    private RecentCommits commits;

    private volatile SyncState state = SyncState.EMPTY;

    public Reconciler(HiveTable table, @Nullable Catalog catalog, Timing timing, MeterRegistry registry) {
        this.table = table;
        this.catalog = catalog;
        this.timing = timing;
        this.lease = new Lease(table, timing.lease());
        this.meters = SyncMeters.of(table, registry);
        this.adopter = new Adopter(table, meters);
        this.commits = new RecentCommits(table.ledger());
        this.janitor = new Janitor(table, timing.abandoned(), meters);
    }

    /** What the store says of a table's sync, whichever process did it. */
    public static SyncState state(HiveTable table) throws IOException {
        return new LeaseLog(table).latest().state();
    }

    /** As of this object's last pass, with no I/O. */
    public SyncState state() {
        return state;
    }

    /** Whether there is a commit to show or a grace period has ended. Costs one read when there is neither. */
    public boolean isDue() throws IOException {
        long now = table.nowMillis();
        SyncState known = state;
        return table.head().version() > known.version() || known.dueMillis() <= now;
    }

    /**
     * Shows the latest commit, and goes on with moves whose grace has ended.
     *
     * @param sweep whether also to look for what no commit announces: foreign files, and abandoned work
     * @return false if it has to be called again, because another process has the lease or the table changed
     */
    public boolean tryPass(boolean sweep) throws IOException {
        return tryPass(sweep, false);
    }

    /** @param accept whether a person has said that the ledger is right about the conflicts that were last reported */
    public boolean tryPass(boolean sweep, boolean accept) throws IOException {
        return tryPass(sweep, accept, false);
    }

    /** A sweep of every partition, however many there are and whenever each is due. */
    public boolean tryWholePass() throws IOException {
        return tryPass(true, false, true);
    }

    private synchronized boolean tryPass(boolean sweep, boolean accept, boolean whole) throws IOException {
        Head latest = table.head();
        if (latest.version() == 0 || latest.isIceberg()) {
            return true;
        }
        if (!lease.tryAcquire()) {
            return false;
        }
        SyncState next;
        try {
            next = pass(sweep, accept, whole);
        } catch (Lease.Lost e) {
            return false;
        } catch (IOException | RuntimeException e) {
            try {
                lease.release(lease.state());
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        // What a pass saw counts only once it is stored: a later delete is judged against it.
        if (!lease.release(next == null ? lease.state() : next) || next == null) {
            return false;
        }
        state = next;
        if (sweep) {
            janitor.trimLedger(next);
        }
        return true;
    }

    /** Takes a step while no pass is under way and no rewrite waits for one. Returns false if that is not so now. */
    public synchronized boolean tryAtRest(Task.Work step) throws IOException {
        if (!lease.tryAcquire()) {
            return false;
        }
        try {
            SyncState shown = lease.state();
            boolean atRest = shown.routes().isEmpty()
                    && table.snapshot().changedSince(shown.version()).stream()
                            .allMatch(partition -> partition.rewrittenAt() <= shown.version());
            if (atRest) {
                step.run();
            }
            return atRest;
        } finally {
            lease.release(lease.state());
        }
    }

    private @Nullable SyncState pass(boolean sweep, boolean accept, boolean whole) throws IOException {
        SyncState start = lease.state();
        Snapshot snapshot = table.snapshot();
        Head head = snapshot.head();
        if (head.isIceberg()) {
            return null;
        }
        table.staging().publish(head);
        CatalogTable listing = open(head, start);
        Completeness completeness = new Completeness(table, snapshot, start, meters);
        if (start.stuck().isEmpty()) {
            commits = new RecentCommits(table.ledger());
        }
        Inspector inspector = new Inspector(table, adopter, commits, accept);
        Pass pass = new Pass(table, snapshot, listing, lease, adopter, inspector, completeness, meters, timing.grace());
        long now = table.nowMillis();
        Set<String> changed = new TreeSet<>(
                start.partitionsWhere(route -> whole || route.dueMillis() <= now || route.problem() != null));
        changed.addAll(completeness.newlyComplete());
        snapshot.changedSince(start.version()).forEach(partition -> changed.add(partition.path()));
        if (listing.isRedefinedSince(start.version())) {
            // Each partition has its own copy of the columns.
            changed.addAll(paths(snapshot));
        }
        boolean sweeps = whole || (sweep && now >= start.sweepAfterMillis());
        String sweptTo = sweeps
                ? sweep(snapshot, listing, pass, changed, whole ? Integer.MAX_VALUE : SWEPT_PARTITIONS)
                : start.sweptTo();
        if (!pass.run(changed)) {
            return null;
        }
        long sweepAfter =
                sweeps && !(sweptTo + start.sweptTo()).isEmpty() ? now + SWEEP_REST_MILLIS : start.sweepAfterMillis();
        return new SyncState(
                head.version(),
                completeness.watermarkMillis(),
                completeness.nextEndMillis(),
                catalog != null && head.exists(),
                sweptTo,
                sweepAfter,
                pass.routes());
    }

    private CatalogTable open(Head head, SyncState start) throws IOException {
        Catalog metastore = catalog;
        if (metastore != null) {
            return lease.send(() -> metastore.open(table, head));
        }
        if (start.cataloged()) {
            throw new WeirException(
                    table + " is in a metastore, but this config names none, so moving its files could break"
                            + " queries; set metastore.uri, or delete "
                            + table.layout().sync() + " if the metastore is gone for good");
        }
        return CatalogTable.NONE;
    }

    /** @return the last partition that it reached, or empty if it reached the end */
    private String sweep(Snapshot snapshot, CatalogTable listing, Pass pass, Set<String> changed, int most)
            throws IOException {
        janitor.sweep(lease.state()).forEach(pass::suspect);
        TableDefinition definition = snapshot.head().definition();
        if (definition == null) {
            return "";
        }
        List<String> known = paths(snapshot);
        changed.addAll(listing.unlisted(known));
        NavigableSet<String> partitions = new TreeSet<>(known);
        Set<String> unknown = new TreeSet<>(PartitionTree.homes(table.store(), table.location(), definition));
        unknown.removeAll(partitions);
        if (!unknown.isEmpty() && definition.properties().containsKey(TableDefinition.LISTED_ONLY)) {
            // Dropping a partition of an external table leaves its files, and they must not come back.
            listing.unlisted(List.copyOf(unknown)).forEach(unknown::remove);
        }
        unknown.forEach(home -> pass.suspect(home, Set.of()));
        String from = partitions.size() < most ? "" : lease.state().sweptTo();
        List<String> swept = partitions.tailSet(from).stream().limit(most).toList();
        swept.forEach(partition -> pass.suspect(partition, Set.of()));
        return swept.size() < most ? "" : swept.get(swept.size() - 1);
    }

    private static List<String> paths(Snapshot snapshot) {
        return PartitionTree.belongs(snapshot.head(), "")
                ? List.of("")
                : snapshot.partitions().stream().map(Partition::path).toList();
    }
}
