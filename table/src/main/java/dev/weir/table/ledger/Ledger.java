package dev.weir.table.ledger;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One table's commits. A commit is the atomic creation of the next numbered entry. Safe for many threads. */
public final class Ledger {
    static final int CHECKPOINT_INTERVAL = 50;

    /** A poll that finds no entry asks this seldom whether it looked at a freed number. Those are an hour old or more. */
    private static final long CONFIRMED_MILLIS = 60_000;

    /** Judges a ledger's first commit. */
    public interface Opening {
        /** @throws WeirException if no ledger may start here with this */
        void check(Action first) throws IOException;
    }

    private final Opening opening;
    private final EntryLog log;
    private final Checkpoints checkpoints;
    private final Baselines baselines;
    private final Environment environment;
    private final CatalogLimits limits;
    private final AtomicLong lostRaces = new AtomicLong();

    private volatile Head head = Head.EMPTY;
    private boolean headLoaded;
    private @Nullable Snapshot snapshot;
    private long snapshotMillis;
    private long confirmedMillis;
    private long filesCheckpointedAt;

    public Ledger(Store store, String directory, Environment environment, CatalogLimits limits, Opening opening) {
        this.opening = opening;
        this.limits = limits;
        this.log = new EntryLog(store, directory, environment, new FreedNumbers(store, directory, environment));
        this.baselines = new Baselines(store, directory + "/baseline");
        this.checkpoints =
                new Checkpoints(store, directory, environment.clock(), version -> replay(version, Long.MAX_VALUE));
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
        Head start = head;
        if (!headLoaded) {
            Head saved = checkpoints.loadHead();
            start = saved.version() > start.version() ? saved : start;
        }
        while (true) {
            try {
                Head latest = start;
                for (Entry entry = log.after(latest); entry != null; entry = log.after(latest)) {
                    latest = latest.apply(entry);
                }
                if (!headLoaded
                        || latest.version() > head.version()
                        || Math.abs(environment.clock().millis() - confirmedMillis) > CONFIRMED_MILLIS) {
                    confirm(start, latest, !headLoaded);
                }
                head = latest;
                headLoaded = true;
                return latest;
            } catch (TrimmedException e) {
                Head saved = checkpoints.loadHead();
                start = saved.version() >= e.version()
                        ? saved
                        : baselineFor(e).snapshot().head();
            }
        }
    }

    /** Checks that the entries that led from one head to the other were commits, and that no other follows them. */
    private void confirm(Head start, Head latest, boolean firstLook) throws IOException {
        long now = environment.clock().millis();
        boolean gap = firstLook && log.hasGapAfter(latest.version());
        log.confirmAfter(start.version(), latest);
        if (gap) {
            throw log.missing(latest.version() + 1);
        }
        if (head.version() > 0 && !latest.table().equals(head.table())) {
            throw log.replaced();
        }
        confirmedMillis = now;
    }

    private Baselines.Baseline baselineFor(TrimmedException trimmed) throws IOException {
        Baselines.Baseline baseline = baselines.load();
        if (baseline.snapshot().version() < trimmed.version()) {
            throw log.lost(trimmed.version());
        }
        return baseline;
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
        Snapshot latest = null;
        while (latest == null) {
            try {
                latest = follow(known);
            } catch (TrimmedException e) {
                known = checkpoints.loadSnapshot();
                filesCheckpointedAt = known.version();
                if (known.version() < e.version()) {
                    known = baselineFor(e).snapshot();
                }
            }
        }
        snapshot = latest;
        snapshotMillis = now;
        advanceTo(latest.head());
        headLoaded = true;
        if (checkpoints.isDue(latest.version() - filesCheckpointedAt)) {
            checkpoints.save(latest);
            filesCheckpointedAt = latest.version();
        }
        return latest;
    }

