package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Scratch;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.sandbox.Loopback;
import dev.weir.sync.verify.Verdict;
import dev.weir.table.Change;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.iceberg.IcebergCatalog;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.store.Stores;
import dev.weir.testkit.RigServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IcebergInRestTest extends IcebergCatalogContract {
    private static final TableDefinition DEFINITION =
            new TableDefinition(StructType.parse("n:int,p:string"), List.of(PartitionKey.identity("p"))).asIceberg();

    private RestServer server;
    private Map<String, String> properties = Map.of();

    @BeforeEach
    void start() throws IOException {
        server = new RestServer();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Override
    MetastoreSettings settings() {
        return new MetastoreSettings(List.of(server.uri()), Duration.ofHours(1), properties);
    }

    @Override
    void loseNextAnswer() {
        server.losesNextAnswer = true;
    }

    @Test
    void logsInWithOAuth() {
        server.admits = ("Bearer " + RestServer.TOKEN)::equals;
        assertThatThrownBy(() -> open(settings()).probe())
                .hasMessageContainingAll("refused to list namespaces", "metastore.properties");
        properties = Map.of("credential", "weir:dummy-secret", "oauth2-server-uri", server.uri() + "/v1/oauth/tokens");
        append(create(), "a");
        assertThat(rows()).isOne();
    }

    @Test
    void signsWithSigV4() {
        server.admits =
                header -> header.matches("AWS4-HMAC-SHA256 Credential=dummy/\\d+/eu-west-1/execute-api/aws4_request.*");
        properties = Map.of(
                "rest.auth.type",
                "sigv4",
                "rest.signing-region",
                "eu-west-1",
                "rest.access-key-id",
                "dummy",
                "rest.secret-access-key",
                "dummy");
        append(create(), "a");
        assertThat(rows()).isOne();
    }

    @Test
    void propertiesNeverChangeUnchecked() {
        TableOperations operations = create();
        TableMetadata base = operations.current();
        assertThatThrownBy(() -> operations.commit(base, base.replaceProperties(Map.of("k", "v"))))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aServerThatIsDownIsAnOutage() {
        TableOperations operations = create();
        server.close();
        assertThatThrownBy(operations::refresh)
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("did not answer");
    }

    @Test
    void anEmptyTableNeedsNoStagingAndOutlivesACrashInItsMaking() throws IOException {
        server.stages = false;
        IcebergCatalog crashed = open(settings()).icebergCatalog();
        crashed.prepare(crashed.operations(name, new InMemoryFileIO()), first(Map.of()), IcebergCatalog.Start.EMPTY);

        Table table = bothFormats(open(settings())).table(name);
        table.define(none -> DEFINITION);
        write(table.append(table.head().layout())).commit();

        assertThat(table.head().definition()).isEqualTo(DEFINITION);
        assertThat(rows()).isOne();
    }

    @Test
    void vendedKeysOpenAStoreThatRefusesWeirsOwn() throws IOException {
        int port = Loopback.freePort();
        Files.createDirectories(directory.resolve("s3/lake"));
        Map<String, String> right = Map.of(
                "s3.access-key-id", "vended", "s3.secret-access-key", "dummy-vended", "s3.path-style-access", "true");
        Map<String, String> hadoop = Map.of(
                "fs.s3a.endpoint",
                "http://127.0.0.1:" + port,
                "fs.s3a.endpoint.region",
                "us-east-1",
                "fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "fs.s3a.access.key",
                "own",
                "fs.s3a.secret.key",
                "dummy");
        properties = Map.of("header.X-Iceberg-Access-Delegation", "vended-credentials");
        server.vends = () -> right;
        stores = Stores.of(hadoop);
        RigServer s3 = new RigServer("s3", List.of("S3", "" + port, "vended", "dummy-vended", directory + "/s3"));
        try (s3) {
            CatalogSync sync = open(settings());
            Table table = bothFormats(sync).table(name);
            try (PendingRewrite create = TableView.latest(table).rewrite(Rewrite.Operation.OVERWRITE)) {
                create.define(DEFINITION);
                create.expect(CrossCheck.rows(1));
                write(create).commit();
            }
            write(table.append(table.head().layout())).commit();
            assertThat(table.location()).startsWith("s3a://lake/rest/");
            assertThatThrownBy(() -> stores.at("s3a://lake/other").list("s3a://lake/other"))
                    .hasMessageContaining("check the credentials");

            // Keys that have run out are renewed when they are next used.
            server.vends = () -> Map.of(
                    "s3.access-key-id",
                    "spent",
                    "s3.secret-access-key",
                    "dummy",
                    "s3.session-token-expires-at-ms",
                    "1");
            long layout = table.head().layout();
            server.vends = () -> right;
            write(table.append(layout)).commit();
            table.maintain();

            stores = Stores.of(hadoop);
            CatalogSync other = open(settings());
            Verdict verdict = other.verify(bothFormats(other).table(name));
            assertThat(verdict.differences()).isEmpty();
            assertThat(verdict.totals().rows()).isEqualTo(3);

            table.drop(false, 0);
            table.maintain();
            assertThat(server.purged).isTrue();
        }
    }

    private <T extends Change> T write(T change) throws IOException {
        Batch batch = new Batch(DEFINITION.dataColumns());
        JavaValues.addRow(batch, List.of(1));
        try (BufferPool pool = new BufferPool(
                new MemoryBudget(1 << 24, new Scratch(directory)), batch.columns, WriteOptions.DEFAULT)) {
            FileSeries series = new FileSeries(pool, change.sink("p=a", null));
            series.append(batch);
            series.endFile();
        }
        return change;
    }

    @Test
    void racingWritersLoseNoCommit() throws IOException {
        checkRacingWritersLoseNoCommit();
    }
}
