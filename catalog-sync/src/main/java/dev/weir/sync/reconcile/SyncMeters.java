package dev.weir.sync.reconcile;

import dev.weir.table.HiveTable;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BiFunction;

/** One table's counters. */
record SyncMeters(Counter adopted, Counter lost, Counter late, Counter moves, Counter abandoned) {
    static SyncMeters of(HiveTable table, MeterRegistry registry) {
        BiFunction<String, String, Counter> counter = (name, help) -> Counter.builder(name)
                .description(help)
                .tag("table", table.name().toString())
                .register(registry);
        return new SyncMeters(
                counter.apply("weir.sync.adopted.files", "Files that other engines added, and the table took in"),
                counter.apply("weir.sync.lost.files", "Live files that something else deleted"),
                counter.apply("weir.sync.late.partitions", "Complete partitions that got late rows"),
                counter.apply("weir.sync.moves", "Changes of a partition's location"),
                counter.apply("weir.sync.abandoned.files", "Staged files that were never committed, and were deleted"));
    }
}
