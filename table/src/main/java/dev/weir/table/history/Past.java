package dev.weir.table.history;

import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.table.Commit;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Timeline;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a table's commits still allow, as of one moment: which edits can be undone, and which states read. */
public final class Past {
    private final Table table;
    private final Timeline timeline;
    private final List<Commit> commits;

    /** The edits that no undo has taken back, the last first. */
    private final Deque<Commit> edits = new ArrayDeque<>();

    private final Set<Commit> undone = new HashSet<>();

    /** Commits that changed rows, or the table itself, in a way that no undo takes back. */
    private final List<Commit> lasting = new ArrayList<>();

    private final int firstReadable;

    private Past(Table table, Timeline timeline) {
        this.table = table;
        this.timeline = timeline;
        this.commits = timeline.commits();
        for (Commit commit : commits) {
            if (commit.edit() == Edit.UNDO && !edits.isEmpty()) {
                undone.add(edits.pop());
            } else if (commit.edit() != null && commit.edit() != Edit.UNDO) {
                edits.push(commit);
            }
            if (lasts(commit)) {
                lasting.add(commit);
            }
        }
        this.firstReadable = firstReadable();
    }

    /** @throws WeirException if there is no such table, and none is on record */
    public static Past of(Table table) throws IOException {
        Timeline timeline = table.timeline();
        if (timeline.commits().stream().noneMatch(commit -> commit.effect() == Commit.Effect.ENDS)) {
            table.requireExists();
        }
        return new Past(table, timeline);
    }

    private static boolean lasts(Commit commit) {
        return switch (commit.effect()) {
            case NONE, APPENDS, KEEPS_ROWS -> false;
            case BEGINS -> commit.edit() != Edit.UNDO;
            case CHANGES_ROWS, KEYED_MERGE, ENDS, PURGES -> commit.edit() == null;
        };
    }

    /** A state is whole if every file that has left the table since was kept, as it is from a young edit on. */
    private int firstReadable() {
        int first = 0;
        boolean keeping = false;
        int keptSince = 0;
        for (int i = 0; i < commits.size(); i++) {
            Commit commit = commits.get(i);
            if (commit.effect() == Commit.Effect.KEYED_MERGE || commit.effect() == Commit.Effect.PURGES) {
                keeping = false;
                first = Math.max(first, keptSince);
            }
            keeping |= commit.edit() != null && table.remembers(commit.timeMillis());
            if (commit.effect() == Commit.Effect.PURGES || (commit.counts().removes() && !keeping)) {
                first = i;
            } else if (commit.counts().removes()) {
                keptSince = i;
            }
        }
        return first;
    }

    /** Oldest first. */
    public List<Commit> commits() {
        return commits;
    }

    Timeline timeline() {
        return timeline;
    }

    public boolean wasUndone(Commit commit) {
        return undone.contains(commit);
    }

    /** Whether the state that the commit left can be read. */
    public boolean isReadable(Commit commit) {
        return commit.version() >= commits.get(firstReadable).version() && hasTable(commit);
    }

    private boolean hasTable(Commit commit) {
        for (int i = indexOf(commit); i >= 0; i--) {
            Commit.Effect effect = commits.get(i).effect();
            if (effect != Commit.Effect.NONE
                    && effect != Commit.Effect.PURGES
                    && (effect != Commit.Effect.APPENDS
                            || commits.get(i).counts().filesAdded() > 0)) {
                return effect != Commit.Effect.ENDS;
            }
        }
        // A ledger may start before its table does.
        return commits.get(0).version() > 1;
    }

    private int indexOf(Commit commit) {
        return Collections.binarySearch(commits, commit, Comparator.comparingLong(Commit::version));
    }

    /** @throws WeirException naming the nearest state, if that of this version cannot be read */
    public TableView atVersion(long version) throws IOException {
        if (commits.isEmpty() || version > commits.get(commits.size() - 1).version()) {
            throw notKept("has no version " + version, commits.size());
        }
        return at(commit -> commit.version() <= version, "at version " + version);
    }

    /** @throws WeirException naming the nearest state, if that of this time cannot be read */
    public TableView atTime(Instant time) throws IOException {
        return at(commit -> !Instant.ofEpochMilli(commit.timeMillis()).isAfter(time), "at " + time);
    }

