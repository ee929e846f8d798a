package dev.weir.table.ledger;

import java.util.List;

/** How much some partitions hold. */
public record Totals(int partitions, long files, long rows, long bytes) {
    public static Totals of(List<Partition> all) {
        return new Totals(
                all.size(),
                all.stream().mapToLong(partition -> partition.files().size()).sum(),
                all.stream().mapToLong(Partition::rows).sum(),
                all.stream().mapToLong(Partition::bytes).sum());
    }
}
