package dev.weir.sandbox.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.weir.sandbox.Servers;
import dev.weir.sandbox.WeirProcess;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        header = "Run the whole product on sample events, and check the result.",
        footerHeading = "%nExample:%n",
        footer = "  weir demo",
        sortOptions = false)
final class DemoCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String TABLE = """
  tables:
    shop.orders:
      topic: orders
      format: json
      columns: {id: bigint, amount: "decimal(12,2)", country: string, ts: timestamp}
      partition_by: {dt: day(ts)}
      max_age: 1s
  """;

    @Option(
            names = "--dir",
            paramLabel = "D",
            description = "Where to make the demo's own directory. Default: the temporary directory.")
    private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @SuppressWarnings("UnusedVariable") // every command takes it
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "Not read: the demo writes its own.")
    private @Nullable Path config;

    @Option(names = "--json", description = "Print the result as JSON, and the steps to standard error.")
    private boolean json;

    private Path directory = parent;

    @Override
    public Integer call() throws Exception {
        directory = Files.createTempDirectory(Files.createDirectories(parent), "weir-demo-")
                .toAbsolutePath();
        say("1. Starting a Kafka broker and a Hive Metastore on 127.0.0.1");
        try (Servers servers = Servers.start(directory, 0, 0);
                SampleOrders orders = new SampleOrders(servers.kafka())) {
            Files.writeString(directory.resolve("weir.yaml"), servers.config("1s") + TABLE);
            say("2. Sending orders while a worker lands them: weir ingest");
            ingestAndKill(orders);
            say("3. Another worker takes over: weir ingest --until-caught-up; weir sync --once");
            weir("ingest", "--until-caught-up");
            weir("sync", "--once");
            check(servers, orders.count, orders.cents);
            say("4. Merging the small files: weir compact --all");
            weir("compact", "--all");
            weir("sync", "--once");
            check(servers, orders.count, orders.cents);
            String update = "UPDATE shop.orders SET amount = amount + 1 WHERE country = 'DE'";
            say("5. Changing rows in place: weir sql \"" + update + "\"");
            weir("sql", update);
            check(servers, orders.count, orders.cents + orders.countInGermany * 100);
            say(
                    "6. A forgotten WHERE, and its undo: weir sql \"UPDATE shop.orders SET amount = 0\"; weir undo shop.orders");
            weir("sql", "UPDATE shop.orders SET amount = 0");
            check(servers, orders.count, 0);
            try (WeirProcess undo = start("undo", "shop.orders")) {
                say("   " + undo.output().strip());
            }
            check(servers, orders.count, orders.cents + orders.countInGermany * 100);
            say("7. After the grace period, the files go home: weir sync --once");
            for (int pass = 0; pass < 3; pass++) {
                Thread.sleep(1100);
                weir("sync", "--once");
            }
            weir("verify");
            MetastoreReader.Totals totals = check(servers, orders.count, orders.cents + orders.countInGermany * 100);
            copyToIceberg(orders.count);

            say("\nThe counts match: nothing was lost or doubled. The files are in " + table());
            if (json) {
                System.out.println(JsonNodeFactory.instance
                        .objectNode()
                        .put("produced", orders.count)
                        .put("rows", totals.rows())
                        .put("files", totals.files())
                        .put("location", table().toString()));
            }
        }
        return 0;
    }

    private void copyToIceberg(long count) throws IOException, InterruptedException {
        String create =
                "CREATE TABLE shop.orders_iceberg PARTITIONED BY (dt) STORED AS ICEBERG AS SELECT * FROM shop.orders";
        say("8. The same rows as an Iceberg table in the metastore: weir sql \"" + create + "\"");
        try (WeirProcess sql =
                start("sql", "--csv", create + "; SELECT count(DISTINCT id) AS ids FROM shop.orders_iceberg")) {
            if (sql.output().lines().noneMatch(Long.toString(count)::equals)) {
                throw new IOException("the Iceberg table differs from what was sent; see " + directory);
            }
        }
        say("   read     %,d distinct ids, through %s_iceberg/metadata".formatted(count, table()));
    }

    private void ingestAndKill(SampleOrders orders) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        try (WeirProcess worker = start("ingest")) {
            while (landedFiles() < 9) {
                if (!worker.isAlive() || Instant.now().isAfter(deadline)) {
                    throw new IOException("the worker landed nothing: " + worker);
                }
                orders.send(2000);
                Thread.sleep(100);
            }
            orders.send(20_000);
            worker.kill();
        }
        say("   killed it with kill -9 in mid-flight, after %,d orders were sent".formatted(orders.count));
        orders.send(50_000);
    }

    private long landedFiles() throws IOException {
        try (Stream<Path> files = Files.exists(table()) ? Files.walk(table()) : Stream.empty()) {
            return files.filter(Files::isRegularFile).count();
        }
    }

    private MetastoreReader.Totals check(Servers servers, long count, long cents) throws Exception {
        MetastoreReader.Totals totals = MetastoreReader.read(servers.metastore().port(), "shop", "orders");
        BigDecimal amount = BigDecimal.valueOf(cents, 2);
        say("   expected %,d orders worth %,.2f".formatted(count, amount));
        say(
                "   read     %,d rows,  worth %,.2f: %,d distinct ids, in %d files of %d partitions that the metastore names"
                        .formatted(totals.rows(), totals.amount(), totals.ids(), totals.files(), totals.partitions()));
        if (totals.rows() != count || totals.ids() != count || totals.amount().compareTo(amount) != 0) {
            throw new IOException("the table differs from what was sent; see " + directory);
        }
        return totals;
    }

    private Path table() {
        return directory.resolve("warehouse/shop.db/orders");
    }

    private void weir(String... arguments) throws IOException, InterruptedException {
        try (WeirProcess process = start(arguments)) {
            process.output();
        }
    }

    private WeirProcess start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(requireNonNull(System.getProperty("weir.launcher"))));
        command.addAll(List.of(arguments));
        command.addAll(List.of("-c", "weir.yaml"));
        return new WeirProcess(new ProcessBuilder(command).directory(directory.toFile()), directory.resolve("logs"));
    }

    private void say(String line) {
        (json ? System.err : System.out).println(line);
    }
}
