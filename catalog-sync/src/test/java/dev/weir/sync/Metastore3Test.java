package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.type.StructType;
import dev.weir.sandbox.Loopback;
import dev.weir.sandbox.MetastoreServer;
import dev.weir.sync.catalog.CatalogUnreachableException;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Drop;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import dev.weir.table.ledger.Totals;
import dev.weir.table.store.Stores;
import dev.weir.testkit.Await;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract, and the cases in which the server's version plays no part. */
class Metastore3Test extends MetastoreContract {
    private static MetastoreServer server;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        server = MetastoreServer.start(home);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Override
    int port() {
        return server.port();
    }

    private Writer tableWithOnePartition() throws IOException {
        Writer writer = create("id:bigint,p:string", "p");
        writer.append("p=a", 0, 10);
        pass();
        return writer;
    }

    @Test
    void aOneShotCommandShowsItsCommitBesideAService() throws Exception {
        Writer writer = tableWithOnePartition();
        Warehouse real = new Warehouse(Stores.of(Map.of()), warehouse.root(), Environment.system());
        MetastoreSettings settings =
                new MetastoreSettings(List.of(URI.create(server.uri())), Duration.ofMillis(300), Map.of());
        Warehouse other = new Warehouse(Stores.of(Map.of()), warehouse.root(), Environment.system());
        try (CatalogSync service = new CatalogSync(real, settings, new SimpleMeterRegistry());
                CatalogSync command = new CatalogSync(other, settings, new SimpleMeterRegistry())) {
            CompletableFuture<Void> running = CompletableFuture.runAsync(service::run);
            for (int rows = 1; rows <= 6; rows++) {
                writer.overwrite("p=a", 0, rows);
                service.wake();
                command.show(other.table(writer.table.name()));
                assertThat(listed("a").getParameters()).containsEntry("numRows", Integer.toString(rows));
            }
            Await.until(
                    "the service brings it home",
                    () -> Writer.tree(writer.table.layout().sides()).isEmpty());
            service.stop();
            running.join();
        }
        assertThat(Writer.read(writer.home("p=a").toString())).isEqualTo("6|15");
    }

    @Test
    void failsOverAndNamesServersThatAreDown() throws Exception {
        int down = Loopback.freePort();
        Writer writer = create("id:bigint,p:string", "p");
        writer.append("p=a", 0, 1);
        try (CatalogSync sync = newSync(List.of(down), Map.of())) {
            assertThatThrownBy(sync::pass)
                    .hasMessageContaining("cannot reach the metastore at thrift://127.0.0.1:" + down);
        }
        Instant before = clock.instant();
        try (CatalogSync sync = newSync(List.of(down, port()), Map.of())) {
            sync.pass();
        }
        assertThat(partitionNames()).containsExactly("p=a");
        assertThat(clock.instant())
                .as("nothing was sent, so there is no lease to wait out")
                .isEqualTo(before);
    }

