package dev.weir.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.ingest.kafka.KafkaAccess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShapingTest {
    private static final String SECRET = "hunter2secret";
    private static final String TOAST = "'__debezium_unavailable_value'";

    @TempDir
    Path directory;

    private Pipeline weir;

    @BeforeEach
    void createTopic() throws Exception {
        weir = new Pipeline(directory, 1);
        weir.hasMetastore = false;
    }

    @AfterEach
    void close() {
        weir.close();
    }

    private void table(String... lines) throws IOException {
        weir.table("format: json", String.join("\n", lines));
    }

    /** Single quotes stand for double ones. */
    private void send(String... values) {
        weir.send(Stream.of(values).map(value -> value.replace('\'', '"')));
    }

    private void sendKeyed(String key, String value) {
        Pipeline.sendRecords(Stream.of(new ProducerRecord<>(
                weir.name,
                key.replace('\'', '"').getBytes(UTF_8),
                value == null ? null : value.replace('\'', '"').getBytes(UTF_8))));
    }

    private List<String> select(String columns) {
        return weir.ok("sql", "--csv", "SELECT " + columns + " FROM " + weir.table + " ORDER BY 1")
                .out()
                .lines()
                .skip(1)
                .toList();
    }

    private List<String> merged(String columns) {
        weir.ingest();
        weir.ok("compact");
        return weir.rows("SELECT " + columns + " FROM t ORDER BY ALL");
    }

    private List<JsonNode> deadLetters() {
        return weir.ok("dead-letters", weir.table, "--json").json();
    }

    private static String event(String op, long lsn, String row) {
        return "{'" + (op.equals("d") ? "before" : "after") + "':" + row + ",'source':{'lsn':" + lsn + "},'op':'" + op
                + "'}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"hive", "iceberg"})
    void recordsAreFilteredAndComputedAndOneThatFailsIsADeadLetter(String format) throws IOException {
        table(
                "table_format: " + format,
                "where: kind = 'view' AND lower(agent) NOT LIKE '%bot%'",
                "computed:",
                "  country: user.geo.country",
                "  place: concat(kafka_topic, '@', cast(kafka_offset AS string))",
                "  seen: cast(day AS date)",
                "  label: concat(country, '-', cast(year(seen) AS string))",
                "partition_by: {country: country, y: year(seen)}",
                "sort_by: [label]");
        send(
                "{'id':1,'kind':'view','agent':'Fox','day':'2027-01-31','user':{'geo':{'country':'DE'}}}",
                "{'id':2,'kind':'view','agent':'GoogleBot','day':'never','user':{'geo':{'country':'US'}}}",
                "{'id':3,'kind':'view','agent':'Fox','day':'soon','user':{'geo':{'country':'DE'}}}",
                "{'id':4,'kind':'view','agent':'Ünï','day':'2026-12-01','user':{'geo':{'country':'FR'}}}",
                "{'id':5,'kind':'buy','agent':'Fox'}",
                "{'id':6}");
        assertThat(weir.ok("check").out())
                .contains(
                        "1 of 6 sampled records would be dead letters", "where filters out 3", "\"label\":\"DE-2027\"");

        assertThat(weir.ingest().path("filtered").asLong()).isEqualTo(3);
        weir.ok("compact", "--all");
        assertThat(select("id, country, place, label"))
                .containsExactly("1,DE," + weir.name + "@0,DE-2027", "4,FR," + weir.name + "@3,FR-2026");
        assertThat(deadLetters()).singleElement().satisfies(letter -> {
            assertThat(letter.path("cause").asText()).isEqualTo("expression");
            assertThat(letter.path("reason").asText()).contains("computed column seen", "'soon' is not a date");
        });
        assertThat(weir.status().path("lag").asLong(-1)).isZero();
        weir.ok("verify");

        weir.config(weir.config().replace("cast(day AS date)", "try_cast(day AS date)"));
        weir.ok("dead-letters", weir.table, "--replay");
        assertThat(select("id, place")).hasSize(3).contains("3," + weir.name + "@2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            where: id = = 1                  | where: line 1, column 6
            where: id > 0 AND knd = 'view'   | where: line 1, column 12: no record has a value for knd, only for id, kind
            where: id + 1                    | must be boolean
            where: max(id) > 1               | one row
            where: id IN (SELECT 1)          | one row
            computed: {a: lowr(kind)}        | computed.a: line 1, column 1
            computed: {a: b + 1, b: id}      | computed.a: line 1, column 1: no record has a value for b
            computed: {a: kind * 2}          | takes numbers
            """)
    void aBadExpressionIsRefusedWithItsPlace(String line, String message) throws IOException {
        table(line);
        send("{'id':1,'kind':'view'}");
        for (Pipeline.Result result : List.of(weir.run("check"), weir.run("ingest", "--until-caught-up", "--json"))) {
            assertThat(result.code()).isNotZero();
            assertThat(result.out() + result.err())
                    .containsPattern("weir.yaml:\\d+: ")
                    .contains(message);
        }
        table("where: id > 0");
        assertThat(weir.ingest().path("rows").asLong()).isOne();
    }

    @Test
    void whatCanBeToldWithNoRecordIsRefusedAtOnce() throws IOException {
        table("where: lowr(kind) = 'view'");
        assertThat(weir.run("check").out()).contains("FAILED", "where: line 1, column 1", "lowr");
        table("where: lower(kind) = 'view'");
        weir.ok("check");

        Files.writeString(
                directory.resolve("click.avsc"),
                "{'type':'record','name':'c','fields':[{'name':'kind','type':'string'}]}".replace('\'', '"'));
        weir.table("format: avro", "schema: click.avsc", "where: knd = 'view'");
        assertThat(weir.ingestFailure()).contains("knd, only for kind");
    }

    @Test
    void fieldsMayComeLaterAndExpressionsMayChangeAsLongAsTheirColumnsHoldThem() throws IOException {
        String where = "where: deleted_at IS NULL";
        table(where, "columns: {coupon: string}", "computed: {code: upper(coupon), n: 'coalesce(qty, 0)'}");
        send("{'id':1,'deleted_at':null}");
        assertThat(weir.ok("check").out()).contains("none has a value for deleted_at, qty");
        weir.ingest();
        send("{'id':2,'deleted_at':5}", "{'id':3,'coupon':'x','qty':70000}");
        weir.ingest();
        assertThat(select("id, coalesce(code, '-'), n")).containsExactly("1,-,0", "3,X,70000");

        send("{'id':4,'coupon':'abc','pin':7}");
        table(where, "computed: {n: coupon}");
        assertThat(weir.ingestFailure()).contains("computed.n", "this gives string, but column n is bigint");
        table(where, "computed: {n: length(coupon), twice: pin * 2}", "exclude: [pin]");
        weir.ingest();
        assertThat(select("id, n, coalesce(twice, -1)")).containsExactly("1,0,-1", "3,70000,-1", "4,3,14");
    }

    @Test
    void aRowThatStopsMatchingIsDeletedAndAnUnchangedValueIsNeverGuessed() throws IOException {
        table(
                "envelope: debezium",
                "key: [id]",
                "where: status <> 'closed'",
                "computed: {size: length(body), both: 'concat(status, title)', tier: upper(status)}",
                "exclude: [body]",
                "partition_by: [tier]");
        sendKeyed("{'id':9}", event("d", 1, "{'id':9}"));
        weir.ingest();
        for (int id = 1; id <= 4; id++) {
            sendKeyed(
                    "{'id':" + id + "}",
                    event("c", 1 + id, "{'id':" + id + ",'status':'open','body':'abc','title':'T'}"));
        }
        assertThat(merged("id, size, tier")).hasSize(4);

        sendKeyed("{'id':1}", event("u", 11, "{'id':1,'status':'closed','body':'abc','title':" + TOAST + "}"));
        sendKeyed("{'id':2}", event("u", 12, "{'id':2,'status':'held','body':" + TOAST + ",'title':'U'}"));
        sendKeyed("{'id':3}", event("d", 13, "{'id':3}"));
        sendKeyed("{'id':3}", null);
        sendKeyed("{'id':5}", event("c", 14, "{'id':5,'status':'closed','body':'','title':''}"));
        assertThat(merged("id, size, \"both\", tier")).containsExactly("2|3|heldU|HELD", "4|3|openT|OPEN");

        sendKeyed("{'id':1}", event("u", 15, "{'id':1,'status':'open','body':'a','title':'V'}"));
        sendKeyed("{'id':4}", event("u", 16, "{'id':4,'status':'held','body':'a','title':" + TOAST + "}"));
        assertThat(merged("id, size, \"both\"")).containsExactly("1|1|openV", "2|3|heldU", "4|3|openT");
        assertThat(deadLetters().get(0).path("reason").asText()).contains("both reads title", "REPLICA IDENTITY FULL");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowThatMatchesAgainNeverGetsAValueFromBeforeItLeft(boolean mergedBetween) throws IOException {
        table("envelope: debezium", "key: [id]", "where: live");
        sendKeyed("{'id':1}", event("c", 1, "{'id':1,'live':true,'body':'old'}"));
        if (mergedBetween) {
            assertThat(merged("id, body")).containsExactly("1|old");
        }
        sendKeyed("{'id':1}", event("u", 2, "{'id':1,'live':false,'body':'new'}"));
        sendKeyed("{'id':1}", event("u", 3, "{'id':1,'live':true,'body':" + TOAST + "}"));
        weir.ingest();
        weir.run("compact");
        assertThat(weir.rows("SELECT id, body FROM t")).containsExactly("1|NULL");
        assertThat(weir.run("check").out()).contains("FAILED");
    }

    @Test
    void aKeyCanBeTheHashOfAnExcludedField() throws IOException {
        String[] lines = {"key: [who]", "computed: {who: md5(email)}", "exclude: [email]", "version: v", "where: live"};
        table(lines);
        for (String name : List.of("a", "b", "c")) {
            sendKeyed(SECRET + name, "{'email':'" + SECRET + name + "','n':1,'v':5,'live':true}");
        }
        sendKeyed(SECRET + "a", null);
        sendKeyed(SECRET + "b", "{'n':2,'v':4,'live':false}");
        sendKeyed(SECRET + "c", "{'n':3,'v':6,'live':false}");
        weir.ingest();
        assertThatNoFileHasTheSecret();
        assertThat(merged("who = md5('" + SECRET + "b'), n")).containsExactly("true|1");

        lines[1] = "computed: {who: MD5( Email )}";
        table(lines);
        weir.ingest();
        lines[1] = "computed: {who: sha1(email)}";
        table(lines);
        assertThat(weir.ingestFailure()).contains("put its expression back");
        table("key: [email]", "exclude: [email]");
        assertThat(weir.run("check").err()).contains("email is in the key");
    }

    @Test
    void anExcludedValueIsNowhereAndItsDeadLetterIsReplayedFromTheTopic() throws Exception {
        String hidden = "exclude: [E-Mail, user.pin, card, items.code, tmp]";
        String computed = "computed: {tmp: lower(e_mail), hash: 'sha2(tmp, 256)', pin: cast(user.pin AS date),"
                + " codes: len(items), phone: mask(phone)}";
        table(hidden, computed, "columns: {n: int, e_mail: string, user: 'struct<name:string,pin:string>'}");
        String good =
                "{'n':1,'E-Mail':'$','card':'$','phone':'$','user':{'name':'Ann','pin':'2027-01-31'},'items':[{'sku':2,'code':'$'}]}";
        send(Stream.of(
                        "{'n':'$'}",
                        "{'n':3,'user':{'pin':'$'}}",
                        "{'n':4,'E-Mail':'$",
                        "{'n':5,'user':['$']}",
                        good,
                        good,
                        good,
                        good,
                        good)
                .map(value -> value.replace("$", SECRET))
                .toArray(String[]::new));
        String said = weir.run("check").toString()
                + weir.start("ingest", "--until-caught-up", "--log-level", "debug")
                        .output()
                + weir.ok("dead-letters", weir.table)
                + deadLetters();
        assertThat(said)
                .contains("field n does not fit", "computed column pin fails", "not of the table's format")
                .doesNotContain(SECRET);
        assertThat(weir.rows("SELECT DISTINCT hash = sha256('" + SECRET + "'), pin, user, items, phone FROM t"))
                .containsExactly("true|2027-01-31|{'name': Ann}|[{'sku': 2}]|xxxxxxnxxxxxx");
        assertThat(weir.rows("SELECT column_name FROM (DESCRIBE FROM t)"))
                .containsExactlyInAnyOrder("n", "user", "items", "hash", "pin", "codes", "phone");
        assertThatNoFileHasTheSecret();

        try (KafkaAccess kafka = new KafkaAccess(
                Map.of("bootstrap.servers", Pipeline.servers().kafka().bootstrapServers()))) {
            kafka.await(kafka.admin()
                    .deleteRecords(Map.of(new TopicPartition(weir.name, 0), RecordsToDelete.beforeOffset(1)))
                    .all());
        }
        table(hidden, computed.replace("cast(", "try_cast("));
        Pipeline.Result replay = weir.run("dead-letters", weir.table, "--replay");
        assertThat(replay.code()).isOne();
        assertThat(replay.out()).contains("landed 1 row; 2 failed again; the topic no longer has 1");
        assertThat(deadLetters()).hasSize(3).asString().contains("no longer has the record");
        assertThat(select("n")).hasSize(6).contains("3");
        assertThatNoFileHasTheSecret();
    }

    @Test
    void aColumnThatAnotherFieldNowFeedsIsStillStored() throws IOException {
        table();
        send("{'id':1,'name':'a'}");
        weir.ingest();
        table("rename: {title: name}", "exclude: [name]");
        send("{'id':2,'name':'stale','title':'b'}");
        weir.ingest();
        assertThat(select("id, name")).containsExactly("1,a", "2,b");
    }

    @Test
    void whatWouldKeepAnExcludedValueIsRefused() throws IOException {
        send("{'id':1,'user':{'pin':'" + SECRET + "'}}");
        table("exclude: [user.pin]", "shuffle: true");
        assertThat(weir.run("check").err()).contains("the shuffle's topic holds whole records");
        for (String type : List.of("string", "map<string,string>")) {
            table("exclude: [user.pin]", "columns: {user: '" + type + "'}");
            assertThat(weir.ingestFailure()).contains("exclude names user.pin", "stored whole");
        }
    }

    @Test
    void aFieldIsExcludedOrIncludedByItsColumnsNameToo() throws IOException {
        send("{'id':1,'E-Mail':'$','user.pin':'$','My Card':{'Card No':'$','kind':'visa'},'other':2}"
                .replace("$", SECRET));
        table("columns: {my_card: string}", "exclude: [my_card.card_no]");
        assertThat(weir.run("check").out()).contains("stored whole");
        table("exclude: [e_mail, user_pin, my_card.card_no]", "include: [id, e_mail, user_pin, my_card]");
        weir.ingest();
        assertThat(weir.rows("FROM t")).containsExactly("1|{'kind': visa}");
        assertThatNoFileHasTheSecret();
    }

    @Test
    void anExcludeThatMayMissItsFieldIsPointedOut() throws IOException {
        send("{'id':1,'mail':'" + SECRET + "','user':{'phone':'1'}}");
        table("exclude: [mail, user.phnoe]");
        assertThat(weir.ok("check").out()).contains("user.phone is stored, though exclude has user.phnoe");
        table("rename: {mail: contact}", "exclude: [contact]");
        assertThat(weir.ingestFailure()).contains("exclude names contact", "exclude mail");
        table("key: [h]", "computed: {h: md5(mail)}", "exclude: [mail]", "kafka_columns: true");
        assertThat(weir.run("check").err()).contains("add kafka_key to exclude");
    }

    @Test
    void aMapWithAnExcludedKeyIsNotStored() throws IOException {
        table("columns: {id: int, staff: 'map<string,struct<pay:string>>'}", "exclude: [staff.boss, staff.pin]");
        send(Stream.of("{'id':1,'staff':{'ann':{'pay':'1','pin':'$'}}}", "{'id':2,'staff':{'Boss':{'pay':'$'}}}")
                .map(value -> value.replace("$", SECRET))
                .toArray(String[]::new));
        weir.ingest();
        assertThat(select("id")).containsExactly("1");
        assertThat(deadLetters()).singleElement().asString().contains("exclude names staff.boss");
        assertThatNoFileHasTheSecret();
    }

    @Test
    void aRecordThatWhereDropsNeedNotFitTheColumns() throws IOException {
        table("where: kind = 'a' AND user.age > 1 AND kafka_offset >= 0");
        send("{'id':1,'kind':'a','v':1,'user':{'age':2,'rank':1}}");
        weir.ingest();
        send(
                "{'id':2,'v':'text','kind':'b'}",
                "{'id':3,'v':{'deep':1},'new':[1],'kind':'b'}",
                "{'id':4,'kind':'a','user':{'rank':'high','age':1}}",
                "{'id':5,'kind':'a','v':'text','user':{'age':2}}",
                "{'id':6,'kind':'a','user':{'age':'old'}}",
                "{'id':7,'kind':'a','v':7,'user':{'age':2}}");
        assertThat(weir.ok("check").out()).contains("where filters out 3");
        weir.ingest();
        assertThat(select("id")).containsExactly("1", "7");
        assertThat(deadLetters())
                .extracting(letter -> letter.path("offset").asInt())
                .containsExactly(4, 5);
        assertThat(weir.status().path("lag").asLong(-1)).isZero();
    }

    @Test
    void aColumnNeedsItsFieldsOnlyOnceARecordMatches() throws IOException {
        table("where: kind = 'buy'", "computed: {total: price * qty}", "partition_by: [total]");
        send(IntStream.range(0, 3000)
                .mapToObj(id -> id == 5 ? "{broken" : "{'id':" + id + ",'kind':'view'}")
                .toArray(String[]::new));
        assertThat(weir.ok("check").out()).contains("no record has a value for price");
        assertThat(weir.ok("ingest", "--until-caught-up").out()).contains("1 dead letter, 2,999 filtered out");
        send("{'id':1,'kind':'view'}", "{'id':2,'kind':'buy','price':10,'qty':2}");
        weir.ingest();

        table("where: kind = 'buy'", "computed: {total: price * qty, code: upper(cupon)}", "partition_by: [total]");
        send("{'id':3,'kind':'view'}");
        weir.ingest();
        send("{'id':4,'kind':'buy','price':1,'qty':1,'coupon':'x'}");
        assertThat(weir.ingestFailure()).contains("no record has a value for cupon");
        assertThat(select("id, total")).containsExactly("2,20");
        assertThat(weir.status().path("lag").asLong(-1)).isOne();
    }

    @Test
    void theShuffleRoutesByAComputedColumn() throws IOException {
        table(
                "shuffle: true",
                "shuffle_partitions: 2",
                "where: id % 2 = 0",
                "computed: {p: id % 3}",
                "partition_by: [p]");
        send(IntStream.range(0, 600).mapToObj(id -> "{'id':" + id + "}").toArray(String[]::new));
        weir.ingest();
        assertThat(weir.rows("SELECT p, count(*), sum(id % 2) FROM t GROUP BY p ORDER BY p"))
                .containsExactly("0|100|0", "1|100|0", "2|100|0");
        assertThat(weir.status().path("lag").asLong(-1)).isZero();
    }

    /** As it is, in base64 at each alignment, and in what Parquet and gzip have compressed. Logs and temporary files are there too. */
    private void assertThatNoFileHasTheSecret() throws IOException {
        List<String> spellings = Stream.concat(
                        Stream.of(SECRET),
                        IntStream.range(0, 3)
                                .mapToObj(skip -> Base64.getEncoder()
                                        .encodeToString(
                                                SECRET.substring(skip, skip + 9).getBytes(UTF_8))))
                .toList();
        try (Stream<Path> walk = Files.walk(directory)) {
            List<Path> files = walk.filter(Files::isRegularFile).toList();
            assertThat(files).anyMatch(file -> file.toString().endsWith(".parquet"));
            for (Path file : files) {
                String text = Files.readString(file, ISO_8859_1);
                if (text.startsWith("PAR1")) {
                    text += Pipeline.DUCK.rows("SELECT CAST(r AS VARCHAR) FROM read_parquet('" + file + "') r");
                } else if (text.startsWith("\u001f\u008b")) {
                    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
                        text = new String(in.readAllBytes(), ISO_8859_1);
                    }
                }
                assertThat(spellings.stream().filter(text::contains))
                        .as("%s", file)
                        .isEmpty();
            }
        }
    }
}
