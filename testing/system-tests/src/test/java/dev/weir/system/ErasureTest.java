package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.sync.CatalogSync;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.LocalStore;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a purge, nothing that was deleted is anywhere. Every such value has {@link #SECRET} in it. */
class ErasureTest {
    /** It sorts last, so that it is in the bounds of files and pages. */
    private static final String SECRET = "zzsecret";

    private static final int PEOPLE = 200;

    @TempDir
    Path directory;

    private Pipeline weir;
    private String plain;
    private String keyed;
    private List<String> tables;
    private String root;
    private Store store;

    @BeforeEach
    void open() throws Exception {
        weir = new Pipeline(directory, 1);
        plain = weir.table;
        keyed = weir.name + ".k";
        tables = List.of(plain, keyed);
    }

    @AfterEach
    void close() {
        weir.close();
    }

    private void configure(String format, boolean s3, String grace) throws IOException {
        Map<String, String> hadoop = s3 ? S3Server.properties(S3Server.PORT) : Map.of();
        root = s3
                ? S3Server.BUCKET + "/" + UUID.randomUUID()
                : directory.resolve("warehouse").toString();
        store = Stores.of(hadoop).at(root);
        ObjectMapper json = new ObjectMapper();
        weir.config("""
                kafka: {bootstrap.servers: '%s'}
                warehouse: %s
                scratch: scratch
                hadoop: %s
                %s
                defaults: {topic: %s, format: json, table_format: %s, partition_by: [city], bloom_filters: [email]}
                tables:
                  %s
                """.formatted(
                Pipeline.servers().kafka().bootstrapServers(),
                root,
                json.writeValueAsString(hadoop),
                grace == null
                        ? ""
                        : "metastore: {uri: '" + Pipeline.servers().metastore().uri() + "', grace: " + grace + "}",
                weir.name,
                format,
                tables.stream()
                        .map(table -> table
                                + (table.equals(plain) ? ": {columns: {v: bigint}}" : ": {key: [email], version: v}"))
                        .collect(Collectors.joining("\n  "))));
    }

    private static String person(String email, int version, String city, String note) {
        return "{\"email\":\"%s\",\"v\":%d,\"city\":\"%s\",\"note\":\"%s\",\"extra\":\"x\"}"
                .formatted(email, version, city, note);
    }

    /** Three people are to go: one by a tombstone, and two by a statement, of whom one has a partition alone. */
    private void landAndDelete() {
        weir.send(IntStream.range(0, PEOPLE).mapToObj(i -> person("p" + i, 5, "c" + i % 2, "n" + i % 3)));
        weir.send(
                person(SECRET + "1", 5, "c0", SECRET + "-note"),
                person(SECRET + "2", 5, SECRET + "-city", "n0"),
                person(SECRET + "3", 5, "c1", SECRET + "-note"),
                "{\"email\":\"" + SECRET + "1\", broken",
                "another's, broken");
        weir.send(person("late", 5, "c0", SECRET + "-overwritten"));
        weir.ok("ingest", "--until-caught-up");
        weir.ok("compact", "--all");

        Pipeline.sendRecords(Stream.of(new ProducerRecord<>(weir.name, (SECRET + "3").getBytes(UTF_8), null)));
        weir.send(person("late", 6, "c0", "n0"));
        weir.ok("ingest", "--until-caught-up");
        for (String table : tables) {
            String statements = table.equals(plain)
                    ? "DELETE FROM @ WHERE email LIKE 'zz%'; UPDATE @ SET note = 'n0' WHERE email = 'late'"
                    : "DELETE FROM @ WHERE email IN ('" + SECRET + "1', '" + SECRET + "2')";
            weir.ok("sql", statements.replace("@", table));
        }
    }

    private List<String> traces() throws IOException {
        List<String> found = new ArrayList<>(Traces.of(SECRET, store, root));
        found.addAll(
                Traces.of(SECRET, new LocalStore(), directory.resolve("scratch").toString()));
        return found;
    }

    private String rows(String table) {
        return weir.ok("sql", "SELECT count(*) AS n FROM " + table, "--json")
                .json()
                .get(0)
                .path("n")
                .asText();
    }

    private void purgeAndSearch(List<String> places) throws IOException {
        landAndDelete();
        Path abandoned = Files.createDirectories(directory.resolve("scratch/weir-scratch-1"));
        Files.writeString(abandoned.resolve("lock"), "");
        Files.writeString(abandoned.resolve("1.tmp"), SECRET);
        HiveTable ledger =
                new Warehouse(location -> store, root, Environment.system()).hiveTable(TableName.parse(tables.get(0)));
        ledger.staging().stageDeadLetters(ledger.uniqueName() + ".jsonl", List.of(SECRET.getBytes(UTF_8)));
        assertThat(String.join("\n", traces())).contains(places).contains("/scratch/", "/staging/", "/dead-letters/");

        for (String table : tables) {
            assertThat(weir.ok("purge", table).out())
                    .contains(
                            "the topic " + weir.name,
                            "2 dead letters",
                            Stores.isLocal(root) ? "backups" : "versioned bucket")
                    .doesNotContain("does not own");
            assertThat(weir.ok("dead-letters", table, "--discard", "--containing", SECRET)
                            .out())
                    .contains("discarded 1 dead letter; 1 left");
        }

        assertThat(traces()).isEmpty();
        for (String table : tables) {
            assertThat(rows(table)).isEqualTo(Integer.toString(PEOPLE + (table.equals(plain) ? 2 : 1)));
        }
    }

    @ParameterizedTest
    @CsvSource({"hive, /t.weir/ledger/ /t/city=zzsecret /k/city=c0", "iceberg, /t/data/ /t/metadata/ /k/data/"})
    void nothingIsLeftOfDeletedRows(String format, String places) throws IOException {
        configure(format, false, "1s");
        purgeAndSearch(List.of((places + " weir_state=merged weir_state=pending").split(" ")));
        weir.ok("verify");

        // The hash of a key still keeps out its older changes, and lets in a newer one.
        weir.send(
                person(SECRET + "1", 4, "c0", "old"),
                person(SECRET + "3", 4, "c0", "old"),
                person(SECRET + "2", 6, "c0", "new"));
        weir.ok("ingest", "--until-caught-up");
        weir.ok("compact", keyed);
        assertThat(weir.ok("sql", "SELECT note FROM " + keyed + " WHERE email LIKE 'zz%'")
                        .out())
                .contains("new")
                .doesNotContain("old");
        assertThat(rows(plain)).isEqualTo(Integer.toString(PEOPLE + 5));
    }

    @ParameterizedTest
    @CsvSource({"hive, t, /t.weir/history/", "iceberg, k, /k/metadata/"})
    void norOnS3(String format, String table, String place) throws IOException {
        tables = List.of(weir.name + "." + table);
        configure(format, true, null);
        purgeAndSearch(List.of(place));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hive", "iceberg"})
    void aPurgeThatIsKilledAtAnyWriteHarmsNothingAndTheNextFinishesIt(String format) throws IOException {
        tables = List.of(plain);
        configure(format, false, null);
        weir.send(person("a", 1, SECRET, "n"), person("b", 1, "c", "n"), person("c", 1, "c", SECRET));
        weir.ok("ingest", "--until-caught-up");
        weir.ok("sql", "DELETE FROM " + plain + " WHERE email <> 'b'");
        assertThat(traces()).isNotEmpty();

        int writes = 0;
        while (!purgeWithin(writes)) {
            assertThat(++writes).isLessThan(200);
        }

        assertThat(writes).isGreaterThan(10);
        assertThat(traces()).isEmpty();
        assertThat(weir.ok("sql", "SELECT email FROM " + plain, "--json").out().strip())
                .isEqualTo("{\"email\":\"b\"}");
    }

    /** Returns false if it needed more writes, and so was killed. Each run is a minute later, when its lease has ended. */
    private boolean purgeWithin(int writes) throws IOException {
        AtomicInteger left = new AtomicInteger(writes);
        Store dying = (Store) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    // A run first clears up the lease's log after the last, which is no progress.
                    boolean counts = method.getName().matches("create.*|put|move|copy|delete")
                            && !arguments[0].toString().contains("/sync/");
                    if (left.addAndGet(counts ? -1 : 0) < 0) {
                        throw new IOException("killed");
                    }
                    return method.invoke(store, arguments);
                });
        Stores stores = location -> dying;
        Environment later =
                new Environment(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(writes)), new Random(), pause -> {});
        Warehouse warehouse = new Warehouse(
                stores, root, later, CatalogLimits.NONE, hive -> new AnyFormatTable(hive, stores, () -> null));
        Table table = warehouse.table(TableName.parse(plain));
        assertThat(DataFile.rows(table.snapshot().files().toList())).isOne();
        try (CatalogSync sync = new CatalogSync(warehouse, null, new SimpleMeterRegistry())) {
            sync.purge(table.name(), false);
            return left.get() >= 0;
        } catch (IOException | UncheckedIOException e) {
            assertThat(left.get()).as("%s", e).isNegative();
            return false;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hive", "iceberg"})
    void aDroppedColumnAndADroppedTableGoTooWithoutTheWait(String format) throws IOException {
        configure(format, false, "1h");
        weir.send(person("a", 1, "c", "n").replace("\"x\"", "\"" + SECRET + "\""), person("b", 1, "c", "n"));
        weir.ok("ingest", "--until-caught-up");
        weir.ok("compact", "--all");
        weir.ok("sql", "ALTER TABLE " + plain + " DROP COLUMN extra; DROP TABLE " + keyed);
        Files.writeString(weir.home().resolve(".export.csv"), SECRET);
        assertThat(String.join("\n", traces())).contains("/t/", "/k/", "/k__changes/");

        assertThat(weir.ok("purge", plain, "--now").out()).contains("1 file that Weir does not own", ".export.csv");
        weir.ok("purge", keyed, "--now");

        assertThat(traces()).containsExactly(weir.home().resolve(".export.csv").toString());
        assertThat(rows(plain)).isEqualTo("2");
        assertThat(weir.run("purge", weir.name + ".none").err()).contains("there is no table");
    }

    @Test
    void aConvertedTableLeavesNothingInItsLedger() throws IOException {
        configure("hive", false, null);
        weir.send(person("a", 1, SECRET, "n"), person("b", 1, "c", "n"));
        weir.ok("ingest", "--until-caught-up");
        weir.ok("sql", "DROP TABLE " + keyed);
        weir.ok("purge", keyed);
        weir.ok("convert", plain, "--to", "iceberg");
        weir.ok("sql", "DELETE FROM " + plain + " WHERE email = 'a'");
        assertThat(String.join("\n", traces())).contains("/t.weir/ledger/", "/t/city=");

        weir.ok("purge", plain);

        assertThat(traces()).isEmpty();
        assertThat(rows(plain)).isEqualTo("1");
    }

    @Test
    void deadLettersAreChosenByFiltersAndAKeyedTableSaysThatItLostThem() throws IOException {
        configure("hive", false, null);
        weir.send(person("a", 1, "c", "n"), "{\"to\":\"Zo\\u00eb\"", "{\"to\":\"Zo\u00eb\"", "other", "last");
        weir.ok("ingest", "--until-caught-up");
        weir.ok("compact");

        assertThat(weir.ok("dead-letters", plain, "--containing", "Zo\u00eb", "--json")
                        .json())
                .hasSize(2);
        assertThat(weir.ok("dead-letters", plain, "--discard", "--before", "2001-01-01T00:00:00Z")
                        .out())
                .contains("discarded 0");
        weir.ok("dead-letters", plain, "--discard", "--topic", weir.name, "--partition", "0", "--offset", "3");
        assertThat(weir.ok("dead-letters", plain).out()).contains("last").doesNotContain("    other");
        for (List<String> bad :
                List.of(List.of("--containing", ""), List.of("--before", "yesterday"), List.of("--replay"))) {
            assertThat(weir.run(Stream.concat(Stream.of("dead-letters", plain, "--discard"), bad.stream())
                                    .toArray(String[]::new))
                            .code())
                    .isEqualTo(2);
        }

        assertThat(weir.ok("dead-letters", keyed, "--discard").out()).contains("discarded 4 dead letters; 0 left");
        weir.send(person("b", 1, "c", "n"));
        weir.ok("ingest", "--until-caught-up");
        assertThat(weir.run("status", keyed).out()).contains("4 discarded dead letters");
        weir.ok("compact", keyed, "--missing-rows", "keep");
        assertThat(weir.run("status", keyed).out()).doesNotContain("discarded");
        assertThat(rows(keyed)).isEqualTo("2");
    }
}
