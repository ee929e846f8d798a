package dev.weir.benchmarks;

import dev.weir.sandbox.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Four workers land lineitem in 200 partitions, without and with the shuffle. */
final class ShuffleCase {
    private static final int WORKERS = 4;

    private ShuffleCase() {}

    static void run(Bench bench, double scale) throws Exception {
        try (KafkaBroker broker = KafkaBroker.start(bench.directory.resolve("kafka"))) {
            String topic = IngestCase.ALL.get(0).prepare(bench, broker, scale);
            System.out.println(
                    "\n| Shuffle | Workers' CPU s | Broker's CPU s | Wall s | Rows a second | Files | MB |\n|---|--:|--:|--:|--:|--:|--:|");
            Set<String> fingerprints = new HashSet<>();
            for (boolean shuffle : List.of(false, true)) {
                Path home = bench.fresh("weir");
                String table = "topic: " + topic + "\nshuffle: " + shuffle
                        + "\npartition_by: {part: 'bucket(200, l_partkey)'}\n"
                        + Wire.AVRO.settings(Workload.lineitem(scale).schema(), home);
                Files.writeString(
                        home.resolve("weir.yaml"),
                        "kafka:\n  bootstrap.servers: " + broker.bootstrapServers() + "\ntables:\n  t:\n"
                                + table.indent(4));
                List<String> workers = new ArrayList<>(List.of(
                        "bash",
                        "-c",
                        "for i in $(seq " + WORKERS
                                + "); do \"$@\" & all+=($!); done; for each in ${all[@]}; do wait $each || failed=1; done; exit $failed",
                        "-"));
                workers.addAll(bench.weir("ingest", "--until-caught-up"));
                double brokerBefore = ownCpuSeconds();
                double[] seconds = bench.execute(workers);
                double brokerSeconds = ownCpuSeconds() - brokerBefore;
                Path output = home.resolve("warehouse/default.db/t");
                String fingerprint = bench.fingerprint(output);
                fingerprints.add(fingerprint);
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %.1f | %.1f | %.1f | %,.0f | %d | %d |%n",
                        shuffle ? "on" : "off",
                        seconds[1] + seconds[2],
                        brokerSeconds,
                        seconds[0],
                        Long.parseLong(fingerprint.split("\\|", -1)[0]) / seconds[0],
                        Bench.files(output).size(),
                        Bench.bytes(output) >> 20);
            }
            if (fingerprints.size() != 1) {
                throw new IOException("the shuffle changed the rows");
            }
        }
    }

    /** The broker runs in this process. */
    private static double ownCpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
    }
}