    private Snapshot follow(Snapshot known) throws IOException {
        SnapshotBuilder builder = new SnapshotBuilder(known);
        for (Entry entry = log.after(builder.head()); entry != null; entry = log.after(builder.head())) {
            builder.apply(entry);
        }
        confirm(known.head(), builder.head(), snapshot == null);
        return builder.build();
    }

    /** The earliest version that can be {@linkplain #replay replayed}. Every entry after it is kept. 0 if all are. */
    public long oldest() throws IOException {
        return head().trimsFrom() == 0 ? 0 : baselines.version();
    }

    /**
     * The table at a version, from the baseline and the entries alone: no checkpoint is trusted, and every entry is checked.
     *
     * @throws TrimmedException if it is before the {@link #oldest}
     */
    public Snapshot replay(long version) throws IOException {
        Snapshot state = replay(version, Long.MAX_VALUE);
        if (state.version() > version) {
            throw new TrimmedException(log.directory(), version);
        }
        return state;
    }

    /** Stops at the version, or before the first commit that is not earlier than the time, but never before the baseline. */
    Snapshot replay(long version, long beforeMillis) throws IOException {
        Snapshot start = baselines.load().snapshot();
        while (true) {
            try {
                SnapshotBuilder builder = new SnapshotBuilder(start);
                Entry entry = null;
                while (builder.head().version() < version
                        && (entry = log.after(builder.head())) != null
                        && entry.timeMillis() < beforeMillis) {
                    builder.apply(entry);
                }
                log.confirmAfter(start.version(), builder.head());
                if (entry == null && builder.head().version() < version) {
                    throw log.missing(builder.head().version() + 1);
                }
                return builder.build();
            } catch (TrimmedException e) {
                start = baselineFor(e).snapshot();
            }
        }
    }

    /** What is wrong with the copies of the baseline. */
    public List<String> checkBaseline() throws IOException {
        return baselines.check();
    }

    /**
     * The entry with this number, or null if there is none yet.
     *
     * @throws TrimmedException if it has been removed
     */
    public @Nullable Entry entry(long version) throws IOException {
        Entry entry = log.read(version);
        log.confirmAfter(version - 1, headThrough(version));
        return entry;
    }

    /**
     * The entries after one version, up to another, oldest first.
     *
     * @throws TrimmedException if one has been removed
     */
    public List<Entry> entries(long after, long through) throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (long version = after + 1; version <= through; version++) {
            Entry entry = log.read(version);
            if (entry == null) {
                break;
            }
            entries.add(entry);
        }
        if (after < through) {
            log.confirmAfter(after, headThrough(through));
        }
        if (after + entries.size() < through) {
            throw log.missing(after + entries.size() + 1);
        }
        return entries;
    }

    private Head headThrough(long version) throws IOException {
        Head seen = head;
        return seen.version() >= version ? seen : head();
    }

    /** As much as the head needs of a commit that it points at, a load or the table's end, even once that is trimmed. */
    public @Nullable Action landmark(long version) throws IOException {
        try {
            Entry entry = entry(version);
            return entry == null ? null : entry.change();
        } catch (TrimmedException e) {
            return baselineFor(e).landmarks().get(version);
        }
    }

    public Trimmer trimmer() {
        return new Trimmer(this, log, baselines, checkpoints, environment.clock());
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
            if (before.isIceberg() && !(change instanceof Handover) && !(change instanceof Trim && !before.exists())) {
                throw new CommitRefusedException("the table became an Iceberg table meanwhile");
            }
            if (!log.stillHolds(before)) {
                headLoaded = false;
                continue;
            }
            if (before.version() == 0) {
                opening.check(change);
            }
            String table = before.version() == 0 ? id : before.table();
            int format = change.needsNewestFormat() || edit != null ? LedgerJson.NEWEST_FORMAT : LedgerJson.FORMAT;
            Entry entry = new Entry(
                    format, table, before.version() + 1, id, environment.clock().millis(), change, edit);
            if (log.create(entry, before).id().equals(id)) {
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
