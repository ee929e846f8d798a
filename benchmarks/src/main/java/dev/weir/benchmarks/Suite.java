package dev.weir.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.weir.sandbox.KafkaBroker;
import dev.weir.testkit.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "benchmarks/run",
        sortOptions = false,
        description =
                "Prints a Markdown table. Inputs are kept for the next run. SF1 needs about 8 GB of disk, and SF10's rewrites 12 GB more.")
public final class Suite implements Callable<Integer> {
    enum Peers {
        NONE,
        PLAIN,
        ALL
    }

    @Parameters(
            paramLabel = "WORK",
            description =
                    "ingest, rewrites, keyed, shuffle, ledger, or names from the table in docs/benchmarks.md. Default: all.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--scale", description = "TPC-H scale factor, by which the other workloads scale too. Default: 1.")
    private double scale = 1;

    @Option(
            names = "--peers",
            description =
                    "none; plain (the loop and DuckDB); or all (Spark, Flink and Iceberg Connect too). Default: all.")
    private Peers peers = Peers.ALL;

    @Option(names = "--repeats", description = "Runs of each program, of which the median is shown. Default: 1.")
    private int repeats = 1;

    @Option(names = "--prepare", description = "Only make the inputs.")
    private boolean prepareOnly;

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
        List<IngestCase> ingests = IngestCase.ALL.stream()
                .filter(each -> isWanted("ingest", each.name()))
                .toList();
        List<RewriteCase> rewrites = RewriteCase.ALL.stream()
                .filter(each -> isWanted("rewrites", each.name()))
                .toList();
        boolean ledger = isWanted("ledger", "ledger");
        boolean keyed = isWanted("keyed", "keyed");
        boolean shuffle = isWanted("shuffle", "shuffle");
        if (ingests.isEmpty() && rewrites.isEmpty() && !ledger && !keyed && !shuffle) {
            System.err.println("there is no work named " + names + "; see docs/benchmarks.md");
            return 2;
        }
        bench.execute(List.of(Checkout.path("bin/weir").toString(), "--version"));
        if (!ingests.isEmpty() || !rewrites.isEmpty()) {
            Bench.printHeader();
        }
        try (KafkaBroker broker = ingests.isEmpty() ? null : KafkaBroker.start(bench.directory.resolve("kafka"))) {
            for (IngestCase each : ingests) {
                if (prepareOnly) {
                    each.prepare(bench, requireNonNull(broker), scale);
                } else {
                    each.run(bench, requireNonNull(broker), scale, peers);
                }
            }
        }
        for (RewriteCase each : rewrites) {
            if (prepareOnly) {
                RewriteCase.prepare(bench, scale);
            } else {
                each.run(bench, scale, peers);
            }
        }
        if (keyed && !prepareOnly) {
            new KeyedCase(bench, scale).run(peers);
        }
        if (shuffle && !prepareOnly) {
            ShuffleCase.run(bench, scale);
        }
        if (ledger && !prepareOnly) {
            new LedgerScale(bench.fresh("ledger"), scale).run();
        }
        return 0;
    }

    private boolean isWanted(String group, String name) {
        return names.isEmpty() || names.contains(group) || names.contains(name);
    }
}
