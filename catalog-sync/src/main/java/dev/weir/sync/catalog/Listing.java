package dev.weir.sync.catalog;

import dev.weir.columnar.type.StructType;
import java.util.Map;

/**
 * What a catalog says of a table.
 *
 * @param partitions by path below the table's location, or by name if one lies elsewhere
 */
public record Listing(String location, StructType columns, StructType partitionColumns, Map<String, Entry> partitions) {
    /** A statistic that is not set is -1. */
    public record Entry(String location, long rows, long files, long bytes) {}
}
