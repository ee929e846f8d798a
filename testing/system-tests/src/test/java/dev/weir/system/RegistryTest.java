package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Await;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Schemas that a running worker has to fetch or parse. The registry is a mock of Confluent's API. */
class RegistryTest {
    private static final String V1 =
            "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"id\",\"type\":\"long\"}]}";
    private static final String V2 = V1.replace("]", ",{\"name\":\"n\",\"type\":\"long\"}]");
    private static final String INCOMPATIBLE = V1.replace("\"long\"", "{\"type\":\"array\",\"items\":\"long\"}");

    @TempDir
    Path directory;

    @Test
    void anOutagePausesVersionsShareAFileAndAConflictStopsTheTable() throws Exception {
        try (MockRegistry registry =
                        new MockRegistry(id -> List.of(V1, V2, INCOMPATIBLE).get(id - 1));
                Pipeline pipeline = new Pipeline(directory, 1)) {
            pipeline.table("format: avro").config(pipeline.config() + "registry: {url: \"" + registry.url() + "\"}\n");
            // After the schema id, Avro writes a small long as twice its value.
            send(pipeline, 0, 0, 0, 0, 1, 2);
            send(pipeline, 0, 0, 0, 0, 2, 4, 14);
            send(pipeline, 0, 0, 0, 0, 1, 6);
            registry.down = true;
            WeirProcess worker = pipeline.start("ingest", "--until-caught-up");
            Await.until("it waits for the registry", () -> worker.stderr().contains("HTTP 503"));
            registry.down = false;
            assertThat(worker.output()).contains("landed 3 rows in 1 file").doesNotContain("dead letter");
            assertThat(pipeline.rows("SELECT id, n FROM t")).containsExactly("1|NULL", "2|7", "3|NULL");

            send(pipeline, 0, 0, 0, 0, 1, 8);
            send(pipeline, 0, 0, 0, 0, 3, 0);
            assertThat(pipeline.ingestFailure()).contains("id", "array");
            assertThat(pipeline.row("SELECT count(*) FROM t")).isEqualTo("4");
            assertThat(pipeline.status().path("dead_letters").asInt()).isZero();
        }
    }

    @Test
    void rowsFromBeforeAFieldWithADefaultStayNullThroughCompaction() throws Exception {
        String withDefault = V1.replace("]", ",{\"name\":\"region\",\"type\":\"string\",\"default\":\"eu\"}]");
        try (MockRegistry registry = new MockRegistry(id -> id == 1 ? V1 : withDefault);
                Pipeline pipeline = new Pipeline(directory, 1)) {
            pipeline.table("format: avro").config(pipeline.config() + "registry: {url: \"" + registry.url() + "\"}\n");
            send(pipeline, 0, 0, 0, 0, 1, 2);
            pipeline.ingest();
            send(pipeline, 0, 0, 0, 0, 2, 4, 4, 'u', 's');
            send(pipeline, 0, 0, 0, 0, 1, 6);
            pipeline.ingest();
            String query = "SELECT id, region FROM " + pipeline.table + " ORDER BY id";

            pipeline.ok("sync", "--once");
            assertThat(Pipeline.spark().rows(query)).containsExactly("1|NULL", "2|us", "3|NULL");
            assertThat(pipeline.ok("compact", "--all").out()).contains("2 -> 1");
            assertThat(Pipeline.spark().rows(query)).containsExactly("1|NULL", "2|us", "3|NULL");
        }
    }

    @Test
    void aColumnFollowsItsSchemaToAWiderType() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 1)) {
            Path schema = Files.writeString(directory.resolve("r.avsc"), V1.replace("long", "int"));
            pipeline.table("format: avro", "schema: r.avsc", "framing: bare");
            send(pipeline, 2);
            pipeline.ingest();

            Files.writeString(schema, V1);
            send(pipeline, 4);
            pipeline.ingest();
            assertThat(pipeline.ok("sql", "DESCRIBE " + pipeline.table, "--csv").out())
                    .contains("id,bigint");

            send(pipeline, 0x80, 0x80, 0x80, 0x80, 0x20);
            pipeline.ingest();
            assertThat(pipeline.ok("sql", "SELECT id FROM " + pipeline.table + " ORDER BY id", "--csv")
                            .out()
                            .lines())
                    .containsExactly("id", "1", "2", "4294967296");
        }
    }

    @Test
    void landsProtobufFromAListOfTopics() throws Exception {
        try (Pipeline first = new Pipeline(directory, 1);
                Pipeline second = new Pipeline(directory, 1)) {
            Files.writeString(
                    directory.resolve("r.proto"),
                    "syntax = \"proto3\"; message R { int64 id = 1; repeated string tags = 2; }");
            first.table("format: protobuf", "schema: r.proto", "framing: bare");
            first.config(Files.readString(directory.resolve("weir.yaml"))
                    .replace("topic: " + first.name, "topic: [" + first.name + ", " + second.name + "]"));
            send(first, 8, 1, 18, 1, 'a');
            send(second, 8, 2);
            first.ingest();
            assertThat(first.rows("SELECT id, tags FROM t ORDER BY id")).containsExactly("1|[a]", "2|[]");
        }
    }

    private static void send(Pipeline pipeline, int... bytes) {
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        IntStream.of(bytes).forEach(record::write);
        Pipeline.sendRecords(Stream.of(new ProducerRecord<>(pipeline.name, record.toByteArray())));
    }
}
