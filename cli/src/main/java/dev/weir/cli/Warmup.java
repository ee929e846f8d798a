package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.Scratch;
import dev.weir.cli.terminal.Logs;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.landing.Replay;
import dev.weir.table.definition.TableName;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Touches the classes that commands need, on a table of its own, so that the launcher can save them in a class-data
 * archive. It talks to no server.
 */
public final class Warmup {
    /** Those whose classes load only once a server answers, or for one format. */
    private static final Pattern LOADED_WHOLE = Pattern.compile(
            "(dev/weir|org/apache/kafka/(clients/(?!producer)|common/(message|requests|protocol|record|errors|network|utils|compress|metrics))|org/apache/avro/(?!file|reflect|specific)|net/jpountz|org/roaringbitmap/[A-Z]).*\\.class");

    /** Its lambdas are saved only once they have been made. */
    private static final String INITIALIZED = "org/apache/kafka/common/protocol/";

    private Warmup() {}

    public static void main(String[] args) throws IOException {
        Logs.install();
        exercise();
        loadLibraries();
        System.exit(0);
    }

    static void exercise() throws IOException {
        Path directory = Files.createTempDirectory("weir-warmup-");
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            Files.writeString(
                    directory.resolve("a.avsc"),
                    "{\"type\":\"record\",\"name\":\"a\",\"fields\":[{\"name\":\"id\",\"type\":\"long\"}]}");
            Path file = Files.writeString(
                    directory.resolve("weir.yaml"),
                    "kafka: {bootstrap.servers: \"127.0.0.1:" + silent.getLocalPort()
                            + "\"}\ntables:\n  t: {topic: t, format: json, columns: {id: bigint}, partition_by: {dt: day(ts)}}\n  i: {topic: i, format: json, table_format: iceberg, columns: {ts: timestamp}, partition_by: {dt: day(ts)}}"
                            + "\n  a: {topic: a, format: avro, schema: a.avsc}");
            ingest(file);
            Files.writeString(file, "tables: {}");
            PrintWriter quiet = new PrintWriter(Writer.nullWriter(), true);
            for (String command : List.of(
                    "status",
                    "compact|--all",
                    "sql|UPDATE t SET x = x + 1 WHERE id = 1",
                    "sql|INSERT OVERWRITE t SELECT * REPLACE (x * 2 AS x) FROM t",
                    "sql|SELECT * FROM t",
                    "load|loaded|" + Files.writeString(directory.resolve("a.csv"), "id,day\n1,2024-01-01\n"),
                    "status|--help")) {
                Weir.run((command + "|-c|" + file).split("\\|"), quiet, quiet);
            }
        } finally {
            Scratch.deleteTree(directory);
        }
    }

    private static void ingest(Path config) throws IOException {
        try (Session session = new Session(config, Map.of(), new PrintWriter(Writer.nullWriter(), true), false);
                Consumer<ByteBuffer, ByteBuffer> consumer = session.kafka().consumer(Map.of(), "warmup")) {
            var unused = session.kafka().admin().describeTopics(List.of("t"));
            consumer.subscribe(List.of("t"));
            consumer.poll(Duration.ofMillis(50));

            ByteBuffer record = ByteBuffer.wrap(
                    "{\"id\":1,\"x\":1.5,\"text\":\"a\",\"ts\":\"2024-01-01T00:00:00Z\"}".getBytes(UTF_8));
            for (int offset = 0; offset < 4; offset++) {
                TableFeed feed = session.tables().requireFeed(TableName.parse(offset < 2 ? "t" : "i"));
                Replay.commit(
                        session.warehouse().table(feed.table().name()),
                        feed,
                        session.budget(),
                        null,
                        List.of(new ConsumerRecord<>("t", 0, offset, null, record)),
                        List.of(),
                        List.of());
            }
        }
    }

    private static void loadLibraries() throws IOException {
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            try (ZipFile jar = new ZipFile(path)) {
                jar.stream()
                        .map(ZipEntry::getName)
                        .filter(LOADED_WHOLE.asMatchPredicate())
                        .forEach(Warmup::load);
            }
        }
    }

    private static void load(String entry) {
        try {
            Class.forName(
                    entry.substring(0, entry.length() - ".class".length()).replace('/', '.'),
                    entry.startsWith(INITIALIZED),
                    Warmup.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            // It needs an optional library, so Weir never uses it.
        }
    }
}
