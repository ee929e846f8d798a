package dev.weir.benchmarks;

import dev.weir.benchmarks.peer.ChangeLoop;
import dev.weir.benchmarks.peer.Floor;
import dev.weir.sandbox.KafkaBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Lands {@link ChangeEvents} in a keyed table's change table. No merge is timed.
 *
 * @param share of the scale factor, since a JSON event is twenty times the size of an Avro one
 */
record DebeziumCase(String name, Wire wire, double share) {
    static final List<DebeziumCase> ALL = List.of(
            new DebeziumCase("debezium-avro", Wire.AVRO, 1), new DebeziumCase("debezium-json", Wire.JSON, 0.25));

    void run(Bench bench, double scale, Suite.Peers peers) throws Exception {
        try (KafkaBroker broker = KafkaBroker.start(bench.directory.resolve("kafka"))) {
            Function<GenericRecord, byte[]> keys = encoder(ChangeEvents.KEY);
            Function<GenericRecord, byte[]> values = encoder(ChangeEvents.ENVELOPE);
            String topic = IngestCase.fill(
                    bench,
                    broker,
                    name + "-" + scale,
                    into -> ChangeEvents.of(scale * share)
                            .map(event -> new ProducerRecord<>(
                                    into, keys.apply(event.key()), values.apply(event.envelope()))));
            Bench.Run weir = bench.time("Weir", bench.directory.resolve("weir/warehouse/default.db/t__changes"), () -> {
                Path home = bench.fresh("weir");
                String format = wire == Wire.AVRO ? wire.settings(ChangeEvents.ENVELOPE, home) : "format: json\n";
                String table = "topic: " + topic + "\nkey: [" + KeyedCase.KEY + "]\nenvelope: debezium\n" + format;
                return IngestCase.configure(bench, broker, "", table);
            });
            Path properties = IngestCase.consumerProperties(bench, broker);
            Path schema = Files.writeString(bench.directory.resolve("row.avsc"), ChangeEvents.ENVELOPE.toString());
            List<Bench.Run> runs = peers == Suite.Peers.NONE
                    ? List.of()
                    : List.of(
                            bench.time(
                                    "Consumer that only counts",
                                    null,
                                    () -> Bench.java(Floor.class, properties, topic)),
                            bench.time(
                                    "parquet-avro loop",
                                    bench.directory.resolve("loop"),
                                    () -> Bench.java(
                                            ChangeLoop.class,
                                            properties,
                                            topic,
                                            schema,
                                            wire.format(),
                                            bench.fresh("loop"))));
            System.out.println();
            Bench.printHeader();
            bench.report(name, weir, runs);
        }
    }

    private Function<GenericRecord, byte[]> encoder(Schema schema) {
        if (wire == Wire.JSON) {
            return ChangeEvents.json(schema);
        }
        GenericDatumWriter<GenericRecord> avro = new GenericDatumWriter<>(schema);
        Random random = new Random(1);
        return record -> wire.encode(record, avro, random);
    }
}
