package dev.weir.sync.attach;

/**
 * What a table held when it was taken over.
 *
 * @param partitions those with files
 */
public record Attached(String table, String location, int partitions, long files, long rows, long bytes) {}
