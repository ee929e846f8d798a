package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sandbox.Loopback;
import dev.weir.testkit.DuckDb;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One entry makes a table of each topic. */
class TemplateTest {
    private static final String KEY_WITH_SCHEMA = """
            {"schema":{"type":"struct","fields":[{"type":"int32","field":"Order"},{"type":"int32","field":"line"}]},
            "payload":{"Order":1,"line":%d}}""";

    @TempDir
    Path directory;

    private final Set<String> topics = new HashSet<>();
    private Pipeline weir;

    @BeforeEach
    void configure() throws Exception {
        weir = new Pipeline(directory, 1);
        configure("envelope: debezium", "");
    }

    @AfterEach
    void close() {
        weir.close();
    }

    private void configure(String keys, String rest) throws IOException {
        weir.config(Pipeline.servers().config("1s").replaceFirst("metastore:\n( .*\n)+", "")
                + """
                defaults: {format: json}
                tables:
                  shop.{name}: {topic_pattern: '%s\\.(?<name>.+)', %s}
                """.formatted(weir.name, keys)
                + rest);
    }

    private void send(String table, String key, String value) throws Exception {
        send(table, key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }

    private void send(String table, byte[] key, byte[] value) throws Exception {
        String topic = weir.name + "." + table;
        if (topics.add(topic)) {
            Pipeline.servers().kafka().createTopic(topic, 1);
        }
        Pipeline.sendRecords(Stream.of(new ProducerRecord<>(topic, key, value)));
    }

    private static String event(String op, String row) {
        return "{\"op\":\"" + op + "\",\"source\":{},\"" + (op.equals("d") ? "before" : "after") + "\":" + row + "}";
    }

    private void insert(String table, int id) throws Exception {
        send(table, "{\"id\":" + id + "}", event("c", "{\"id\":" + id + "}"));
    }

    private List<String> rows(String table) {
        return Pipeline.DUCK.rows(
                "FROM " + DuckDb.table(directory.resolve("warehouse/shop.db/" + table)) + " ORDER BY ALL");
    }

    private List<String> tables() {
        return weir.ok("sql", "SHOW TABLES IN shop", "--csv")
                .out()
                .lines()
                .skip(1)
                .map(line -> line.replace("shop,", ""))
                .filter(name -> !name.endsWith("__changes"))
                .toList();
    }

    private void land() {
        weir.ok("ingest", "--until-caught-up");
        weir.ok("compact");
    }

    @Test
    void keysComeFromKafkaAndDebeziumsOwnTopicsAreLeftOut() throws Exception {
        send("orders", null, event("t", "null"));
        send("orders", "{\"id\":1}", event("c", "{\"id\":1,\"v\":\"old\"}"));
        send("orders", "{\"id\":1}", event("u", "{\"id\":1,\"v\":\"new\"}"));
        for (int line : List.of(1, 2, 2)) {
            send("Lines", KEY_WITH_SCHEMA.formatted(line), event("c", "{\"Order\":1,\"line\":" + line + "}"));
        }
        send("log", null, event("r", "{\"text\":\"a\"}"));
        send("log", "{\"schema\":null,\"payload\":null}", event("c", "{\"text\":\"a\"}"));
        send(
                "transaction",
                "{\"id\":\"7\"}",
                "{\"status\":\"BEGIN\",\"id\":\"7\",\"event_count\":null,\"data_collections\":null}");
        send("schema-history", null, "{\"source\":{},\"position\":{},\"ddl\":\"CREATE TABLE t\"}");
        send("heartbeat", "{\"serverName\":\"pg\"}", "{\"ts_ms\":1}");
        assertThat(weir.ok("check").out()).contains("3 tables found");
        assertThat(directory.resolve("warehouse/_weir/topics")).doesNotExist();
        land();
        assertThat(tables()).containsExactly("lines", "log", "orders");
        assertThat(rows("orders")).containsExactly("1|new");
        assertThat(rows("lines")).containsExactly("1|1", "1|2");
        assertThat(rows("log")).containsExactly("a", "a");

        send("log", null, event("u", "{\"text\":\"b\"}"));
        send("log", null, event("d", "{\"text\":\"c\"}"));
        send("log", (String) null, null);
        land();
        assertThat(weir.ok("sql", "SELECT text, weir_op FROM shop.log ORDER BY text", "--csv")
                        .out()
                        .lines()
                        .skip(1))
                .containsExactly("a,", "a,", "b,update", "c,delete");
    }

    @Test
    void anAvroKeyGivesTheKey() throws Exception {
        Schema key = SchemaBuilder.record("Key").fields().requiredInt("id").endRecord();
        Schema row = SchemaBuilder.record("Value")
                .fields()
                .requiredInt("id")
                .requiredInt("v")
                .endRecord();
        Schema envelope = SchemaBuilder.record("Envelope")
                .fields()
                .name("after")
                .type(row)
                .noDefault()
                .requiredString("op")
                .endRecord();
        try (MockRegistry registry = new MockRegistry(id -> (id == 1 ? key : envelope).toString())) {
            configure("envelope: debezium, format: avro", "registry: {url: '" + registry.url() + "'}");
            for (int v : List.of(1, 2)) {
                GenericRecord after =
                        new GenericRecordBuilder(row).set("id", 7).set("v", v).build();
                byte[] value = framed(
                        2,
                        new GenericRecordBuilder(envelope)
                                .set("after", after)
                                .set("op", "c")
                                .build());
                send(
                        "orders",
                        framed(1, new GenericRecordBuilder(key).set("id", 7).build()),
                        value);
                send("log", null, value);
            }
            send("history", null, "{\"source\":{},\"position\":{},\"ddl\":\"CREATE TABLE t\"}");
            land();
        }
        assertThat(rows("orders")).containsExactly("7|2");
        assertThat(rows("log")).containsExactly("7|1", "7|2");
    }

    private static byte[] framed(int id, GenericRecord record) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(new byte[] {0, 0, 0, 0, (byte) id});
        new GenericDatumWriter<>(record.getSchema())
                .write(record, EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    @Test
    void aBadNameStopsThatTableAlone() throws Exception {
        insert("orders", 1);
        land();
        for (String table : List.of("Orders", "items", "ITEMS", "order-lines", "users__changes", "users")) {
            insert(table, 2);
        }
        insert("orders", 3);
        send("plain", null, "{\"id\":1}");
        send("textual", "Struct{id=1}", event("c", "{\"id\":1}"));
        assertThat(weir.run("ingest", "--until-caught-up").code()).isOne();
        weir.ok("compact");
        assertThat(tables()).containsExactly("orders", "users");
        assertThat(rows("orders")).containsExactly("1", "3");
        for (String command : List.of("check", "status")) {
            assertThat(weir.run(command).out())
                    .containsPattern("Orders: .*the table of topic " + weir.name + ".orders")
                    .containsPattern("items: .*ITEMS would have the same table")
                    .containsPattern("order-lines: .*letters, digits and underscores")
                    .containsPattern("users__changes: .*the change table of shop.users")
                    .containsPattern("plain: .*not a Debezium event")
                    .containsPattern("textual: .*key.converter");
        }

        StringBuilder entries = new StringBuilder("  shop.plain: {envelope: }\n  shop.textual: {key: id}\n");
        for (String table : List.of("Orders", "ITEMS", "order-lines", "users__changes")) {
            entries.append("  shop.own_%s: {topic: %s.%s, envelope: debezium}\n"
                    .formatted(table.substring(0, 5).toLowerCase(Locale.ROOT) + table.length(), weir.name, table));
        }
        configure("envelope: debezium", entries.toString());
        land();
        assertThat(tables()).hasSize(9);
        assertThat(rows("own_order6")).containsExactly("2");
        assertThat(rows("items")).containsExactly("2");
    }

    @Test
    void commandsKnowTheTablesWithKafkaDown() throws Exception {
        configure("envelope: debezium, partition_by: [id]", "");
        insert("orders", 1);
        send("orders", "{\"id\":1,\"line\":2}", event("c", "{\"id\":1,\"line\":2}"));
        weir.ok("ingest", "--until-caught-up");
        assertThat(weir.ok("resume", "shop.orders").out()).contains("nothing to do");
        weir.config(weir.config()
                .replace(Pipeline.servers().kafka().bootstrapServers(), "127.0.0.1:" + Loopback.freePort()));
        weir.ok("compact", "shop.orders");
        assertThat(directory.resolve("warehouse/shop.db/orders/id=1")).isDirectory();
        assertThat(weir.ok("verify", "shop.orders").out()).contains("shop.orders: ok", "shop.orders__changes: ok");
        assertThat(weir.ok("history", "shop.orders").out()).contains("merge");
        assertThat(weir.ok("dead-letters", "shop.orders").out()).contains("the source's key is now [id, line]");
        assertThat(weir.ok("dead-letters", "shop.orders", "--replay").out()).contains("1 failed again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", ".public", ".public.*"})
    void initWritesATemplateFromAPrefix(String suffix) throws Exception {
        insert("public.orders", 1);
        insert("public.orders", 1);
        send("transaction", null, "{\"status\":\"END\",\"id\":\"7\",\"event_count\":1,\"data_collections\":[]}");
        weir.config(weir.ok(
                        "init",
                        "--bootstrap-server",
                        Pipeline.servers().kafka().bootstrapServers(),
                        "--topic-prefix",
                        weir.name + suffix)
                .out());
        land();
        assertThat(weir.ok("sql", "SELECT id FROM " + weir.name + "_public.orders", "--csv")
                        .out()
                        .lines())
                .containsExactly("id", "1");
    }

    @Test
    void statusOfManyTablesHasTheWorstFirst() throws Exception {
        for (int i = 0; i < 25; i++) {
            insert("t" + i, 1);
        }
        insert("t7", 2);
        List<String> lines = weir.ok("status").out().lines().toList();
        assertThat(lines).hasSize(23).first().asString().startsWith("25 tables, 0 with a problem");
        assertThat(lines.get(2)).matches("shop.t7 +2 .*");
        assertThat(weir.ok("status", "--all").out()).hasLineCount(27);
    }

    @Test
    void aTemplateShapesKeyedAndKeylessTablesAlike() throws Exception {
        configure("envelope: debezium, where: id > 1, computed: {size: length(secret)}, exclude: secret", "");
        for (int id : List.of(1, 2, 2)) {
            String row = event("c", "{\"id\":" + id + ",\"secret\":\"abc\"}");
            send("keyed", "{\"id\":" + id + "}", row);
            send("log", null, row);
        }
        land();
        assertThat(rows("keyed")).containsExactly("2|3");
        assertThat(rows("log")).containsExactly("2|3", "2|3");
    }

    @Test
    void anEntryOfOneTableTakesItsKeyFromKafkaToo() throws Exception {
        weir.table("format: json", "envelope: debezium", "rename: {id: number}");
        for (String op : List.of("c", "u")) {
            Pipeline.sendRecords(Stream.of(new ProducerRecord<>(
                    weir.name,
                    "{\"id\":1}".getBytes(UTF_8),
                    event(op, "{\"id\":1,\"v\":\"" + op + "\"}").getBytes(UTF_8))));
        }
        land();
        assertThat(weir.rows("SELECT number, v FROM t")).containsExactly("1|u");
    }

    @Test
    void aTopicThatComesLaterIsReadWhole() throws Exception {
        configure("start_from: latest", "");
        send("old", null, "{\"id\":1}");
        weir.ok("ingest", "--until-caught-up");
        send("old", null, "{\"id\":2}");
        send("late", null, "{\"id\":3}");
        land();
        assertThat(rows("old")).containsExactly("2");
        assertThat(rows("late")).containsExactly("3");
    }

    @Test
    void aTemplateThatIsAddedLaterStartsWhereItSays() throws Exception {
        send("log", null, "{\"id\":1}");
        configure("max_age: 1m", "");
        land();
        configure(
                "max_age: 1m",
                "  shop.new_{name}: {topic_pattern: '" + weir.name + "\\.(?<name>.+)', start_from: latest}");
        land();
        send("log", null, "{\"id\":2}");
        land();
        assertThat(rows("new_log")).containsExactly("2");
    }

    @Test
    void aTableThatWaitsForItsKeyLosesNoFirstRecordToLatest() throws Exception {
        weir.table("format: json", "envelope: debezium", "start_from: latest");
        weir.run("ingest", "--until-caught-up");
        Pipeline.sendRecords(Stream.of(new ProducerRecord<>(
                weir.name,
                "{\"id\":1}".getBytes(UTF_8),
                event("c", "{\"id\":1}").getBytes(UTF_8))));
        land();
        assertThat(weir.rows("SELECT id FROM t")).containsExactly("1");
    }

    @Test
    void anEnvelopeThatIsAddedLaterFindsTheKey() throws Exception {
        insert("orders", 1);
        insert("orders", 1);
        configure("max_age: 1m", "");
        land();
        weir.ok("sql", "DROP TABLE shop.orders");
        weir.ok("resume", "shop.orders", "--from-start");
        configure("envelope: debezium", "");
        land();
        assertThat(rows("orders")).containsExactly("1");
    }
}