    @Test
    void goesOnAfterARestartOfTheServer() throws Exception {
        Writer writer = tableWithOnePartition();
        try (CatalogSync sync = newSync()) {
            sync.pass();
            server.stop();
            writer.overwrite("p=a", 1, 2);
            clock.advance(GRACE.multipliedBy(3));
            assertThatThrownBy(sync::pass).isInstanceOf(CatalogUnreachableException.class);
            server.restart();
            sync.pass();
        }
        assertThat(Writer.read(writer.home("p=a").toString()))
                .as("grace starts at the alter")
                .isEqualTo("10|45");
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void aBackfillSurvivesCallsThatTakeEffectAndGetNoAnswer() throws Exception {
        Writer writer = create("id:bigint,p:int", "p");
        Path sample = Writer.parquet(directory.resolve("sample.parquet"), 0, 2);
        List<DataFile> files = new ArrayList<>();
        for (int p = 0; p < 600; p++) {
            DataFile file =
                    new DataFile("p=" + p, writer.table.uniqueName() + FileNames.PARQUET, Files.size(sample), 2);
            writer.table.store().copy(sample.toString(), writer.table.layout().staged(file.name()));
            files.add(file);
        }
        writer.table.staging().commit(new Append(0, files));
        try (LossyProxy proxy = new LossyProxy(port());
                CatalogSync sync = newSync(List.of(proxy.port()), Map.of())) {
            proxy.loseAnswerTo("add_partitions_req");
            assertThatThrownBy(sync::pass).hasMessageContaining("did not answer when asked to add partitions");
            assertThat(partitionNames()).hasSize(250);
            Instant failed = clock.instant();
            sync.pass();
            assertThat(Duration.between(failed, clock.instant()))
                    .as("the takeover wait")
                    .isGreaterThanOrEqualTo(Duration.ofSeconds(60));

            writer.overwrite("p=7", 3, 4);
            proxy.loseAnswerTo("alter_partitions");
            assertThatThrownBy(sync::pass).hasMessageContaining("did not answer");
            sync.pass();
        }
        assertThat(partitionNames()).hasSize(600);
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void reportsChangesBehindItsBackAndOverwritesNone() throws Exception {
        Writer writer = tableWithOnePartition();
        Partition moved = listed("a");
        moved.getSd().setLocation("file:" + directory.resolve("elsewhere"));
        hive.alter_partition(database, "t", moved);
        writer.append("p=a", 0, 1);
        writer.append("p=b", 0, 1);
        assertThatThrownBy(this::pass).hasMessageContainingAll("p=a", "elsewhere", "set its location back");
        assertThat(location("a")).endsWith("elsewhere");
        assertThat(partitionNames()).contains("p=b");
        hive.drop_partition(database, "t", List.of("a"), false);
        pass();

        var table = listed();
        table.getSd().addToCols(new FieldSchema("theirs", "int", "kept"));
        hive.alter_table(database, "t", table);
        assertThatThrownBy(this::pass).hasMessageContainingAll("were changed in the metastore", "theirs int");
        writer.table.define(old -> old.withColumns(StructType.parse("id:bigint,p:string,theirs:int")));
        pass();
        assertThat(listed().getSd().getCols().get(1).getComment()).isEqualTo("kept");
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void reportsAPartitionColumnThatWasRetypedAndKeepsIt() throws Exception {
        tableWithOnePartition();
        var table = listed();
        table.getPartitionKeys().get(0).setType("varchar(9)");
        hive.alter_table(database, "t", table);

        assertThatThrownBy(this::pass).hasMessageContainingAll("were changed in the metastore", "p varchar(9)");
        assertThat(listed().getPartitionKeys()).isEqualTo(table.getPartitionKeys());
    }

    @Test
    void aTimestampKeyIsListedAsTextUnlessItIsListedAlready() throws Exception {
        Writer writer = create("id:bigint,t:timestamp", "t");
        writer.append("t=2027-01-01 10%3A00%3A00", 0, 1);
        pass();
        assertThat(listed().getPartitionKeys().get(0).getType()).isEqualTo("string");
        assertThat(differences(writer)).isEmpty();

        var earlier = listed();
        earlier.getPartitionKeys().get(0).setType("timestamp");
        earlier.getParameters().remove("weir.keys");
        hive.drop_table(database, "t", false);
        hive.create_table(earlier);
        pass();
        assertThat(listed().getPartitionKeys().get(0).getType()).isEqualTo("timestamp");
        assertThat(Writer.read(location("2027-01-01 10:00:00"))).isEqualTo("1|0");
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void aNewPropertyTouchesNoPartitionAndANewColumnTouchesAll() throws Exception {
        Writer writer = create("id:bigint,p:string", "p");
        writer.append("p=a", 0, 1);
        pass();
        var before = listed();
        hive.drop_partition(database, "t", List.of("a"), false);
        try (CatalogSync sync = newSync()) {
            writer.table.define(old -> old.withProperties(Map.of("progress", "7")));
            sync.show(writer.table);
            assertThat(partitionNames()).isEmpty();
            assertThat(listed()).isEqualTo(before);

            writer.table.define(old -> old.withColumns(StructType.parse("id:bigint,p:string,n:int")));
            sync.show(writer.table);
            assertThat(partitionNames()).containsExactly("p=a");
        }
    }

    @Test
    void aMetastoreThatLostTheTableGetsItBack() throws Exception {
        Writer writer = tableWithOnePartition();
        hive.drop_table(database, "t", false);
        assertThat(differences(writer)).singleElement().asString().contains("not in the metastore");
        pass();
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void aTableMadeAgainWithOtherKeysReplacesTheOld() throws Exception {
        Writer writer = tableWithOnePartition();
        writer.table.ledger().commit(new Drop(false, 0, false));
        create("id:bigint,q:int", "q").append("q=1", 0, 2);
        pass();
        passAfterGrace();
        assertThat(partitionNames()).containsExactly("q=1");
        assertThat(writer.home("p=a")).doesNotExist();
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void aConfigWithoutTheMetastoreMayNotMoveItsTables() throws Exception {
        Writer writer = tableWithOnePartition();
        writer.overwrite("p=a", 0, 1);
        try (CatalogSync blind = new CatalogSync(warehouse(), null, new SimpleMeterRegistry())) {
            assertThatThrownBy(blind::pass).hasMessageContaining("set metastore.uri");
        }
        assertThat(Writer.read(location("a"))).isEqualTo("10|45");
    }

    @Test
    void marksCompletePartitionsAndSignalsLateRows() throws Exception {
        Writer writer = create("id:bigint,ts:timestamp", "dt=day(ts)");
        writer.append(
                "dt=2020-01-01",
                0,
                1,
                source(0, 0, "2020-01-02T01:00:00Z", false),
                source(1, 0, "2020-01-01T23:00:00Z", false));
        pass();
        assertThat(listed("2020-01-01").getParameters()).doesNotContainKey("weir.complete");
        assertThat(writer.home("dt=2020-01-01").resolve("_SUCCESS")).doesNotExist();

        writer.append("dt=2020-01-02", 1, 2, source(1, 1, "2020-01-01T23:00:00Z", true));
        pass();
        assertThat(listed("2020-01-01").getParameters())
                .containsEntry("weir.complete", "true")
                .doesNotContainKey("weir.late.commit");
        assertThat(writer.home("dt=2020-01-01").resolve("_SUCCESS")).exists();
        assertThat(listed("2020-01-02").getParameters()).doesNotContainKey("weir.complete");

        writer.overwrite("dt=2020-01-01", 5, 6);
        writer.append("dt=2020-01-01", 2, 3, source(1, 2, "2020-01-01T23:30:00Z", false));
        pass();
        assertThat(listed("2020-01-01").getParameters())
                .containsEntry("weir.complete", "true")
                .containsEntry(
                        "weir.late.commit", Long.toString(writer.table.head().version()));
        assertThat(Writer.read(location("2020-01-01"))).isEqualTo("2|7");
        assertThat(Path.of(Stores.normalize(location("2020-01-01")), "_SUCCESS"))
                .exists();
        passAfterGrace();
        passAfterGrace();
        assertThat(Writer.tree(writer.table.layout().sides())).isEmpty();
    }

    private static Source source(int partition, int offset, String time, boolean idle) {
        return new Source(
                "topic",
                "id",
                partition,
                OffsetSet.range(offset, offset + 1),
                Instant.parse(time).toEpochMilli(),
                idle);
    }

    /** A table as another engine would have made it, with partitions {@code a} and {@code b c}. */
    private Path foreignTable(Consumer<org.apache.hadoop.hive.metastore.api.Table> change) throws Exception {
        Writer.create(warehouse, database + ".model", "id:bigint,p:string", "p");
        pass();
        var table = hive.get_table_req(new org.apache.hadoop.hive.metastore.api.GetTableRequest(database, "model"))
                .getTable();
        Path root = directory.resolve("theirs");
        table.setTableName("t");
        table.getSd().setLocation("file:" + root);
        table.setParameters(new HashMap<>(Map.of("EXTERNAL", "TRUE", "comment", "theirs")));
        change.accept(table);
        hive.create_table(table);
        for (String value : List.of("a", "b c")) {
            Writer.parquet(root.resolve("p=" + value + "/000000_0"), 0, 4);
            hive.append_partition(database, "t", List.of(value));
        }
        return root;
    }

    @Test
    void attachesATableInPlace() throws Exception {
        Path root = foreignTable(table -> {});
        Writer.parquet(root.resolve("p=dropped/000000_0"), 0, 9);
        List<String> before = Writer.tree(root.toString());
        try (CatalogSync sync = newSync()) {
            assertThat(sync.attach(new TableName(database, "t"), null))
                    .extracting(Totals::partitions, Totals::rows)
                    .containsExactly(2, 8L);
            assertThat(sync.attach(new TableName(database, "t"), null).rows()).isEqualTo(8);
        }
        assertThat(Writer.tree(root.toString())).isEqualTo(before);
        assertThat(listed().getParameters()).containsEntry("comment", "theirs");
        assertThat(listed("b c").getParameters()).containsEntry("numRows", "4");

        Writer writer = new Writer(warehouse.hiveTable(new TableName(database, "t")));
        writer.overwrite("p=a", 7, 8);
        Writer.parquet(root.resolve("p=new/000000_0"), 0, 2);
        hive.append_partition(database, "t", List.of("new"));
        pass();
        passAfterGrace();
        assertThat(Writer.read(root.resolve("p=a").toString())).isEqualTo("1|7");
        assertThat(partitionNames()).containsExactly("p=a", "p=b c", "p=new");
        assertThat(writer.partition("p=new").rows()).isEqualTo(2);
        assertThat(differences(writer)).isEmpty();
    }

    @Test
    void leavesSomeoneElsesTableAlone() throws Exception {
        foreignTable(table -> {});
        var before = listed();
        Writer writer = create("id:bigint,p:string", "p");
        writer.append("p=z", 0, 1);
        assertThatThrownBy(this::pass).hasMessageContaining("the metastore has another table named " + database + ".t");
        writer.table.ledger().commit(new Drop(false, 0, false));
        pass();
        assertThat(listed()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({
        "table_type,ICEBERG,Iceberg",
        "spark.sql.sources.provider,delta,Delta Lake",
        "spark.sql.sources.provider,hudi,Hudi",
        "spark.sql.sources.schema.numBuckets,4,bucketed"
    })
    void refusesOtherTableFormatsByName(String key, String value, String kind) throws Exception {
        Path root = foreignTable(table -> table.putToParameters(key, value));
        try (CatalogSync sync = newSync()) {
            assertThatThrownBy(() -> sync.attach(new TableName(database, "t"), null))
                    .hasMessageContaining(kind);
        }
        assertThat(Path.of(root + ".weir")).doesNotExist();
    }

    @Test
    void refusesAnAcidTableByName() throws Exception {
        foreignTable(table -> {
            table.setTableType("MANAGED_TABLE");
            table.setParameters(Map.of("transactional", "true", "transactional_properties", "insert_only"));
        });
        try (CatalogSync sync = newSync()) {
            assertThatThrownBy(() -> sync.attach(new TableName(database, "t"), null))
                    .hasMessageContaining("Hive ACID");
        }
    }
}
