package dev.weir.benchmarks;

import dev.weir.sandbox.Servers;
import dev.weir.sandbox.WeirProcess;
import dev.weir.sandbox.command.MetastoreReader;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** What a running service costs and how soon it answers, where there is no peer to compare with. */
final class ServiceCase {
    private static final int SECONDS = 60;
    private static final int RECORDS_A_SECOND = 200;
    private static final int IDLE_TABLES = 100;

    private final Bench bench;
    private final Servers servers;

    private ServiceCase(Bench bench, Servers servers) {
        this.bench = bench;
        this.servers = servers;
    }

    static void run(Bench bench) throws Exception {
        try (Servers servers = Servers.start(bench.fresh("service"), 0, 0)) {
            ServiceCase cases = new ServiceCase(bench, servers);
            Bench.printFigureHeader();
            cases.latency();
            Bench.printFigure(
                    "`weir --help`",
                    "%.2f s",
                    bench.time("", null, () -> bench.weir("--help")).wallSeconds());
            Bench.printFigure(
                    "`weir status`, with Kafka and a metastore",
                    "%.2f s",
                    bench.time("", null, () -> bench.weir("status")).wallSeconds());
            cases.idle();
        }
    }

    private WeirProcess start(String command, String tables) throws IOException {
        Path home = bench.fresh("weir");
        Files.writeString(
                home.resolve("weir.yaml"),
                "kafka: {bootstrap.servers: '" + servers.kafka().bootstrapServers() + "'}\nmetastore: {uri: '"
                        + servers.metastore().uri() + "'}\nmetrics: {port: 0}\ntables:\n" + tables);
        return new WeirProcess(bench.process(bench.weir(command)), home.resolve("logs"));
    }

    /** A new partition begins every ten seconds. The first ten, in which the service starts, are not counted. */
    private void latency() throws Exception {
        servers.kafka().createTopic("events", 4);
        int skipped = 10 * RECORDS_A_SECOND;
        int total = skipped + SECONDS * RECORDS_A_SECOND;
        long[] sent = new long[total];
        long[] seen = new long[total];
        try (WeirProcess weir = start(
                        "run",
                        "  events: {topic: events, format: json, max_age: 1s, columns: {id: int, part: int}, partition_by: {part: part}}\n");
                Producer<String, String> producer = new KafkaProducer<>(
                        Map.of(
                                "bootstrap.servers",
                                servers.kafka().bootstrapServers(),
                                "max.in.flight.requests.per.connection",
                                1),
                        new StringSerializer(),
                        new StringSerializer())) {
            CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> {
                long start = System.nanoTime();
                for (int id = 0; id < total; id++) {
                    LockSupport.parkNanos(start + id * 1_000_000_000L / RECORDS_A_SECOND - System.nanoTime());
                    sent[id] = System.nanoTime();
                    var unused = producer.send(new ProducerRecord<>(
                            "events", id % 4, null, "{\"id\":" + id + ",\"part\":" + id / skipped + "}"));
                }
            });
            Set<Path> known = new HashSet<>();
            while (LongStream.of(seen).anyMatch(time -> time == 0)) {
                if (!weir.isAlive()
                        || (sending.isDone()
                                && System.nanoTime() - sent[total - 1] > TimeUnit.SECONDS.toNanos(SECONDS))) {
                    throw new IOException("some records never became visible: " + weir);
                }
                Thread.sleep(100);
                noteNewRows(known, seen);
            }
            sending.join();
            weir.terminate();
        }
        long[] delays = IntStream.range(skipped, total)
                .mapToLong(id -> seen[id] - sent[id])
                .sorted()
                .toArray();
        Bench.printFigure(
                "From producer to metastore reader with `max_age: 1s`: median, 99th percentile",
                "%.1f s, %.1f s",
                delays[delays.length / 2] / 1e9,
                delays[delays.length * 99 / 100] / 1e9);
    }

    private void noteNewRows(Set<Path> known, long[] seen) throws Exception {
        for (Path location : MetastoreReader.locations(servers.metastore().port(), "default", "events")) {
            for (Path file : Bench.files(location)) {
                if (known.add(file)) {
                    long now = System.nanoTime();
                    bench.duck.rows("SELECT id FROM " + DuckDb.literal(file)).stream()
                            .map(Integer::parseInt)
                            .filter(id -> seen[id] == 0)
                            .forEach(id -> seen[id] = now);
                }
            }
        }
    }

    private void idle() throws Exception {
        StringBuilder tables = new StringBuilder();
        for (int i = 0; i < IDLE_TABLES; i++) {
            servers.kafka().createTopic("idle" + i, 1);
            tables.append("  t%d: {topic: idle%d, format: json, columns: {id: int}}\n".formatted(i, i));
        }
        try (WeirProcess weir = start("ingest", tables.toString())) {
            TimeUnit.SECONDS.sleep(2L * SECONDS);
            Duration before = weir.handle().info().totalCpuDuration().orElseThrow();
            TimeUnit.SECONDS.sleep(SECONDS);
            Duration used =
                    weir.handle().info().totalCpuDuration().orElseThrow().minus(before);
            Bench.printFigure(
                    "An idle worker with " + IDLE_TABLES + " tables, in its third minute",
                    "%.1f%% of a core",
                    used.toMillis() / 10.0 / SECONDS);
        }
    }
}
