package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Await;
import dev.weir.testkit.DuckDb;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestTest {
    @TempDir
    Path directory;

    private Pipeline pipeline;

    @BeforeEach
    void start() throws Exception {
        pipeline = new Pipeline(directory, 2);
    }

    @AfterEach
    void stop() {
        pipeline.close();
    }

    @Test
    void sparkAndDuckDbReadEveryTypeThroughTheMetastore() throws IOException {
        pipeline.table("format: json", "partition_by: {dt: day(ts), country: country}", "columns:", """
    b: boolean
    ti: tinyint
    si: smallint
    i: int
    l: bigint
    f: float
    d: double
    amount: decimal(12,2)
    big: decimal(38,4)
    s: string
    v: varchar(5)
    bin: binary
    day: date
    ts: timestamp
    country: string
    tags: array<string>
    m: map<string,array<int>>
    o: struct<a:int,items:array<struct<n:bigint>>>
    """.indent(2))
                .send("""
    {"b":true,"ti":-128,"si":300,"i":7,"l":9007199254740993,"f":1.5,"d":2.25,"amount":-1.50,"big":"1234567890123456789012345678.9","s":"é😀","v":"abc","bin":"aGk=","day":"2024-02-29",\
    "ts":"2024-01-01T00:00:00.123456Z","country":"a/b","tags":["x",null],"m":{"k":[1,2]},"o":{"a":1,"items":[{"n":5},null]}}""", "{\"i\":8,\"tags\":[]}");
        pipeline.ingest();
        pipeline.ok("sync", "--once");
        String flat = "SELECT b, ti, si, i, l, f, d, amount, big, s, v, hex(bin), day, ts, country, dt FROM ";
        String expected =
                "true|-128|300|7|9007199254740993|1.5|2.25|-1.50|1234567890123456789012345678.9000|é😀|abc|6869|2024-02-29|2024-01-01 00:00:00.123456|a/b|2024-01-01";
        assertThat(pipeline.row(flat + "t WHERE i = 7")).isEqualTo(expected);
        assertThat(Pipeline.spark().row(flat + pipeline.table + " WHERE i = 7")).isEqualTo(expected);
        assertThat(pipeline.rows("SELECT to_json(tags), to_json(m), to_json(o), dt FROM t ORDER BY i"))
                .containsExactly(
                        "[\"x\",null]|{\"k\":[1,2]}|{\"a\":1,\"items\":[{\"n\":5},null]}|2024-01-01",
                        "[]|NULL|NULL|NULL");
        assertThat(Pipeline.spark()
                        .rows("SELECT to_json(tags), to_json(m), to_json(o), dt FROM " + pipeline.table
                                + " ORDER BY i"))
                .containsExactly(
                        "[\"x\",null]|{\"k\":[1,2]}|{\"a\":1,\"items\":[{\"n\":5},null]}|2024-01-01",
                        "[]|NULL|NULL|NULL");
        pipeline.ok("verify");
    }

    @Test
    void landsAvroWithASchemaFileAndStopsAtAnIncompatibleOne() throws IOException {
        String schema =
                "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"id\",\"type\":\"long\"},{\"name\":\"ts\",\"type\":{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}}]}";
        Files.writeString(directory.resolve("r.avsc"), schema);
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        record.write(new byte[] {0, 0, 0, 0, 1});
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(record, null);
        encoder.writeLong(42);
        encoder.writeLong(1_700_000_000_123L);
        Pipeline.sendRecords(Stream.of(new ProducerRecord<>(pipeline.name, record.toByteArray())));
        pipeline.table(
                        "format: avro",
                        "schema: r.avsc",
                        "framing: confluent",
                        "partition_by: {y: year(ts), m: \"format(ts, 'MM')\", h: hour(ts), b: \"bucket(1, id)\"}",
                        "time_zone: Asia/Tokyo")
                .ingest();
        assertThat(pipeline.row("SELECT id, ts, y, m, h, b FROM t"))
                .isEqualTo("42|2023-11-14 22:13:20.123|2023|11|2023-11-15-07|0");

        Files.writeString(
                directory.resolve("r.avsc"),
                schema.replace("\"id\",\"type\":\"long\"", "\"id\",\"type\":{\"type\":\"array\",\"items\":\"long\"}"));
        assertThat(pipeline.ingestFailure()).contains("id");
    }

    @Test
    void fullFilesLeaveQuietPartitionsAlone() throws IOException {
        Random random = new Random(1);
        pipeline.table("format: json", "partition_by: [busy]", "file_size: 256KB")
                .send(IntStream.range(0, 90_000)
                        .mapToObj(id -> "{\"busy\":" + (id % 100 != 0) + ",\"text\":\"" + random.nextLong() + "\"}"));
        pipeline.ingest();
        assertThat(pipeline.files())
                .filteredOn(file -> file.toString().contains("busy=false"))
                .hasSize(1);
        List<Long> sizes = pipeline.files().stream()
                .filter(file -> file.toString().contains("busy=true"))
                .map(file -> file.toFile().length())
                .sorted()
                .skip(1)
                .toList();
        assertThat(sizes).hasSizeGreaterThan(3).allMatch(size -> size >= 0.9 * 256 * 1024 && size <= 256 * 1024);
    }

    @Test
    void infersColumnsAndAppendsNewOnes() throws IOException {
        pipeline.table("format: json", "partition_by: {dt: day(at)}", "exclude: [secret]", "rename: {n: amount}")
                .send(
                        "{\"userId\":1,\"n\":10,\"at\":1700000000000,\"secret\":1}",
                        "{\"userId\":2,\"n\":10.5,\"at\":1700000000000,\"o\":{\"a\":1}}");
        pipeline.ingest();
        pipeline.send("{\"userId\":3,\"o\":{\"b\":\"x\"},\"dt\":\"mine\",\"at\":\"2023-11-14 01:00:00\"}");
        pipeline.ingest();
        assertThat(pipeline.rows("SELECT * EXCLUDE (\"at\") FROM t ORDER BY userid"))
                .containsExactly(
                        "1|10.0|NULL|NULL|2023-11-14",
                        "2|10.5|{'a': 1, 'b': NULL}|NULL|2023-11-14",
                        "3|NULL|{'a': NULL, 'b': x}|mine|2023-11-14");
    }

    @Test
    void twoWorkersMeetDifferentNewFieldsAtOnce() throws Exception {
        pipeline.table("format: json", "max_age: 500ms");
        List<WeirProcess> workers = List.of(pipeline.start("ingest"), pipeline.start("ingest"));
        for (WeirProcess worker : workers) {
            Await.until(
                    "each has a partition",
                    () -> Pipeline.get(worker, "/metrics").matches("(?s).*assigned_partitions 1.0.*"));
        }
        Pipeline.sendRecords(IntStream.range(0, 20)
                .mapToObj(i -> new ProducerRecord<>(
                        pipeline.name, i % 2, null, ("{\"f" + i + "\":" + i + "}").getBytes(UTF_8))));
        Await.until("all land", () -> pipeline.status().path("lag").asLong() == 0);
        pipeline.ingest();
        assertThat(pipeline.row("SELECT count(*), sum(coalesce(*COLUMNS(*))) FROM t"))
                .isEqualTo("20|190");
    }

    @Test
    void deadLettersAreKeptOnceAndReplayedOnce() throws IOException {
        pipeline.table("format: json", "columns: {n: bigint, ts: timestamp}")
                .send("{\"n\":1}", "{\"n\":\"many\"}", null, "{\"n\":3,\"ts\":5}", "not json");
        JsonNode report = pipeline.ingest();
        assertThat(List.of("rows", "dead_letters", "tombstones"))
                .map(key -> report.path(key).asInt())
                .containsExactly(1, 3, 1);
        pipeline.ingest();
        assertThat(pipeline.ok("dead-letters", pipeline.table).out()).contains("field n", "many", "not json");

        pipeline.table("format: json", "columns: {n: bigint, ts: timestamp}", "include: [n]");
        for (int i = 0; i < 2; i++) {
            pipeline.ok("dead-letters", pipeline.table, "--replay");
        }
        assertThat(pipeline.rows("SELECT n FROM t")).containsExactlyInAnyOrder("1", "3");
        assertThat(pipeline.ok("dead-letters", pipeline.table, "--json").json())
                .map(letter -> new String(letter.path("value").binaryValue(), UTF_8))
                .containsExactlyInAnyOrder("{\"n\":\"many\"}", "not json");
    }

    @Test
    void aWrongConfigStopsItsTableOnly() throws IOException {
        pipeline.table("format: json")
                .config(Files.readString(directory.resolve("weir.yaml")) + "  " + pipeline.name + ".wrong: {topic: "
                        + pipeline.name + ", format: json, columns: {n: date}}\n");
        pipeline.send(IntStream.range(0, 3000).mapToObj(i -> "{\"n\":\"word\"}"));
        Pipeline.Result result = pipeline.run("ingest", "--until-caught-up", "--json");
        assertThat(result.code()).isOne();
        assertThat(result.json().get(0).path("rows").asInt()).isEqualTo(3000);
        assertThat(result.json().get(1).path("failure").asText()).contains("config is probably wrong", "word");
        assertThat(result.json().get(1).path("dead_letters").asInt()).isZero();
        assertThat(pipeline.run("check").out())
                .contains("ok      " + pipeline.table, "FAILED  " + pipeline.name + ".wrong");
    }

    @Test
    void partitionValuesStayValues() throws IOException {
        List<String> values = List.of("a", "a/", "a/b", "k=v", "5%", "a b", "../x");
        pipeline.table("format: json", "partition_by: [REGION]")
                .send(Stream.concat(values.stream(), Stream.of("x".repeat(300)))
                        .map(value -> "{\"id\":1,\"region\":\"" + value + "\"}"));
        assertThat(pipeline.ingest().path("dead_letters").asInt()).isOne();
        assertThat(pipeline.home().toFile().list())
                .containsExactlyInAnyOrder(
                        "region=a",
                        "region=a%2F",
                        "region=a%2Fb",
                        "region=k%3Dv",
                        "region=5%25",
                        "region=a b",
                        "region=..%2Fx");
        assertThat(pipeline.rows("SELECT region FROM t")).containsExactlyInAnyOrderElementsOf(values);
    }

    @Test
    void refusesTooManyPartitionsBeforeWritingAny() throws IOException {
        pipeline.table("format: json", "partition_by: [id]")
                .send(IntStream.range(0, 51_000).mapToObj(id -> "{\"id\":" + id + ",\"n\":1}"));
        assertThat(pipeline.ingestFailure()).contains("more than 50000 partitions");
        assertThat(pipeline.status().path("files").asInt()).isZero();
    }

    @Test
    void followsAPatternAndKeepsKafkasColumns() throws Exception {
        Pipeline.servers().kafka().createTopic(pipeline.name + "-eu", 1);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                pipeline.name + "-eu",
                0,
                1_700_000_000_123L,
                "k".getBytes(UTF_8),
                "{\"kafka_offset\":9}".getBytes(UTF_8));
        record.headers().add("h", "v".getBytes(UTF_8));
        Pipeline.sendRecords(Stream.of(record));
        pipeline.table("format: json", "kafka_columns: true", "partition_by: {dt: month(kafka_timestamp)}");
        pipeline.config(Files.readString(directory.resolve("weir.yaml"))
                        .replace("topic: " + pipeline.name, "topic_pattern: " + pipeline.name + "-.*"))
                .ingest();
        assertThat(pipeline.row("SELECT * FROM t"))
                .isEqualTo("9|" + pipeline.name + "-eu|0|0|2023-11-14 22:13:20.123|k|[{'key': h, 'value': v}]|2023-11");
    }

    @Test
    void initPrintsAConfigThatWorks() throws IOException {
        pipeline.table("format: json");
        Path lines = Files.writeString(
                directory.resolve("events.jsonl"),
                "\uFEFF{\"id\":1,\"at\":\"2024-01-01T10:00:00Z\"}\r\n\r\n{\"id\":2,\"at\":\"2024-01-02T10:00:00Z\"}");
        assertThat(pipeline.ok("produce", "--topic", pipeline.name + ".new-v2", lines.toString())
                        .out())
                .startsWith("sent 2 records");
        pipeline.config(pipeline.ok(
                        "init",
                        "--bootstrap-server",
                        Pipeline.servers().kafka().bootstrapServers(),
                        "--topic",
                        pipeline.name + ".new-v2")
                .out());
        pipeline.ok("check");
        pipeline.ingest();
        assertThat(Pipeline.DUCK.rows(
                        "FROM " + DuckDb.table(directory.resolve("warehouse/default.db/" + pipeline.name + "_new_v2"))
                                + " ORDER BY id"))
                .containsExactly("1|2024-01-01 10:00:00|2024-01-01", "2|2024-01-02 10:00:00|2024-01-02");
    }
}
