package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.cli.Weir;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.sandbox.Servers;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Checkout;
import dev.weir.testkit.DuckDb;
import dev.weir.testkit.Spark;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * One test's topic, table and config, on a broker and a metastore that all tests share. Commands run in this process
 * where that is enough, and as real processes where they are to be killed or need a heap of their own.
 */
final class Pipeline implements AutoCloseable {
    private static final AtomicInteger NEXT = new AtomicInteger();
    private static final ObjectMapper JSON = new ObjectMapper();
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    static final DuckDb DUCK = new DuckDb();

    private static final class Shared {
        static final Path DIRECTORY = Checkout.path(
                "testing/system-tests/target/servers-" + ProcessHandle.current().pid());
        static final Servers SERVERS = call(() -> Servers.start(DIRECTORY, 0, 0));
        static final Producer<byte[], byte[]> PRODUCER =
                new KafkaAccess(Map.of("bootstrap.servers", SERVERS.kafka().bootstrapServers())).producer();
    }

    private static final class SharedSpark {
        static final Spark SPARK =
                call(() -> new Spark(servers().metastore().uri(), Shared.DIRECTORY.resolve("spark")));
    }

    record Result(int code, String out, String err) {
        List<JsonNode> json() {
            return out.lines().map(line -> call(() -> JSON.readTree(line))).toList();
        }
    }

    /** Unique in this run. The topic and the database both have this name. */
    final String name = "p" + NEXT.incrementAndGet();

    final String table = name + ".t";
    final Path directory;
    /** For the processes that it starts. */
    final Map<String, String> environment = new HashMap<>();

    /** For the configs that it writes. */
    boolean hasMetastore = true;

    private final List<WeirProcess> processes = new ArrayList<>();

    Pipeline(Path directory, int partitions) throws Exception {
        this.directory = directory;
        servers().kafka().createTopic(name, partitions);
    }

    static Servers servers() {
        return Shared.SERVERS;
    }

    static Spark spark() {
        return SharedSpark.SPARK;
    }

    /** Writes the config: the table's topic, then these lines of its section. */
    Pipeline table(String... lines) throws IOException {
        String shared = servers().config("1s");
        return config((hasMetastore ? shared : shared.replaceFirst("metastore:\n( .*\n)+", "")) + "tables:\n  " + table
                + ":\n    topic: " + name + "\n" + String.join("\n", lines).indent(4));
    }

    Pipeline config(String yaml) throws IOException {
        Files.writeString(directory.resolve("weir.yaml"), yaml);
        return this;
    }

    String config() throws IOException {
        return Files.readString(directory.resolve("weir.yaml"));
    }

    void send(String... values) {
        send(Stream.of(values));
    }

    /** A null is a tombstone. */
    void send(Stream<String> values) {
        sendRecords(values.map(value -> new ProducerRecord<>(name, value == null ? null : value.getBytes(UTF_8))));
    }

    static void sendRecords(Stream<ProducerRecord<byte[], byte[]>> records) {
        List<Future<RecordMetadata>> sent = records.map(Shared.PRODUCER::send).toList();
        Shared.PRODUCER.flush();
        sent.forEach(each -> call(each::get));
    }

    Result run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Weir.run(withConfig(arguments).toArray(String[]::new), new PrintWriter(out), new PrintWriter(err));
        return new Result(code, out.toString(), err.toString());
    }

    /** Runs a command that must succeed. */
    Result ok(String... arguments) {
        Result result = run(arguments);
        assertThat(result.code()).as("weir %s: %s", List.of(arguments), result).isZero();
        return result;
    }

    JsonNode ingest() {
        return ok("ingest", "--until-caught-up", "--json").json().get(0);
    }

    /** Why catching up stopped the table. */
    String ingestFailure() {
        Result result = run("ingest", "--until-caught-up", "--json");
        assertThat(result.code()).as("%s", result).isOne();
        return result.json().get(0).path("failure").asText();
    }

    JsonNode status() {
        return ok("status", table, "--json").json().get(0);
    }

    WeirProcess start(String... arguments) throws IOException {
        return startWith("-Xmx512m", arguments);
    }

    WeirProcess startWith(String jvmFlags, String... arguments) throws IOException {
        return startWith(jvmFlags, directory.resolve("weir.yaml"), arguments);
    }

    WeirProcess startWith(String jvmFlags, Path config, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + directory));
        command.addAll(List.of(jvmFlags.split(" ")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Weir.class.getName()));
        command.addAll(List.of(arguments));
        command.addAll(List.of("-c", config.toString()));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        WeirProcess process = new WeirProcess(builder, directory.resolve("logs"));
        processes.add(process);
        return process;
    }

    /** A page of a service's HTTP endpoint. */
    static String get(WeirProcess service, String path) throws IOException {
        try (InputStream in = URI.create(endpoint(service) + path).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    static String endpoint(WeirProcess service) {
        return Pattern.compile("metrics at (http://127.0.0.1:\\d+)")
                .matcher(service.stderr())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    Path home() {
        return directory.resolve("warehouse/" + name + ".db/t");
    }

    /** DuckDB's answer, with the table's directory as {@code t}. */
    List<String> rows(String query) {
        return DUCK.rows("WITH t AS (FROM " + DuckDb.table(home()) + ") " + query);
    }

    String row(String query) {
        return String.join("\n", rows(query));
    }

    List<Path> files() throws IOException {
        try (Stream<Path> files = Files.walk(home())) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .sorted()
                    .toList();
        }
    }

    private List<String> withConfig(String... arguments) {
        return Stream.concat(
                        Stream.of(arguments),
                        Stream.of("-c", directory.resolve("weir.yaml").toString()))
                .toList();
    }

    static <T> T call(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        processes.forEach(WeirProcess::close);
    }
}
