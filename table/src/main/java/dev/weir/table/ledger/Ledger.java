package dev.weir.table.ledger;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One table's commits. A commit is the atomic creation of the next numbered entry. Safe for many threads. */
public final class Ledger {
    static final int CHECKPOINT_INTERVAL = 50;

    /** Judges a ledger's first commit. */
    public interface Opening {
        /** @throws WeirException if no ledger may start here with this */
        void check(Action first) throws IOException;
    }

    private final Opening opening;
    private final EntryLog log;
    private final Checkpoints checkpoints;
    private final Environment environment;
    private final CatalogLimits limits;
    private final AtomicLong lostRaces = new AtomicLong();

    private volatile Head head = Head.EMPTY;
    private boolean headLoaded;
    private @Nullable Snapshot snapshot;
    private long snapshotMillis;
    private long filesCheckpointedAt;

    public Ledger(Store store, String directory, Environment environment, CatalogLimits limits, Opening opening) {
        this.opening = opening;
        this.limits = limits;
        this.log = new EntryLog(store, directory, environment);
        this.checkpoints = new Checkpoints(store, directory, environment.clock(), this::replay);
        this.environment = environment;
    }

    /** The latest head that this object has read or written, with no I/O. */
    public Head lastSeen() {
        return head;
    }

    /** How often a commit lost its number to another writer and tried the next. */
    public long lostRaces() {
        return lostRaces.get();
    }

    /** Reads any new entries. */
    public synchronized Head head() throws IOException {
        if (!headLoaded) {
            advanceTo(checkpoints.loadHead());
        }
        for (Entry entry = log.after(head); entry != null; entry = log.after(head)) {
            head = head.apply(entry);
        }
        if (!headLoaded) {
            log.checkNoGapAfter(head.version());
            headLoaded = true;
        }
        return head;
    }

    /** Reads any new entries. A snapshot reads the lists of files when they are first asked for. */
    public synchronized Snapshot snapshot() throws IOException {
        return Failures.checked(this::catchUp);
    }

    private Snapshot catchUp() throws IOException {
        Snapshot known = snapshot;
        long now = environment.clock().millis();
        // The shards that an old snapshot has not read yet may have been replaced since.
        if (known == null || (now - snapshotMillis > Checkpoints.REPLACED_SHARD_MILLIS / 2 && !known.isLoaded())) {
            known = checkpoints.loadSnapshot();
            filesCheckpointedAt = known.version();
        }
        SnapshotBuilder builder = new SnapshotBuilder(known);
        for (Entry entry = log.after(builder.head()); entry != null; entry = log.after(builder.head())) {
            builder.apply(entry);
        }
        Snapshot latest = builder.build();
        if (snapshot == null) {
            log.checkNoGapAfter(latest.version());
        }
        snapshot = latest;
        snapshotMillis = now;
        advanceTo(latest.head());
        headLoaded = true;
        if (latest.version() - filesCheckpointedAt >= CHECKPOINT_INTERVAL) {
            checkpoints.save(latest);
            filesCheckpointedAt = latest.version();
        }
        return latest;
    }

    /** The table at a version, from the entries alone: no checkpoint is trusted, and every entry is checked. */
    public Snapshot replay(long version) throws IOException {
        SnapshotBuilder builder = new SnapshotBuilder(Snapshot.EMPTY);
        while (builder.head().version() < version) {
            Entry entry = log.after(builder.head());
            if (entry == null) {
                throw log.missing(builder.head().version() + 1);
            }
            builder.apply(entry);
        }
        return builder.build();
    }

    /** The entry with this number, or null if there is none yet. */
    public @Nullable Entry entry(long version) throws IOException {
        return log.read(version);
    }

    /**
     * Commits the change after whatever others have committed, checking it again after each lost race.
     *
     * @return the head that it made
     * @throws CommitRefusedException if it conflicts
     * @throws CommitUnknownException if it may have committed; after any other exception it has not
     */
    public Head commit(Action change) throws IOException {
        return commit(change, null);
    }

    /** @param edit null unless the commit is one */
    public synchronized Head commit(Action change, @Nullable Edit edit) throws IOException {
        String id = environment.uniqueId();
        for (int attempt = 0; ; attempt++) {
            Head before = Failures.checked(() -> check(change));
            if (before.isIceberg() && !(change instanceof Handover)) {
                throw new CommitRefusedException("the table became an Iceberg table meanwhile");
            }
            log.checkStillHolds(before);
            if (before.version() == 0) {
                opening.check(change);
            }
            String table = before.version() == 0 ? id : before.table();
            int format = change.needsNewestFormat() || edit != null ? LedgerJson.NEWEST_FORMAT : LedgerJson.FORMAT;
            Entry entry = new Entry(
                    format, table, before.version() + 1, id, environment.clock().millis(), change, edit);
            if (log.create(entry).id().equals(id)) {
                head = before.apply(entry);
                if (entry.version() % CHECKPOINT_INTERVAL == 0) {
                    checkpoints.save(head);
                }
                return head;
            }
            lostRaces.incrementAndGet();
            environment.backOff(attempt, Duration.ofMillis(200));
        }
    }

    private Head check(Action change) throws IOException {
        if (change instanceof Rewrite rewrite) {
            Snapshot files = snapshot();
            rewrite.check(files.head());
            rewrite.check(files);
            checkLimits(rewrite.definition());
        } else if (change instanceof Adopt adopt) {
            Snapshot files = snapshot();
            adopt.check(files.head());
            adopt.check(files);
        } else {
            change.check(head());
            checkLimits(change instanceof Define define ? define.definition() : null);
        }
        return head;
    }

    private void checkLimits(@Nullable TableDefinition definition) {
        if (definition != null && !definition.isIceberg()) {
            limits.check(definition);
        }
    }

    private void advanceTo(Head other) {
        if (other.version() > head.version()) {
            head = other;
        }
    }
}
