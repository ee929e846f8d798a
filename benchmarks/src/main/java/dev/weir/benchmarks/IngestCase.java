package dev.weir.benchmarks;

import dev.weir.benchmarks.peer.Floor;
import dev.weir.benchmarks.peer.Loop;
import dev.weir.sandbox.KafkaBroker;
import dev.weir.testkit.Checkout;
import dev.weir.testkit.Rig;
import dev.weir.testkit.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** @param grain year, month or day */
record IngestCase(String name, Function<Double, Workload> workload, Wire wire, String grain) {
    private static final int PARTITIONS = 8;
    private static final String FETCH_TUNING =
            "max.poll.records=10000\nmax.partition.fetch.bytes=8388608\nfetch.max.bytes=67108864\nreceive.buffer.bytes=4194304\nfetch.max.wait.ms=100\n";

    static final List<IngestCase> ALL = List.of(
            new IngestCase("avro", Workload::lineitem, Wire.AVRO, "year"),
            new IngestCase("avro-84", Workload::lineitem, Wire.AVRO, "month"),
            new IngestCase("json", Workload::lineitem, Wire.JSON, "year"),
            new IngestCase("messy-json", Workload::lineitem, Wire.MESSY_JSON, "year"),
            new IngestCase("protobuf", Workload::lineitem, Wire.PROTOBUF, "year"),
            new IngestCase("nested", Workload::nested, Wire.AVRO, "year"),
            new IngestCase("wide", scale -> Workload.wide("wide", 500_000 * scale, 1), Wire.AVRO, "year"),
            new IngestCase("sparse", scale -> Workload.wide("sparse", 2_000_000 * scale, 0.05), Wire.AVRO, "year"),
            new IngestCase("long-strings", Workload::longStrings, Wire.AVRO, "year"));

    /** Fills the topic, unless an earlier run has. */
    String prepare(Bench bench, KafkaBroker broker, double scale) throws Exception {
        Workload rows = workload.apply(scale);
        GenericDatumWriter<GenericRecord> avro = new GenericDatumWriter<>(rows.schema());
        Random random = new Random(1);
        return fill(
                bench,
                broker,
                rows.name() + "-" + wire + "-" + scale,
                topic -> rows.rows()
                        .get()
                        .map(row -> new ProducerRecord<>(
                                topic,
                                Math.floorMod(row.get(0).hashCode(), PARTITIONS),
                                null,
                                wire.encode(row, avro, random))));
    }

    /** Returns the topic that is kept under this name. */
    static String fill(
            Bench bench,
            KafkaBroker broker,
            String name,
            Function<String, Stream<ProducerRecord<byte[], byte[]>>> records)
            throws Exception {
        Path marker = bench.directory.resolve("kafka-" + name);
        if (!Files.exists(marker)) {
            String topic = UUID.randomUUID().toString();
            broker.createTopic(topic, PARTITIONS);
            produce(broker, records.apply(topic));
            Files.writeString(marker, topic);
        }
        return Files.readString(marker);
    }

    static Producer<byte[], byte[]> producer(KafkaBroker broker) {
        return new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "compression.type",
                        "lz4",
                        "batch.size",
                        262_144,
                        "linger.ms",
                        1000),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    private static void produce(KafkaBroker broker, Stream<ProducerRecord<byte[], byte[]>> records) throws IOException {
        AtomicReference<Exception> failure = new AtomicReference<>();
        try (Producer<byte[], byte[]> producer = producer(broker)) {
            records.forEach(record -> {
                var unused = producer.send(record, (metadata, problem) -> failure.compareAndSet(null, problem));
            });
        }
        if (failure.get() != null) {
            throw new IOException("could not fill a topic", failure.get());
        }
    }

    /** Writes a config that starts with these settings, and returns the command to time. */
    List<String> setUp(Bench bench, KafkaBroker broker, double scale, String settings) throws Exception {
        return setUp(bench, broker, scale, settings, "");
    }

    private List<String> setUp(Bench bench, KafkaBroker broker, double scale, String settings, String tableSettings)
            throws Exception {
        Path home = bench.fresh("weir");
        String table = tableSettings + "topic: " + prepare(bench, broker, scale) + "\npartition_by: {period: " + grain
                + "(" + Workload.DATE + ")}\n"
                + wire.settings(workload.apply(scale).schema(), home);
        return configure(bench, broker, settings, table);
    }

    static List<String> configure(Bench bench, KafkaBroker broker, String settings, String table) throws IOException {
        Files.writeString(
                bench.directory.resolve("weir/weir.yaml"),
                settings + "kafka:\n  bootstrap.servers: " + broker.bootstrapServers() + "\ntables:\n  t:\n"
                        + table.indent(4));
        return bench.weir("ingest", "--until-caught-up");
    }

    /** For the peers. */
    static Path consumerProperties(Bench bench, KafkaBroker broker) throws IOException {
        return Files.writeString(
                bench.directory.resolve("consumer.properties"),
                "bootstrap.servers=" + broker.bootstrapServers() + "\n" + FETCH_TUNING);
    }

    /** A fingerprint without the partition, which Iceberg hides. */
    private static String lineitems(Bench bench, Path table) {
        return bench.duck.row("SELECT count(*), sum(hash(*COLUMNS('^l_'))) FROM " + Bench.scan(table));
    }

    void run(Bench bench, KafkaBroker broker, double scale, Suite.Peers peers) throws Exception {
        String topic = prepare(bench, broker, scale);
        Schema schema = workload.apply(scale).schema();
        Path table = bench.directory.resolve("weir/warehouse/default.db/t");
        Bench.Run iceberg = null;
        String icebergRows = "";
        if (name.equals("avro")) {
            iceberg = bench.time(
                    "Weir, into Iceberg", null, () -> setUp(bench, broker, scale, "", "table_format: iceberg\n"));
            icebergRows = lineitems(bench, table);
        }
        Bench.Run weir = bench.time("Weir", table, () -> setUp(bench, broker, scale, ""));
        Path properties = consumerProperties(bench, broker);
        Path schemaFile = Files.writeString(bench.directory.resolve("row.avsc"), schema.toString());
        List<Bench.Run> runs = new ArrayList<>();
        if (iceberg != null) {
            if (!icebergRows.equals(lineitems(bench, table))) {
                throw new IOException("the Iceberg table's rows differ from the Hive table's");
            }
            runs.add(iceberg);
        }
        if (peers != Suite.Peers.NONE) {
            runs.add(bench.time("Consumer that only counts", null, () -> Bench.java(Floor.class, properties, topic)));
            runs.add(bench.time(
                    "parquet-avro loop",
                    bench.directory.resolve("loop"),
                    () -> Bench.java(
                            Loop.class, properties, topic, schemaFile, wire.format(), grain, bench.fresh("loop"))));
        }
        if (name.equals("avro") || name.equals("json")) {
            for (String peer : List.of("Flink", "Spark", "Iceberg")) {
                if (peers != Suite.Peers.ALL && !peers.name().equalsIgnoreCase(peer)) {
                    continue;
                }
                String rig = peer.toLowerCase(Locale.ROOT) + "-ingest";
                runs.add(bench.time(
                        peer.equals("Iceberg") ? "Iceberg Connect" : peer,
                        bench.directory.resolve(rig),
                        () -> Bench.java(
                                Rig.classpath(Checkout.path("benchmarks/peers/" + rig)),
                                peer.equals("Spark") ? Spark.jvmFlags() : List.of(),
                                peer + "Ingest",
                                properties,
                                topic,
                                schemaFile,
                                wire.format(),
                                bench.fresh(rig))));
            }
        }
        bench.report(name, weir, runs);
    }
}
