package dev.weir.sql.engine;

import com.sun.management.OperatingSystemMXBean;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.columnar.read.FileColumn;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.MemoryBudget;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/**
 * What DuckDB may take beside the heap. It spills whatever it can at its usual limit, but holds several copies of the
 * 2,048 rows in hand however long they are, so a step that fails there gets more.
 */
final class EngineMemory {
    private static final long MIN_BYTES = 512L << 20;
    private static final int MAX_GROWTH = 4;
    private static final int VECTOR_ROWS = 2048;

    /** The rest is for the JVM's own needs, and for what DuckDB does not count. */
    private static final double USABLE_SHARE = 0.8;

    private static final String ADVICE =
            "name fewer long columns, or raise the heap with WEIR_OPTS, as in WEIR_OPTS=-Xmx4g,"
                    + " on a machine with memory to spare beside it";

    final long usualBytes;

    EngineMemory(MemoryBudget budget) {
        this.usualBytes = Math.max(MIN_BYTES, 2 * budget.bytes());
    }

    /** In a container, its limit counts as the machine's memory. */
    long mostBytes() {
        long machine =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long spare = (long) (machine * USABLE_SHARE) - Runtime.getRuntime().maxMemory();
        return Math.max(usualBytes, Math.min(MAX_GROWTH * usualBytes, spare));
    }

    /** Refuses, by the footer alone, rows of which not even one copy would fit. */
    void requireRoomFor(ParquetFile file, List<RowGroup> groups, StructType columns) {
        List<FileColumn.Match> leaves = file.leavesOf(columns);
        for (RowGroup group : groups) {
            long bytes = file.parse(() -> leaves.stream()
                    .mapToLong(match -> group.columns.get(match.leaf().index()).meta_data.total_uncompressed_size)
                    .sum());
            long rows = Math.min(VECTOR_ROWS, group.num_rows);
            long inHand = bytes / group.num_rows * rows;
            if (inHand > usualBytes && inHand > mostBytes()) {
                throw new WeirException("the " + Text.count(rows, "row") + " of " + file.name()
                        + " that a statement holds at once take " + Text.bytes(inHand) + ", and it may have "
                        + Text.bytes(mostBytes()) + "; " + ADVICE);
            }
        }
    }

    WeirException exhausted() {
        return new WeirException("the statement needs more than the " + Text.bytes(mostBytes())
                + " of memory that it may have beside the heap; " + ADVICE);
    }
}
