package dev.weir.compactor;

import static java.util.Objects.requireNonNull;

import dev.weir.table.FileIndex;
import dev.weir.table.change.SortOrder;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Partition;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the files of a partition that are worth a rewrite. What it chooses, once done, leaves nothing to choose, unless rows are too long to fill files with. */
public record CompactionPolicy(long fileBytes, SortOrder order) {
    static final Duration QUIET_AFTER = Duration.ofMinutes(30);
    private static final Duration KEYED_QUIET_AFTER = Duration.ofDays(1);
    static final int BUSY_MIN_FILES = 16;
    private static final double SMALL_BELOW = 0.75;
    private static final double TYPICAL_FILL = 0.96;
    private static final double BUSY_MIN_SHARE = 0.25;
    private static final double FOLD_MIN_SHARE = 0.05;
    private static final double RESORT_MIN_SHARE = 0.1;

    /** @param thorough whether to rewrite however few rows are out of order or deleted */
    List<DataFile> inputs(List<DataFile> all, FileIndex index, boolean thorough) {
        Set<DataFile> inputs = new HashSet<>(smallOrUnsorted(all, thorough));
        List<DataFile> holed = all.stream()
                .filter(file -> index.deletesFor(file) > (thorough ? 0 : file.rows() * FOLD_MIN_SHARE))
                .toList();
        if (!holed.isEmpty()) {
            // Small files come along, so that what is written leaves nothing to pack.
            inputs.addAll(holed);
            inputs.addAll(all.stream()
                    .filter(file -> isSmall(file) || !order.isEmpty())
                    .toList());
        }
        return all.stream().filter(inputs::contains).toList();
    }

    /** Whether a rewrite of these inputs would fold no deletes, and leave no more of the partition sorted. */
    boolean onlyPacks(List<DataFile> inputs, FileIndex index, boolean whole) {
        return inputs.stream()
                .allMatch(file -> index.deletesFor(file) == 0
                        && (order.isEmpty() || !whole || Objects.equals(file.sortedBy(), order.label())));
    }

    private List<DataFile> smallOrUnsorted(List<DataFile> all, boolean thorough) {
        if (order.isEmpty()) {
            return packable(all);
        }
        Map<Boolean, List<DataFile>> sorted =
                all.stream().collect(Collectors.partitioningBy(file -> Objects.equals(file.sortedBy(), order.label())));
        List<DataFile> unsorted = requireNonNull(sorted.get(false));
        boolean resort =
                !unsorted.isEmpty() && (thorough || DataFile.bytes(unsorted) >= DataFile.bytes(all) * RESORT_MIN_SHARE);
        return resort || !packable(requireNonNull(sorted.get(true))).isEmpty() ? all : packable(unsorted);
    }

    private List<DataFile> packable(List<DataFile> files) {
        return surplusFiles(files) > 0 ? files.stream().filter(this::isSmall).toList() : List.of();
    }

    /** How many fewer these files of one partition would be once the small ones are packed. */
    public int surplusFiles(Collection<DataFile> files) {
        List<DataFile> small = files.stream().filter(this::isSmall).toList();
        return Math.max(0, small.size() - Math.max(1, filesFor(DataFile.bytes(small))));
    }

    /** Each merge of a keyed table leaves a small file, and merges may come hours apart. */
    boolean isDue(TableDefinition table, Partition partition, Instant now) {
        long mergedMillis = table.number(ChangeTable.MERGED_AT);
        return mergedMillis == 0
                ? hasPassed(QUIET_AFTER, partition.appendedMillis(), now) || paysWhileBusy(partition)
                : hasPassed(KEYED_QUIET_AFTER, mergedMillis, now)
                        || surplusFiles(partition.files().values()) >= BUSY_MIN_FILES - 1;
    }

    /**
     * A rewrite may copy the whole partition, so a busy one waits until new small files are a large share of it. The largest small file is what the
     * last compaction left, and does not count. So a growing partition is rewritten less and less often.
     */
    private boolean paysWhileBusy(Partition partition) {
        LongSummaryStatistics small = partition.files().values().stream()
                .filter(this::isSmall)
                .mapToLong(DataFile::bytes)
                .summaryStatistics();
        return small.getCount() >= BUSY_MIN_FILES
                && small.getSum() - small.getMax() >= partition.bytes() * BUSY_MIN_SHARE;
    }

    private static boolean hasPassed(Duration time, long sinceMillis, Instant now) {
        return !Instant.ofEpochMilli(sinceMillis).plus(time).isAfter(now);
    }

    int filesFor(long bytes) {
        return (int) Math.ceil(bytes / (fileBytes * TYPICAL_FILL));
    }

    private boolean isSmall(DataFile file) {
        return file.bytes() < fileBytes * SMALL_BELOW;
    }
}
