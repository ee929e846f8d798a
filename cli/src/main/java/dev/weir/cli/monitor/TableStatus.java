package dev.weir.cli.monitor;

import dev.weir.columnar.write.WriteOptions;
import dev.weir.compactor.CompactionPolicy;
import dev.weir.table.TableView;
import dev.weir.table.change.SortOrder;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.Totals;
import java.io.IOException;
import java.util.List;

/**
 * A table's files, in sum.
 *
 * @param smallFiles those that compaction could merge away
 * @param histogram the count of files below each of {@link #SIZE_BOUNDS}
 * @param appendedMillis when rows last came, or 0
 */
public record TableStatus(TableName name, Totals totals, long smallFiles, long[] histogram, long appendedMillis) {
    public static final List<Long> SIZE_BOUNDS = List.of(1L << 20, 8L << 20, 32L << 20, 128L << 20, Long.MAX_VALUE);

    public static TableStatus of(TableSettings settings, TableView view) throws IOException {
        Snapshot snapshot = view.snapshot();
        List<Partition> partitions = snapshot.partitions();
        long[] histogram = new long[SIZE_BOUNDS.size()];
        TableDefinition definition = snapshot.head().definition();
        WriteOptions write = definition == null ? settings.write() : settings.write(definition);
        CompactionPolicy policy = new CompactionPolicy(write.fileBytes(), new SortOrder(List.of()));
        long small = 0;
        for (Partition partition : partitions) {
            for (DataFile file : partition.files().values()) {
                int bucket = 0;
                while (file.bytes() >= SIZE_BOUNDS.get(bucket)) {
                    bucket++;
                }
                histogram[bucket]++;
            }
            small += policy.surplusFiles(partition.files().values());
        }
        return new TableStatus(
                settings.name(),
                view.totals(),
                small,
                histogram,
                partitions.stream()
                        .mapToLong(Partition::appendedMillis)
                        .reduce(definition == null ? 0 : definition.number(ChangeTable.MERGED_AT), Math::max));
    }
}
