package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that Weir chose follow their values, on both formats and in a metastore. */
@ParameterizedClass
@ValueSource(strings = {"hive", "iceberg"})
class InferredColumnsTest {
    @TempDir
    Path directory;

    private final String format;
    private Pipeline weir;

    InferredColumnsTest(String format) {
        this.format = "format: json\ntable_format: " + format;
    }

    @BeforeEach
    void start() throws Exception {
        weir = new Pipeline(directory, 1);
    }

    @AfterEach
    void stop() {
        weir.close();
    }

    private void land(String... records) {
        weir.send(Stream.of(records).map(record -> record.replace('\'', '"')));
        weir.ingest();
    }

    private List<String> sql(String query) {
        return weir.ok("sql", "--csv", query.replace("@", weir.table))
                .out()
                .lines()
                .skip(1)
                .toList();
    }

    @Test
    void eachGetsTheFirstTypeThatKeepsAllItsValues() throws IOException {
        weir.table(format, "partition_by: [p]", "sort_by: [price]", "columns: {fixed: bigint}");
        land("{'id':1,'p':1,'price':10,'big':9007199254740993,'f':0.1,'items':[{'n':1}],'fixed':1}");
        weir.ok("compact", "--all");
        land(
                "{'id':2,'p':2,'price':10.5,'big':0.5,'f':0.12345678901234567,'items':[{'n':1.5}]}",
                "{'id':3,'p':1,'fixed':1.5}",
                "{'id':4,'p':1.5}",
                "{'id':5,'p':1,'price':1e400}",
                "{'id':6,'p':1,'price':'ten'}");

        assertThat(String.join(" ", sql("DESCRIBE @")).replace("\"", ""))
                .contains(
                        "price,double",
                        "big,decimal(38,11)",
                        "f,decimal(38,18)",
                        "items,array<struct<n:double>>",
                        "fixed,bigint");
        assertThat(sql("SELECT id, price, big, f, element_at(items, 1).n FROM @ ORDER BY id"))
                .containsExactly(
                        "1,10.0,9007199254740993.00000000000,0.100000000000000000,1.0",
                        "2,10.5,0.50000000000,0.123456789012345670,1.5");
        assertThat(weir.status().path("dead_letters").asInt()).isEqualTo(4);
        weir.ok("sync", "--once");
        weir.ok("verify", "--data");
    }

    @Test
    void aColumnThatIsDeclaredLaterStaysAndItsDeadLettersLandOnceItIsWidened() throws IOException {
        weir.table(format);
        land("{'a':1,'b':1,'f':0.5}");
        weir.table(format, "columns: {a: bigint, f: double}");
        land("{'a':1.5,'b':2.5,'f':0.12345678901234567}");
        assertThat(sql("SELECT a FROM @")).containsExactly("1");

        sql("ALTER TABLE @ CHANGE a a DOUBLE");
        weir.table(format);
        weir.ok("dead-letters", weir.table, "--replay");
        assertThat(sql("SELECT a, b, f FROM @ ORDER BY a"))
                .containsExactly("1.0,1.0,0.5", "1.5,2.5,0.12345678901234566");
    }

    @Test
    void computedColumnsFollowTheFieldsThatTheyRead() throws IOException {
        weir.table(format, "computed: {total: price * n}", "exclude: [n]");
        land("{'price':10,'n':2}");
        land("{'price':10.5,'n':2}", "{'price':20,'n':0.5}");

        assertThat(sql("SELECT price, total FROM @ ORDER BY 1")).containsExactly("10.0,20.0", "10.5,21.0", "20.0,10.0");
    }

    @Test
    void aComputedDecimalOrStructFollowsToo() throws IOException {
        weir.table(format, "key: [id]", "computed: {gross: price * 1.25, place: user.geo}");
        land("{'id':1,'price':10,'user':{'geo':{'lat':52}}}");
        weir.ok("compact");
        land("{'id':2,'price':10.5,'user':{'geo':{'lat':52.5}}}");
        weir.ok("compact");

        assertThat(sql("SELECT gross, place.lat FROM @ ORDER BY id")).containsExactly("12.5,52.0", "13.125,52.5");
    }

    @Test
    void aFieldStaysAsItIsIfAComputedColumnCouldNotFollow() throws IOException {
        weir.table(format, "computed: {p: n % 2, tens: cast(floor(price / 10) AS int)}", "partition_by: [p, tens]");
        land("{'n':1,'price':10}");
        land("{'n':2.5,'price':10}", "{'n':4,'price':20.5}");

        assertThat(sql("SELECT n, p, price, tens FROM @ ORDER BY n")).containsExactly("1,1,10.0,1", "4,0,20.5,2");
        assertThat(weir.status().path("dead_letters").asInt()).isOne();
    }

    @Test
    void aKeyedTableFollowsItsChangesEvenIfTheWorkerDiedBetweenTheTwo() throws IOException {
        weir.table(format, "key: [id]");
        land("{'id':1,'a':9007199254740993,'b':1}", "{'id':2,'a':1,'b':1}");
        weir.ok("compact");
        land("{'id':3,'a':3,'b':1}");
        land("{'id':2,'a':0.5,'b':1}", "{'id':2.5}");
        sql("ALTER TABLE @__changes CHANGE b b DOUBLE");
        land("{'id':3,'a':3,'b':1.5}");
        weir.ok("compact");

        assertThat(sql("SELECT id, a, b FROM @ ORDER BY id"))
                .containsExactly("1,9007199254740993.00000000000,1.0", "2,0.50000000000,1.0", "3,3.00000000000,1.5");
    }
}
