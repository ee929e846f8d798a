package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Parallel;
import dev.weir.columnar.type.StructType;
import dev.weir.sync.hive.Metastore;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableName;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.iceberg.IcebergCatalog;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Source;
import dev.weir.table.store.Stores;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What must hold for an Iceberg table in any catalog. Iceberg's own library makes the commits. */
abstract class IcebergCatalogContract {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.optional(1, "id", Types.LongType.get()),
            Types.NestedField.optional(
                    2, "tags", Types.MapType.ofOptional(3, 4, Types.StringType.get(), Types.DecimalType.of(9, 2))));

    @TempDir
    Path directory;

    final TableName name = new TableName("ice" + DATABASES.incrementAndGet(), "t");
    Environment environment = Environment.system();
    Stores stores = Stores.of(Map.of());
    private final List<CatalogSync> opened = new ArrayList<>();

    abstract MetastoreSettings settings();

    /** The next commit takes effect, and its sender does not hear so. */
    abstract void loseNextAnswer();

    @AfterEach
    void closeClients() {
        opened.forEach(CatalogSync::close);
    }

    Warehouse warehouse() {
        return new Warehouse(stores, directory.toString(), environment);
    }

    /** As a new process would have it. */
    synchronized CatalogSync open(MetastoreSettings settings) {
        opened.add(new CatalogSync(warehouse(), settings, new SimpleMeterRegistry()));
        return opened.get(opened.size() - 1);
    }

    TableOperations operations() {
        return open(settings()).icebergCatalog().operations(name, new InMemoryFileIO());
    }

    TableMetadata first(Map<String, String> properties) {
        return TableMetadata.newTableMetadata(
                SCHEMA, PartitionSpec.unpartitioned(), "file:" + warehouse().defaultLocation(name), properties);
    }

    TableOperations create() {
        IcebergCatalog catalog = open(settings()).icebergCatalog();
        TableOperations operations = catalog.operations(name, new InMemoryFileIO());
        Map<String, String> retries = Map.of(
                "commit.retry.num-retries", "100", "commit.retry.min-wait-ms", "1", "commit.retry.max-wait-ms", "20");
        operations.commit(null, catalog.prepare(operations, first(retries), IcebergCatalog.Start.NEW_FILES));
        return operations;
    }

    static void append(TableOperations operations, String file) {
        new BaseTable(operations, "t")
                .newFastAppend()
                .appendFile(DataFiles.builder(PartitionSpec.unpartitioned())
                        .withPath("/" + file + ".parquet")
                        .withFileSizeInBytes(1)
                        .withRecordCount(1)
                        .build())
                .commit();
    }

    int rows() {
        return Integer.parseInt(
                operations().refresh().currentSnapshot().summary().get("total-records"));
    }

    /** For the catalogs that list Hive tables too. */
    void checkOnlyItsOwnHiveEntryIsReplaced() throws IOException {
        Writer writer = Writer.create(warehouse(), name.toString(), "id:bigint,p:string", "p");
        writer.append("p=a", 0, 1);
        open(settings()).pass();
        TableOperations operations = operations();
        assertThat(operations.refresh()).isNull();
        assertThatThrownBy(() -> operations.commit(null, first(Map.of("weir.id", "another"))))
                .hasMessageContaining("another table named");

        operations.commit(null, first(Map.of("weir.id", writer.table.head().table())));
        append(operations, "a");

        try (Metastore metastore = settings().open(environment)) {
            var entry = metastore.find(name);
            assertThat(entry.getPartitionKeys()).isEmpty();
            assertThat(entry.getSd().getCols())
                    .extracting(FieldSchema::getType)
                    .containsExactly("bigint", "map<string,decimal(9,2)>");
            assertThat(entry.getParameters())
                    .containsEntry("table_type", "ICEBERG")
                    .containsEntry("numRows", "1")
                    .containsEntry("metadata_location", operations.current().metadataFileLocation())
                    .doesNotContainKey("weir.id");
            assertThat(entry.getParameters().get("metadata_location")).contains("/metadata/00001-");
        }
    }

    @Test
    void aTableIsCreatedOnceAndDropped() throws IOException {
        IcebergCatalog catalog = open(settings()).icebergCatalog();
        TableOperations late = catalog.operations(name, new InMemoryFileIO());
        TableMetadata loser = catalog.prepare(late, first(Map.of()), IcebergCatalog.Start.NEW_FILES);
        assertThat(late.refresh()).isNull();
        TableOperations winner = create();
        assertThatThrownBy(() -> late.commit(null, loser))
                .isInstanceOfAny(CommitFailedException.class, AlreadyExistsException.class);
        assertThat(late.refresh().uuid()).isEqualTo(winner.current().uuid());

        TableMetadata dropped = winner.current();
        open(settings()).icebergCatalog().drop(name, dropped, false);
        assertThat(late.refresh()).isNull();
        String successor = create().current().uuid();
        open(settings()).icebergCatalog().drop(name, dropped, false);
        assertThat(late.refresh().uuid()).isEqualTo(successor);
    }

    @Test
    void aHiveTableIsConvertedChangedAndDropped() throws IOException {
        Writer writer = Writer.create(warehouse(), name.toString(), "id:bigint,p:string", "p");
        writer.append("p=a", 0, 3, new Source("topic", "id", 0, OffsetSet.below(3), 0, false));
        writer.append("p=b", 3, 4);
        CatalogSync sync = open(settings());
        Table table = bothFormats(sync).table(name);

        assertThat(sync.convertToIceberg(table)).isTrue();
        table.define(old -> old.withColumns(StructType.parse("id:bigint,p:string,n:int")));
        try (PendingRewrite rewrite = TableView.latest(table).rewrite(Rewrite.Operation.DELETE)) {
            rewrite.drop("p=b");
            rewrite.commit();
        }
        sync.pass(table);

        Table reopened = bothFormats(open(settings())).table(name);
        assertThat(reopened.head().offsets("id", 0).floor()).isEqualTo(3);
        assertThat(reopened.head().requireDefinition().columns().names()).containsExactly("id", "p", "n");
        assertThat(sync.verify(reopened).totals().rows()).isEqualTo(3);
        assertThat(sync.verify(reopened).differences()).isEmpty();

        reopened.drop(false, 0);
        sync.pass(table);
        assertThat(operations().refresh()).isNull();
    }

    Warehouse bothFormats(CatalogSync sync) {
        return new Warehouse(
                stores,
                directory.toString(),
                environment,
                CatalogLimits.NONE,
                hive -> new AnyFormatTable(hive, stores, sync::icebergCatalog));
    }

    @Test
    void aCommitOnAnOldBaseIsRefused() {
        TableOperations operations = create();
        append(operations, "a");
        TableMetadata base = operations.refresh();
        append(operations(), "b");
        TableMetadata emptied = TableMetadata.buildFrom(base)
                .removeRef("main")
                .setProperties(Map.of("k", "v"))
                .build();
        TableMetadata moved = TableMetadata.buildFrom(emptied)
                .setBranchSnapshot(base.currentSnapshot().snapshotId(), "main")
                .setBranchSnapshot(base.currentSnapshot().snapshotId(), "other")
                .build();
        assertThatThrownBy(() -> operations.commit(base, moved)).isInstanceOf(CommitFailedException.class);
        assertThat(rows()).isEqualTo(2);
    }

    /** For the servers that make a swap atomic. */
    void checkRacingWritersLoseNoCommit() throws IOException {
        create();
        Parallel.forEach(List.of("a", "b", "c"), 3, writer -> {
            TableOperations operations = operations();
            for (int i = 0; i < 4; i++) {
                append(operations, writer + i);
            }
        });
        assertThat(rows()).isEqualTo(12);
    }

    @Test
    void aCommitWithNoAnswerIsUnknownAndKeepsItsFiles() {
        environment = new ManualClock().environment();
        TableOperations operations = create();
        loseNextAnswer();
        try {
            append(operations, "a");
        } catch (CommitStateUnknownException e) {
            // Only a client that has looked, and seen its commit, may say anything else.
        }
        append(operations, "b");
        assertThat(new BaseTable(operations(), "t").newScan().planFiles()).hasSize(2);
    }
}
