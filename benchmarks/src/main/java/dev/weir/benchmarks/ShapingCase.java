package dev.weir.benchmarks;

import dev.weir.benchmarks.peer.ShapingLoop;
import dev.weir.sandbox.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The topic of the {@code avro} case, shaped on its way in. */
final class ShapingCase {
    private static final IngestCase AVRO = new IngestCase("avro", Workload::lineitem, Wire.AVRO, "year");
    /** They keep about a quarter, a quarter and a half of the records. */
    private static final List<String> SPLIT = List.of("l_returnflag = 'A'", "l_returnflag = 'R'", "l_returnflag = 'N'");

    private ShapingCase() {}

    /** A filter and two computed columns, beside the loop that does the same in Java. */
    static void runShaped(Bench bench, double scale, Suite.Peers peers) throws Exception {
        try (KafkaBroker broker = KafkaBroker.start(bench.directory.resolve("kafka"))) {
            Bench.Run weir = time(bench, broker, scale, "Weir", List.of(ShapingLoop.SETTINGS));
            String topic = AVRO.prepare(bench, broker, scale);
            Path properties = IngestCase.consumerProperties(bench, broker);
            List<Bench.Run> loop = peers == Suite.Peers.NONE
                    ? List.of()
                    : List.of(bench.time(
                            "parquet-avro loop",
                            bench.directory.resolve("loop"),
                            () -> Bench.java(
                                    ShapingLoop.class,
                                    properties,
                                    topic,
                                    bench.directory.resolve("weir/row.avsc"),
                                    bench.fresh("loop"))));
            System.out.println();
            Bench.printHeader();
            bench.report("shaped", weir, loop);
        }
    }

    /** Three tables that split the topic, beside one that takes it all. */
    static void runSplit(Bench bench, double scale) throws Exception {
        try (KafkaBroker broker = KafkaBroker.start(bench.directory.resolve("kafka"))) {
            Bench.Run one = time(bench, broker, scale, "Weir, one table", List.of(""));
            Path whole = bench.fresh("whole").resolve("tables");
            Files.move(tables(bench), whole);
            Bench.Run three = time(
                    bench,
                    broker,
                    scale,
                    "Weir, three tables",
                    SPLIT.stream()
                            .map(condition -> "where: " + condition + "\n")
                            .toList());
            System.out.println();
            Bench.printHeader();
            bench.report(
                    "split", new Bench.Run(one.name(), one.cpuSeconds(), one.wallSeconds(), whole), List.of(three));
        }
    }

    private static Path tables(Bench bench) {
        return bench.directory.resolve("weir/warehouse/default.db");
    }

    /** @param settings of each table */
    private static Bench.Run time(Bench bench, KafkaBroker broker, double scale, String name, List<String> settings)
            throws Exception {
        String topic = AVRO.prepare(bench, broker, scale);
        return bench.time(name, tables(bench), () -> configure(bench, broker, scale, topic, settings));
    }

    private static List<String> configure(
            Bench bench, KafkaBroker broker, double scale, String topic, List<String> settings) throws IOException {
        Path home = bench.fresh("weir");
        String common = "topic: " + topic + "\npartition_by: {period: year(" + Workload.DATE + ")}\n"
                + Wire.AVRO.settings(Workload.lineitem(scale).schema(), home);
        Files.writeString(
                home.resolve("weir.yaml"),
                IntStream.range(0, settings.size())
                        .mapToObj(i -> "  t" + i + ":\n" + (common + settings.get(i)).indent(4))
                        .collect(Collectors.joining(
                                "", "kafka:\n  bootstrap.servers: " + broker.bootstrapServers() + "\ntables:\n", "")));
        return bench.weir("ingest", "--until-caught-up");
    }
}
