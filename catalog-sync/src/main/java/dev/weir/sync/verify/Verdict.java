package dev.weir.sync.verify;

import java.util.List;

/**
 * What a check of one table found.
 *
 * @param away partitions that a rewrite has moved to a side directory for now, which is no fault
 * @param differences none if all agree
 */
public record Verdict(
        String table, long version, int partitions, long files, long rows, int away, List<String> differences) {
    public boolean ok() {
        return differences.isEmpty();
    }
}