    private TableView at(Predicate<Commit> reached, String when) throws IOException {
        int index = commits.size() - 1;
        while (index >= 0 && !reached.test(commits.get(index))) {
            index--;
        }
        if (index < 0 || !isReadable(commits.get(index))) {
            throw notKept(index >= firstReadable ? "did not exist " + when : "is not kept as it was " + when, index);
        }
        return timeline.after(commits.get(index));
    }

    private WeirException notKept(String problem, int near) {
        Optional<Commit> nearest = commits.stream()
                .filter(this::isReadable)
                .min(Comparator.comparingInt(commit -> Math.abs(indexOf(commit) - near)));
        return new WeirException(table + " " + problem
                + nearest.map(commit -> "; the nearest state that can be read is " + commit)
                        .orElse("; none of its states is kept")
                + ". See weir history " + table);
    }

    /** The edits that one undo after another would take back, in that order. */
    public List<Commit> undoable() throws IOException {
        List<Commit> undoable = new ArrayList<>();
        for (Commit edit : edits) {
            if (obstacleTo(edit) != null) {
                break;
            }
            undoable.add(edit);
        }
        return undoable;
    }

    /** @throws WeirException that says why, if there is no edit to take back */
    Commit nextToUndo() throws IOException {
        Commit edit = edits.peek();
        if (edit == null) {
            throw new WeirException(table + " has no edit to undo: "
                    + (table.keepHistory().isZero()
                            ? "its keep_history is 0"
                            : "only statements, loads and retention passes are kept, for "
                                    + Text.duration(table.keepHistory()) + " and until a purge"));
        }
        String obstacle = obstacleTo(edit);
        if (obstacle != null) {
            throw cannotUndo(edit, obstacle);
        }
        return edit;
    }

    WeirException cannotUndo(Commit edit, String reason) {
        Commit before = before(edit);
        return new WeirException("cannot undo " + edit + " of " + table + ": " + reason
                + (before != null && isReadable(before)
                        ? ". The earlier rows can still be read: SELECT * FROM " + table + " FOR SYSTEM_VERSION AS OF "
                                + before.version()
                        : ""));
    }

    /** Null if the edit made the table, or nothing earlier is on record. */
    @Nullable
    Commit before(Commit edit) {
        int index = indexOf(edit);
        return index == 0 || edit.effect() == Commit.Effect.BEGINS ? null : commits.get(index - 1);
    }

    List<Commit> since(Commit edit) {
        return commits.subList(indexOf(edit) + 1, commits.size());
    }

    private @Nullable String obstacleTo(Commit edit) throws IOException {
        if (!table.remembers(edit.timeMillis())) {
            return "it has expired, as keep_history is " + Text.duration(table.keepHistory());
        }
        for (Commit later : lasting) {
            String obstacle = later.version() > edit.version() ? obstacle(edit, later) : null;
            if (obstacle != null) {
                return obstacle;
            }
        }
        if (edit.effect() == Commit.Effect.ENDS) {
            return obstacleToReturn(edit);
        }
        return before(edit) == null && edit.effect() != Commit.Effect.BEGINS
                ? "the state before it is no longer on record"
                : null;
    }

    private @Nullable String obstacle(Commit edit, Commit later) throws IOException {
        return switch (later.effect()) {
            case BEGINS -> "a new table has taken the name since, at " + later;
            case ENDS -> "the table has been renamed since, or dropped with no history, at " + later;
            case PURGES -> "the table has been purged since, at " + later;
            case KEYED_MERGE -> "its source's changes have been merged since, at " + later + ", and would be lost";
            default ->
                edit.edit() != Edit.ALTER && Collections.disjoint(timeline.partitions(edit), timeline.partitions(later))
                        ? null
                        : later + " has changed the same partitions since, and is not a recorded edit of Weir's";
        };
    }

    private @Nullable String obstacleToReturn(Commit drop) throws IOException {
        Commit before = before(drop);
        if (before == null) {
            return "the state before it is no longer on record";
        }
        Head then = timeline.after(before).snapshot().head();
        Head now = timeline.latest().snapshot().head();
        TableDefinition definition = then.requireDefinition();
        if (definition.isIceberg() && definition.isAttached()) {
            return "the drop left its files and its metadata to their owner; take it over again with weir attach";
        }
        return offsets(then).equals(offsets(now))
                ? null
                : "weir resume has moved its Kafka offsets since, so rows would be lost or doubled";
    }

    private static Map<String, OffsetSet> offsets(Head head) {
        return head.sources().values().stream().collect(Collectors.toMap(Source::key, Source::offsets));
    }
}
