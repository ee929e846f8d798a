package dev.weir.table.ledger;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings the ledger in line with what other engines did to the directories.
 *
 * @param base the ledger version that was compared with the directories
 * @param found foreign files that become live
 * @param lost live files of which no copy is left
 * @param forgotten retired foreign files of which no copy is left
 * @param restamped retired foreign files with the stamp that they have now; null if there are none
 */
public record Adopt(
        long base,
        List<DataFile> found,
        List<DataFile> lost,
        List<DataFile> forgotten,
        @Nullable List<DataFile> restamped)
        implements Action {
    public Adopt(long base, List<DataFile> found, List<DataFile> lost, List<DataFile> forgotten) {
        this(base, found, lost, forgotten, null);
    }

    @Override
    public void check(Head head) {
        if (head.layout() > base) {
            throw new CommitRefusedException("the table was dropped or its column types changed meanwhile");
        }
    }

    /** The checks that need the list of files. */
    void check(Snapshot snapshot) {
        Predicate<DataFile> known = snapshot.knownOriginals();
        for (DataFile file : found) {
            Partition partition = snapshot.partition(file.partition());
            // After a rewrite it may have been adopted, retired and forgotten.
            if (known.test(file)
                    || Math.max(partition.rewrittenAt(), snapshot.head().purgedAt()) > base) {
                throw new CommitRefusedException(file.foreign() + " has been adopted meanwhile");
            }
        }
    }

    @Override
    public void applyTo(Head.Builder head) {}

    @Override
    public List<DataFile> added() {
        return found;
    }

    @Override
    public boolean needsNewestFormat() {
        return restamped != null;
    }
}
