package dev.weir.table.history;

import dev.weir.table.Commit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A table's commits as users are shown them. */
public final class CommitLines {
    /**
     * One commit, or a run of those that Weir makes by itself.
     *
     * @param first the version of the run's first commit
     * @param last the commit whose state the line stands for
     * @param undoSteps how many undos take it back, or 0 if none can
     */
    public record Line(
            long first,
            Commit last,
            int commits,
            Commit.Counts counts,
            boolean readable,
            int undoSteps,
            boolean undone) {}

    private CommitLines() {}

    /** Newest first. Fences and other bookkeeping are left out. */
    public static List<Line> of(Past past) throws IOException {
        Map<Commit, Integer> steps = new HashMap<>();
        past.undoable().forEach(edit -> steps.put(edit, steps.size() + 1));
        List<Line> lines = new ArrayList<>();
        for (Commit commit : past.commits()) {
            if (commit.isUpkeep()) {
                continue;
            }
            Line line = new Line(
                    commit.version(),
                    commit,
                    1,
                    commit.counts(),
                    past.isReadable(commit),
                    steps.getOrDefault(commit, 0),
                    past.wasUndone(commit));
            Line run = lines.isEmpty() ? null : lines.get(lines.size() - 1);
            if (run != null && folds(run.last, commit)) {
                lines.set(
                        lines.size() - 1,
                        new Line(
                                run.first,
                                commit,
                                run.commits + 1,
                                run.counts.plus(commit.counts()),
                                line.readable,
                                0,
                                false));
            } else {
                lines.add(line);
            }
        }
        Collections.reverse(lines);
        return lines;
    }

    private static boolean folds(Commit earlier, Commit later) {
        return earlier.edit() == null
                && later.edit() == null
                && earlier.kind().equals(later.kind())
                && later.effect() != Commit.Effect.CHANGES_ROWS
                && earlier.effect() == later.effect();
    }
}
