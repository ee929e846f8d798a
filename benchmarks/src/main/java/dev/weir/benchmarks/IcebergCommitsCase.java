package dev.weir.benchmarks;

import dev.weir.base.Scratch;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Whether an Iceberg table's metadata and commits stay level over 10,000 commits of a file each. */
final class IcebergCommitsCase {
    private static final StructType COLUMNS = StructType.parse("id:bigint");

    /** Whole cycles of snapshot expiry and of manifest merging, so that the mean includes their cost. */
    private static final int WINDOW = 100;

    private IcebergCommitsCase() {}

    static void run(Bench bench, double scale) throws IOException {
        Path directory = bench.fresh("iceberg-commits");
        // The first table is only for the JIT.
        commit(directory, "warm_up", 5 * WINDOW);
        long[] nanos = commit(directory, "t", Math.max(2 * WINDOW, (int) (10_000 * scale)));
        double early = meanMillis(nanos, 100 - WINDOW / 2 + 1);
        double late = meanMillis(nanos, nanos.length - WINDOW);
        Path metadata = directory.resolve("t/metadata");
        long bytes = Files.size(
                metadata.resolve("v" + Files.readString(metadata.resolve("version-hint.text")) + ".metadata.json"));
        Bench.printFigureHeader();
        Bench.printFigure(
                String.format(Locale.ROOT, "The metadata file after %,d commits", nanos.length),
                "%.2f MB",
                bytes / 1048576.0);
        Bench.printFigure(
                "A commit, as the mean of " + WINDOW,
                "%.1f ms around the hundredth, %.1f ms at the end: %.2f times",
                early,
                late,
                late / early);
        Scratch.deleteTree(directory);
    }

    private static double meanMillis(long[] nanos, int from) {
        return Arrays.stream(nanos, from, from + WINDOW).average().orElseThrow() / 1e6;
    }

    private static long[] commit(Path directory, String name, int commits) throws IOException {
        Stores stores = Stores.of(Map.of());
        Table table = new AnyFormatTable(
                new Warehouse(stores, directory.toString(), Environment.system())
                        .at(TableName.parse(name), directory + "/" + name),
                stores,
                () -> null);
        table.define(none -> new TableDefinition(
                        COLUMNS.with(new Field("p", Primitive.INT)), List.of(PartitionKey.identity("p")))
                .asIceberg());
        long[] nanos = new long[commits];
        try (BufferPool pool =
                new BufferPool(new MemoryBudget(64 << 20, new Scratch(directory)), COLUMNS, WriteOptions.DEFAULT)) {
            for (int i = 0; i < commits; i++) {
                try (PendingAppend append = table.append(table.lastSeen().layout())) {
                    Batch row = new Batch(COLUMNS, 1);
                    JavaValues.addRow(row, List.of(i));
                    FileSeries series = new FileSeries(pool, append.sink("p=" + i / WINDOW, null));
                    series.append(row);
                    series.endFile();
                    append.consume(List.of(new Source("topic", "id", 0, OffsetSet.range(i, i + 1), 0, false)), 0);
                    long start = System.nanoTime();
                    append.commit();
                    nanos[i] = System.nanoTime() - start;
                }
            }
        }
        return nanos;
    }
}
