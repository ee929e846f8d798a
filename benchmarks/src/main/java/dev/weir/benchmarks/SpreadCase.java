package dev.weir.benchmarks;

import dev.weir.sandbox.KafkaBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.Objects;

/** Lands 2,000 columns in 1,000 partitions at once. The loop would need two million column writers, so it has no peer. */
final class SpreadCase {
    private static final IngestCase INGEST = new IngestCase("spread", Workload::spread, Wire.AVRO, "day");

    private SpreadCase() {}

    static void run(Bench bench, double scale) throws Exception {
        Path table = bench.directory.resolve("weir/warehouse/default.db/t");
        Bench.Run weir;
        try (KafkaBroker broker = KafkaBroker.start(bench.directory.resolve("kafka"))) {
            weir = bench.time("Weir", table, () -> INGEST.setUp(bench, broker, scale, ""));
        }
        LongSummaryStatistics sent = Workload.spread(scale)
                .rows()
                .get()
                .mapToLong(row -> (Long) Objects.requireNonNullElse(row.get("c1996"), 0L))
                .summaryStatistics();
        if (!bench.duck
                .row("SELECT count(*), sum(c1996) FROM " + Bench.scan(table))
                .equals(sent.getCount() + "|" + sent.getSum())) {
            throw new IOException("spread: the table's rows differ from the topic's");
        }
        Bench.printFigureHeader();
        Bench.printFigure(
                sent.getCount() + " rows of 2,000 columns into 1,000 partitions, in a 1 GB heap",
                "%.1f CPU s, %.1f s, %d files",
                weir.cpuSeconds(),
                weir.wallSeconds(),
                Bench.files(table).size());
    }
}
