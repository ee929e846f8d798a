package dev.weir.sync;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.type.StructType;
import dev.weir.sandbox.Loopback;
import dev.weir.sandbox.WeirProcess;
import dev.weir.sync.hive.Metastore;
import dev.weir.table.partition.PartitionPath;
import dev.weir.testkit.Await;
import dev.weir.testkit.FaultyProxy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hive and Iceberg tables in someone else's Glue: the moto at {@code $MOTO_HOME}. It ignores a table's version, so only {@link FakeGlue} judges races. */
@Tag("tools")
@Tag("moto")
class GlueOnMotoTest extends IcebergCatalogContract {
    private static WeirProcess moto;
    private static FaultyProxy proxy;

    @BeforeAll
    static void start(@TempDir Path logs) throws Exception {
        String home = requireNonNull(System.getenv("MOTO_HOME"), "set MOTO_HOME, as .ci/run does");
        int port = Loopback.freePort();
        ProcessBuilder server =
                new ProcessBuilder(home + "/bin/python", "-m", "moto.server", "-H", Loopback.HOST, "-p", "" + port);
        moto = new WeirProcess(server, logs);
        Await.until("moto has started", () -> !moto.isAlive() || moto.stderr().contains("Running on"));
        assertThat(moto.isAlive()).as("%s", moto).isTrue();
        proxy = new FaultyProxy(port);
    }

    @AfterAll
    static void stop() throws IOException {
        moto.close();
        proxy.close();
    }

    @Override
    MetastoreSettings settings() {
        return new MetastoreSettings(
                List.of(URI.create("glue://eu-west-1")),
                Duration.ofHours(1),
                Map.of("endpoint", "http://127.0.0.1:" + proxy.port(), "access.key", "dummy", "secret.key", "dummy"));
    }

    @Override
    void loseNextAnswer() {
        AtomicBoolean lost = new AtomicBoolean();
        proxy.faults = request -> request.has("x-amz-target: awsglue.updatetable") && !lost.getAndSet(true)
                ? FaultyProxy.Fault.LOSE_ANSWER
                : FaultyProxy.Fault.NONE;
    }

    @Test
    void onlyItsOwnHiveEntryIsReplaced() throws IOException {
        checkOnlyItsOwnHiveEntryIsReplaced();
    }

    @Test
    void aHiveTableIsListedRewrittenWidenedAndDropped() throws Exception {
        ManualClock clock = new ManualClock();
        environment = clock.environment();
        Writer writer = Writer.create(warehouse(), name.toString(), "id:bigint,p:string", "p");
        String path = PartitionPath.of(List.of("p"), List.of("a/b c"));
        writer.append(path, 0, 10);
        writer.append("p=gone", 0, 1);
        CatalogSync sync = open(settings());
        sync.pass();
        try (Metastore glue = settings().open(environment)) {
            Callable<String> location = () -> glue.partitions(glue.find(name), List.of(path))
                    .get(0)
                    .getSd()
                    .getLocation();
            String home = location.call();
            assertThat(Writer.read(home)).isEqualTo("10|45");

            writer.overwrite(path, 7, 9);
            writer.overwrite("p=gone", 0, 0);
            writer.table.define(old -> old.withColumns(StructType.parse("id:bigint,p:string,n:int")));
            sync.pass();
            assertThat(Writer.read(location.call())).isEqualTo("2|15");
            assertThat(glue.partitionNames(glue.find(name))).containsExactly(path);
            assertThat(glue.find(name).getSd().getCols()).hasSize(2);

            clock.advance(settings().grace());
            sync.pass();
            assertThat(location.call()).isEqualTo(home);
            assertThat(sync.verify(writer.table).differences()).isEmpty();

            writer.table.drop(false, 0);
            sync.pass();
            assertThat(glue.find(name)).isNull();
        }
    }
}
