package dev.weir.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.sandbox.KafkaBroker;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What one {@code weir run} costs with a table for each of many topics. It reads Linux's {@code /proc}. */
final class FleetCase {
    private static final int TABLES = 1000;
    private static final int COLUMNS = 20;
    private static final int RECORDS = 100;
    private static final int SETTLE_SECONDS = 45;
    private static final int IDLE_SECONDS = 60;
    private static final Duration LANDING_LIMIT = Duration.ofMinutes(15);

    private final Bench bench;
    private final WeirProcess weir;
    private final Path process;
    private long threads;
    private long connections;

    private FleetCase(Bench bench, WeirProcess weir) {
        this.bench = bench;
        this.weir = weir;
        this.process = Path.of("/proc/" + weir.handle().pid());
    }

    static void run(Bench bench, double scale) throws Exception {
        int tables = (int) Math.max(1, TABLES * scale);
        try (KafkaBroker broker = KafkaBroker.start(bench.fresh("fleet"))) {
            fill(broker, tables);
            Path home = bench.fresh("weir");
            Files.writeString(
                    home.resolve("weir.yaml"),
                    "kafka: {bootstrap.servers: '" + broker.bootstrapServers() + "'}\nmetrics: {port: 0}\n"
                            + "defaults: {format: json, max_age: 10s}\ntables:\n"
                            + IntStream.range(0, tables)
                                    .mapToObj(i -> "  shop.table_%d: {topic: shop.%d}\n".formatted(i, i))
                                    .collect(Collectors.joining()));
            try (WeirProcess weir = new WeirProcess(bench.process(bench.weir("run")), home.resolve("logs"))) {
                new FleetCase(bench, weir).measure(tables, home.resolve("warehouse/shop.db"));
            }
        }
    }

    private static void fill(KafkaBroker broker, int tables) throws Exception {
        try (Admin admin = broker.admin();
                Producer<byte[], byte[]> producer = new KafkaProducer<>(
                        Map.of(
                                "bootstrap.servers",
                                broker.bootstrapServers(),
                                "max.in.flight.requests.per.connection",
                                1),
                        new ByteArraySerializer(),
                        new ByteArraySerializer())) {
            List<String> topics =
                    IntStream.range(0, tables).mapToObj(i -> "shop." + i).toList();
            admin.createTopics(topics.stream()
                            .map(topic -> new NewTopic(topic, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
            for (String topic : topics) {
                for (int id = 0; id < RECORDS; id++) {
                    var unused = producer.send(new ProducerRecord<>(topic, record(id)));
                }
            }
        }
    }

    private static byte[] record(int id) {
        return IntStream.range(0, COLUMNS)
                .mapToObj(c -> "\"c" + c + "\":" + (c % 2 == 0 ? id * (c + 1) : "\"text " + id + "\""))
                .collect(Collectors.joining(",", "{", "}"))
                .getBytes(UTF_8);
    }

    private void measure(int tables, Path database) throws Exception {
        Instant start = Instant.now();
        while (!weir.stderr().contains("metrics at") || rows(metrics()) < (long) tables * RECORDS) {
            if (!weir.isAlive() || Instant.now().isAfter(start.plus(LANDING_LIMIT))) {
                throw new IOException("not every table has landed: " + weir);
            }
            watch(3);
        }
        Duration landing = Duration.between(start, Instant.now());
        Duration busy = cpu();
        watch(SETTLE_SECONDS);
        Duration before = cpu();
        watch(IDLE_SECONDS);
        Duration idle = cpu().minus(before);
        int page = metrics().getBytes(UTF_8).length;
        long heap = liveHeap();
        String rows =
                bench.duck.row("SELECT count(*) FROM read_parquet(" + DuckDb.literal(database + "/*/*.parquet") + ")");
        if (Long.parseLong(rows) != (long) tables * RECORDS || weir.terminate() != 0) {
            throw new IOException("the tables have " + rows + " rows: " + weir);
        }
        Bench.printFigureHeader();
        Bench.printFigure(
                "`weir run` makes " + tables + " tables of " + COLUMNS + " columns, and lands " + RECORDS
                        + " records in each",
                "%d s, %d CPU s",
                landing.toSeconds(),
                busy.toSeconds());
        Bench.printFigure("Live heap afterwards, of 1 GB", "%d MB", heap >> 20);
        Bench.printFigure("Most threads", "%d", threads);
        Bench.printFigure("Most connections", "%d", connections);
        Bench.printFigure("Idle", "%.1f%% of a core", idle.toMillis() / 10.0 / IDLE_SECONDS);
        Bench.printFigure("`/metrics`", "%.2f MB", page / (double) (1 << 20));
    }

    private void watch(int seconds) throws IOException, InterruptedException {
        for (int i = 0; i < 4 * seconds && weir.isAlive(); i++) {
            try (Stream<Path> tasks = Files.list(process.resolve("task"));
                    Stream<Path> files = Files.list(process.resolve("fd"))) {
                threads = Math.max(threads, tasks.count());
                connections =
                        Math.max(connections, files.filter(FleetCase::isSocket).count());
            }
            Thread.sleep(250);
        }
    }

    private static boolean isSocket(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private Duration cpu() {
        return weir.handle().info().totalCpuDuration().orElseThrow();
    }

    private String metrics() throws IOException {
        try (InputStream in = URI.create(find("metrics at (http://[\\d.:]+)", weir.stderr()) + "/metrics")
                .toURL()
                .openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static double rows(String page) {
        return page.lines()
                .filter(line -> line.startsWith("weir_ingest_rows_total"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    private long liveHeap() throws IOException, InterruptedException {
        bench.execute(List.of("jcmd", Long.toString(weir.handle().pid()), "GC.class_histogram"));
        return Long.parseLong(find("Total\\s+\\d+\\s+(\\d+)", Files.readString(bench.directory.resolve("last.log"))));
    }

    private static String find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
