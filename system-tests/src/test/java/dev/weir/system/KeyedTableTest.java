package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyedTableTest {
    @TempDir
    Path directory;

    private Pipeline weir;

    @BeforeEach
    void createTopic() throws Exception {
        weir = new Pipeline(directory, 3);
    }

    @AfterEach
    void close() {
        weir.close();
    }

    /** With no metastore, the table's directory is current as soon as a merge has ended. */
    private void table(String... lines) throws IOException {
        weir.config("kafka:\n  bootstrap.servers: " + Pipeline.servers().kafka().bootstrapServers()
                + "\nwarehouse: warehouse\ntables:\n  " + weir.table + ":\n    topic: " + weir.name + "\n"
                + String.join("\n", lines).indent(4));
    }

    /** Keys and values in turn. Single quotes stand for double ones. */
    private void send(String... keysAndValues) {
        Pipeline.sendRecords(IntStream.range(0, keysAndValues.length / 2)
                .mapToObj(i ->
                        new ProducerRecord<>(weir.name, bytes(keysAndValues[2 * i]), bytes(keysAndValues[2 * i + 1]))));
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
    }

    private List<String> merged(String columns) {
        weir.ingest();
        weir.ok("compact");
        return weir.rows("SELECT " + columns + " FROM t ORDER BY ALL");
    }

    private static String event(String op, long lsn, String before, String after) {
        return "{'before':" + before + ",'after':" + after + ",'source':{'lsn':" + lsn + "},'op':'" + op + "'}";
    }

    @Test
    void theLatestRowOfEachKeyWinsAndATombstoneDeletes() throws IOException {
        table("format: json", "key: [id]", "partition_by: [country]");
        send(
                "a",
                "{'n':1,'country':'DE'}",
                "a",
                null,
                "b",
                "{'n':2,'country':'DE'}",
                "c",
                "{'n':3,'country':'DE'}",
                null,
                "{'n':0}",
                "d",
                "{'country':'" + "x".repeat(300) + "'}");
        assertThat(merged("id, n, country")).containsExactly("b|2|DE", "c|3|DE");
        assertThat(weir.ok("dead-letters", weir.table).out()).contains("key column id", "too long");

        send("b", "{'n':4,'country':'FR','late':true}", "c", null, "a", "{'n':5,'country':'DE'}");
        assertThat(merged("id, n, country, late")).containsExactly("a|5|DE|NULL", "b|4|FR|true");
        assertThat(weir.rows("SELECT column_name FROM (DESCRIBE FROM t)"))
                .containsExactlyInAnyOrder("id", "n", "country", "late");
        assertThat(weir.ok("sql", "--csv", "SELECT count(n) AS kept FROM " + weir.table + "__changes")
                        .out())
                .isEqualTo("kept\n0\n");
        weir.ok("verify");

        table("format: json", "key: [n]", "partition_by: [country]");
        assertThat(weir.ingestFailure()).contains("put key, version and envelope back");
        table("format: json", "partition_by: [country]");
        assertThat(weir.ingestFailure()).contains("put key back");
    }

    @Test
    void aVersionColumnKeepsLateChangesFromWinningOrRevivingARow() throws IOException {
        table("format: json", "key: [id]", "version: v", "bloom_filters: [id]");
        send("1", "{'id':1,'v':5,'s':'new'}", "1", "{'id':1,'v':4,'s':'old'}", "2", "{'id':2,'v':7,'s':'x'}");
        assertThat(merged("id, s")).containsExactly("1|new", "2|x");
        send("1", "{'id':1,'v':3,'s':'older'}", "2", null, "3", "{'id':3,'v':1,'s':'y'}");
        assertThat(merged("id, s")).containsExactly("1|new", "3|y");
        send("2", "{'id':2,'v':7,'s':'replayed'}", "3", null, "3", "{'id':3,'v':2,'s':'again'}");
        assertThat(merged("id, s")).containsExactly("1|new", "3|again");
    }

    @Test
    void debeziumEventsWithNoSchema() throws IOException {
        table("format: json", "key: [id]", "envelope: debezium", "columns: {price: 'decimal(9,2)', day: date}");
        String unchanged = "'doc':'__debezium_unavailable_value'";
        send(
                "1",
                event("r", 10, null, "{'id':1,'doc':'long text','price':'/2o=','day':19723}"),
                "2",
                event("c", 20, null, "{'id':2,'doc':'first'}"),
                "2",
                event("u", 21, null, "{'id':2,'doc':'second'}"),
                "2",
                event("u", 22, null, "{'id':2," + unchanged + ",'price':'1.25'}"),
                "3",
                event("c", 23, null, "{'id':3,'doc':'x'}"));
        assertThat(merged("id, doc, price, day"))
                .containsExactly("1|long text|-1.50|2024-01-01", "2|second|1.25|NULL", "3|x|NULL|NULL");

        send(
                "1",
                event("u", 30, null, "{'id':1," + unchanged + ",'price':null}"),
                "3",
                event("d", 31, "{'id':3}", null),
                "3",
                null,
                "2",
                event("c", 20, null, "{'id':2,'doc':'first'}"),
                "2",
                event("u", 32, null, "{'id':2," + unchanged + "}"));
        assertThat(merged("id, doc, price")).containsExactly("1|long text|NULL", "2|second|NULL");

        send(
                "3",
                event("c", 23, null, "{'id':3,'doc':'x'}"),
                "4",
                event("c", 50, null, "{'id':4,'doc':'after the truncate'}"));
        assertThat(merged("id")).containsExactly("1", "2", "4");
        send(null, event("t", 40, null, null));
        assertThat(merged("id")).containsExactly("4");
        send("5", event("c", 39, null, "{'id':5,'doc':'before it'}"), null, event("t", 40, null, null));
        assertThat(merged("id")).containsExactly("4");
    }

    @Test
    void debeziumEventsInAvro() throws IOException {
        Schema schema = new Schema.Parser().parse(new String(bytes("""
{'type':'record','name':'Envelope','fields':[
{'name':'before','default':null,'type':['null',{'type':'record','name':'Value','fields':[
{'name':'id','type':'int'},
{'name':'tier','type':['string','null'],'default':'basic'},
{'name':'at','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'},'default':0},
{'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2},'default':'\\u0000'}]}]},
{'name':'after','default':null,'type':['null','Value']},
{'name':'op','type':'string'}]}"""), UTF_8));
        Files.writeString(directory.resolve("event.avsc"), schema.toString());
        table("format: avro", "schema: event.avsc", "framing: bare", "key: [id]", "envelope: debezium");
        Schema row = schema.getField("after").schema().getTypes().get(1);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (String change : List.of("c1", "c2", "d1")) {
            GenericRecord value = new GenericRecordBuilder(row)
                    .set("id", change.charAt(1) - '0')
                    .set("tier", null)
                    .set("at", 1_700_000_000_000_001L)
                    .set("price", ByteBuffer.wrap(new byte[] {-1, 106}))
                    .build();
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
            new GenericDatumWriter<>(schema)
                    .write(
                            new GenericRecordBuilder(schema)
                                    .set("op", change.substring(0, 1))
                                    .set(change.startsWith("d") ? "before" : "after", value)
                                    .build(),
                            encoder);
            records.add(new ProducerRecord<>(weir.name, 0, null, out.toByteArray()));
        }
        Pipeline.sendRecords(records.stream());
        assertThat(merged("*")).containsExactly("2|NULL|2023-11-14 22:13:20.000001|-1.50");
    }
}
