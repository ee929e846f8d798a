package dev.weir.columnar.write;

import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import java.util.List;

/**
 * How files are written.
 *
 * @param fileBytes the size that no file of more than one row passes
 * @param bloomFilters the top-level columns that get a bloom filter
 */
public record WriteOptions(
        long fileBytes, Compression compression, TimestampEncoding timestamps, List<String> bloomFilters) {
    public static final WriteOptions DEFAULT =
            new WriteOptions(256L << 20, Compression.SNAPPY, TimestampEncoding.INT96, List.of());

    public WriteOptions {
        bloomFilters = List.copyOf(bloomFilters);
    }

    public WriteOptions withFileBytes(long bytes) {
        return new WriteOptions(bytes, compression, timestamps, bloomFilters);
    }
}
