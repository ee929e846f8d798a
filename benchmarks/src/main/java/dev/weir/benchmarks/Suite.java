package dev.weir.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.sandbox.KafkaBroker;
import dev.weir.testkit.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "benchmarks/run",
        sortOptions = false,
        description =
                "Prints a Markdown table. Inputs are kept for the next run. SF1 needs about 8 GB of disk, and SF10's rewrites and loads 45 GB more.")
public final class Suite implements Callable<Integer> {
    enum Peers {
        NONE,
        PLAIN,
        FLINK,
        SPARK,
        ICEBERG,
        ALL
    }

    @Parameters(
            paramLabel = "WORK",
            description = "ingest, rewrites, or names from the table in docs/benchmarks.md. Default: all.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--scale",
            description =
                    "TPC-H scale factor, by which the other workloads scale too. Default: 1, and for rewrites and loads 10 as well.")
    private @Nullable Double scale;

    @Option(
            names = "--peers",
            description =
                    "none; plain (the loop and DuckDB); flink, spark or iceberg (those, and that one); or all. Default: all.")
    private Peers peers = Peers.ALL;

    @Option(names = "--repeats", description = "Runs of each program, of which the median is shown. Default: 1.")
    private int repeats = 1;

    @Option(names = "--dir", description = "The work directory. Default: benchmarks/target/work.")
    private Path directory = Checkout.path("benchmarks/target/work");

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Suite())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Bench bench = new Bench(Files.createDirectories(directory).toAbsolutePath(), repeats);
        double one = requireNonNullElse(scale, 1.0);
        Map<String, Work> others = new LinkedHashMap<>();
        others.put("spread", () -> SpreadCase.run(bench, one));
        others.put("shaped", () -> ShapingCase.runShaped(bench, one, peers));
        others.put("split", () -> ShapingCase.runSplit(bench, one));
        DebeziumCase.ALL.forEach(each -> others.put(each.name(), () -> each.run(bench, one, peers)));
        others.put("keyed", () -> new KeyedCase(bench, one).run(peers));
        others.put("keyed-cost", () -> KeyedCostCase.run(bench, one));
        others.put("keyed-iceberg", () -> KeyedCostCase.runOnIceberg(bench, one));
        others.put("long-rows", () -> LongRowsCase.run(bench, one));
        others.put("iceberg-commits", () -> IcebergCommitsCase.run(bench, one));
        others.put("shuffle", () -> ShuffleCase.run(bench, one));
        others.put("scan", () -> ScanCase.run(bench, one));
        others.put("tpch", () -> TpchCase.run(bench, one));
        others.put("s3-delay", () -> S3DelayCase.run(bench, one));
        others.put("service", () -> ServiceCase.run(bench));
        others.put("fleet", () -> FleetCase.run(bench, one));
        others.put("ledger", () -> new LedgerScale(bench.fresh("ledger"), one).run());
        others.put("commands", () -> CommandsCase.run(bench, one));
        others.put("growth", () -> GrowthCase.run(bench, one));
        List<String> known = Stream.of(
                        Stream.of("ingest"),
                        IngestCase.ALL.stream().map(IngestCase::name),
                        Stream.of("rewrites"),
                        RewriteCase.ALL.stream().map(RewriteCase::name),
                        others.keySet().stream())
                .flatMap(part -> part)
                .toList();
        if (!known.containsAll(names)) {
            System.err.println("not all of " + names + " are work; choose among " + known);
            return 2;
        }
        bench.execute(List.of(Checkout.path("bin/weir").toString(), "--version"));
        List<IngestCase> ingests = IngestCase.ALL.stream()
                .filter(each -> isWanted("ingest", each.name()))
                .toList();
        List<RewriteCase> rewrites = RewriteCase.ALL.stream()
                .filter(each -> isWanted("rewrites", each.name()))
                .toList();
        if (!ingests.isEmpty() || !rewrites.isEmpty()) {
            Bench.printHeader();
        }
        try (KafkaBroker broker = ingests.isEmpty() ? null : KafkaBroker.start(bench.directory.resolve("kafka"))) {
            for (IngestCase each : ingests) {
                each.run(bench, requireNonNull(broker), one, peers);
            }
        }
        for (RewriteCase each : rewrites) {
            for (double size : scale == null ? List.of(1.0, 10.0) : List.of(one)) {
                each.run(bench, size, peers);
            }
        }
        for (Map.Entry<String, Work> other : others.entrySet()) {
            if (isWanted(other.getKey(), other.getKey())) {
                other.getValue().run();
            }
        }
        return 0;
    }

    private boolean isWanted(String group, String name) {
        return names.isEmpty() || names.contains(group) || names.contains(name);
    }

    private interface Work {
        void run() throws Exception;
    }
}
