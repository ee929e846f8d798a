package dev.weir.keyed;

import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.TrimmedException;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a merge replaces stays on disk for the grace period, for running queries. So the next merge waits in step with those bytes, and all
 * that is kept for one grace period comes to about half of the table.
 *
 * @param grace zero if there is no metastore
 * @param maxWait the user's bound, whatever it costs
 */
public record MergePace(Duration grace, @Nullable Duration maxWait) {
    private static final long MIN_ALLOWANCE_BYTES = 8L << 20;
    private static final double FILLING_SHARE = 0.25;

    public Instant nextMerge(TableView keyed) throws IOException {
        Head head = keyed.snapshot().head();
        if (grace.isZero()
                || !head.exists()
                || head.mergedAt() == 0
                || keyed.definition().isIceberg()) {
            return Instant.EPOCH;
        }
        long tableBytes = DataFile.bytes(keyed.files());
        double share = (double) keptBytes(keyed, tableBytes) / Math.max(MIN_ALLOWANCE_BYTES, tableBytes / 2);
        long waitMillis = (long) (grace.toMillis() * Math.min(2, share));
        return Instant.ofEpochMilli(keyed.definition().number(ChangeTable.MERGED_AT))
                .plusMillis(maxWait == null ? waitMillis : Math.min(waitMillis, maxWait.toMillis()));
    }

    /** A side directory links to the files that stay, on a local disk. Other stores copy the whole partition. */
    private static long keptBytes(TableView keyed, long tableBytes) throws IOException {
        long retiredBytes = keyed.definition().number(ChangeTable.MERGE_RETIRED_BYTES);
        if (Stores.isLocal(keyed.table().location())) {
            return retiredBytes;
        }
        long merge = keyed.snapshot().head().mergedAt();
        List<Partition> touched = keyed.snapshot().changedSince(merge - 1);
        Set<String> added;
        try {
            added = keyed.table().filesAdded(merge - 1, merge);
        } catch (TrimmedException longAgo) {
            return 0;
        }
        long addedBytes = touched.stream()
                .flatMap(partition -> partition.files().values().stream())
                .filter(file -> added.contains(file.name()))
                .mapToLong(DataFile::bytes)
                .sum();
        // A table that a snapshot is still filling is of no use until the rest has come.
        boolean filling = retiredBytes == 0 && addedBytes >= tableBytes * FILLING_SHARE;
        return filling ? 0 : touched.stream().mapToLong(Partition::bytes).sum();
    }
}
