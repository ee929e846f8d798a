package dev.weir.table.ledger;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Removes old entries. The {@link Baselines baseline} comes first, then the mark of the {@link FreedNumbers freed
 * numbers}, and only then does an entry go. Any number of processes may do so at once, and be killed at any step.
 */
public final class Trimmer {
    private final Ledger ledger;
    private final EntryLog log;
    private final Baselines baselines;
    private final Checkpoints checkpoints;
    private final Clock clock;

    Trimmer(Ledger ledger, EntryLog log, Baselines baselines, Checkpoints checkpoints, Clock clock) {
        this.ledger = ledger;
        this.log = log;
        this.baselines = baselines;
        this.checkpoints = checkpoints;
        this.clock = clock;
    }

    /**
     * Deletes replaced checkpoints, and trims once that is worth a new baseline.
     *
     * @param limit the entries after this one stay
     * @param keep so do those that are younger than this
     */
    public void upkeep(long limit, Duration keep) throws IOException {
        Head head = ledger.head();
        if (head.version() < Ledger.CHECKPOINT_INTERVAL) {
            return;
        }
        checkpoints.pruneIfDue();
        if (head.trimsFrom() != 0) {
            baselines.tidy();
        }
        long oldest = ledger.oldest();
        long enough = oldest + Ledger.CHECKPOINT_INTERVAL;
        long cutOff = clock.millis() - keep.toMillis();
        if (enough <= limit && timeOf(oldest + 1) < cutOff - keep.toMillis() / 4 && timeOf(enough) < cutOff) {
            trim(limit, cutOff);
        }
    }

    private long timeOf(long version) throws IOException {
        return ledger.entries(version - 1, version).get(0).timeMillis();
    }

    /** Removes the entries up to the limit that were committed before this time. */
    public void trim(long limit, long beforeMillis) throws IOException {
        Head head = ledger.head();
        if (head.trimsFrom() == 0) {
            head = ledger.commit(Trim.FIRST);
        }
        Snapshot state = ledger.replay(limit, beforeMillis);
        if (state.version() == 0) {
            return;
        }
        save(state);
        checkpoints.save(ledger.head());
        // The baseline's own entry stays, since a writer looks for the entry that it follows.
        log.remove(state.version() - 1, state.version() - 1, head.trimsFrom());
    }

    /**
     * Removes all that the ledger says of anything before this state, which follows a {@link Trim}. No number is freed,
     * so that a writer that is only a moment behind learns so from the next entry that it reads.
     */
    public void erase(Snapshot state) throws IOException {
        save(state);
        checkpoints.replaceAll(ledger.snapshot());
        log.remove(state.version(), 0, state.head().trimsFrom());
    }

    private void save(Snapshot state) throws IOException {
        Head head = state.head();
        Map<Long, Action> landmarks = new TreeMap<>();
        for (long version = head.loadedAt(); version > 0; ) {
            Action load = ledger.landmark(version);
            Loaded loaded = load == null ? null : load.loaded();
            if (loaded == null) {
                throw log.missing(version);
            }
            landmarks.put(version, new Append(0, List.of(), null, List.of(), 0, List.of(), List.of(), null, loaded));
            version = loaded.earlier();
        }
        Action end = head.exists() || head.definedAt() == 0 ? null : ledger.landmark(head.definedAt());
        if (end != null) {
            landmarks.put(head.definedAt(), end);
        }
        baselines.save(new Baselines.Baseline(state, landmarks));
        baselines.tidy();
    }
}
