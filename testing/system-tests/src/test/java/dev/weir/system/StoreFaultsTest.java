package dev.weir.system;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.sandbox.WeirProcess;
import dev.weir.table.adopt.PartitionTree;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import dev.weir.testkit.Await;
import dev.weir.testkit.FaultyProxy;
import dev.weir.testkit.FaultyProxy.Fault;
import dev.weir.testkit.FaultyProxy.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reaches S3, and what happens when its answers go wrong. */
class StoreFaultsTest {
    private final String root = S3Server.BUCKET + "/" + UUID.randomUUID();
    private FaultyProxy proxy;
    private Pipeline pipeline;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        proxy = new FaultyProxy(S3Server.PORT);
        pipeline = new Pipeline(directory, 2);
    }

    @AfterEach
    void stop() throws IOException {
        pipeline.close();
        proxy.close();
    }

    private StoredTable table(String... settings) throws IOException {
        return StoredTable.configure(
                pipeline,
                root,
                Stores.of(S3Server.properties(S3Server.PORT)).at(root),
                null,
                S3Server.properties(proxy.port()),
                settings);
    }

    private static void awaitRows(StoredTable table, int count) throws InterruptedException {
        Await.until(
                count + " rows have landed",
                () -> Integer.parseInt(table.row("SELECT count(*) FROM t")) >= count
                        && table.files(table.home() + ".weir/staging").isEmpty());
    }

    @Test
    void steadyIngestListsNothingAndCopiesOnTheServer() throws Exception {
        StoredTable table = table("max_age: 1s");
        WeirProcess worker = pipeline.start("ingest");
        table.send(0, 1);
        awaitRows(table, 1);
        proxy.requests.clear();
        for (int id = 1; id <= 5; id++) {
            table.send(id, id + 1);
            awaitRows(table, id + 1);
        }
        Map<String, Long> counts = proxy.requests.stream()
                .collect(groupingBy(
                        request -> request.line().matches("PUT .*/_weir/notices/.*") ? "notice" : request.kind(),
                        TreeMap::new,
                        counting()));
        System.out.println("S3 requests for 5 commits of one file: " + counts);
        assertThat(counts)
                .as("%s", proxy.requests.stream().map(Request::line).toList())
                .doesNotContainKey("LIST")
                .containsEntry("COPY", 5L)
                .containsEntry("PUT", 10L);
        // The notices of what came before the count may fall within it.
        assertThat(counts.getOrDefault("notice", 0L)).isBetween(1L, 7L);
        assertThat(proxy.requests).noneMatch(request -> request.line().matches("GET .*\\.parquet.*"));
        assertThat(worker.terminate()).isZero();
    }

    @Test
    void aStoreThatIgnoresConditionalWritesIsRefused() throws IOException {
        StoredTable table = table();
        table.send(0, 3);
        proxy.faults = request -> request.has("if-none-match") ? Fault.PRETEND : Fault.NONE;
        assertThat(pipeline.ingestFailure()).contains("ignores conditional writes");
        assertThat(pipeline.run("check").out()).contains("ignores conditional writes");
        assertThat(table.files(table.home() + ".weir")).isEmpty();
    }

    @Test
    void aCreateWhoseAnswerIsLostIsNotCalledALostRace() throws IOException {
        Store store = Stores.of(S3Server.properties(proxy.port())).at(root);
        AtomicBoolean first = new AtomicBoolean(true);
        proxy.faults =
                request -> request.line().contains("/entry") && first.getAndSet(false) ? Fault.LOSE_ANSWER : Fault.NONE;
        assertThatThrownBy(() -> store.createIfAbsent(root + "/entry", new byte[] {7}))
                .isInstanceOf(IOException.class);
        assertThat(store.read(root + "/entry")).containsExactly(7);
    }

    @Test
    void everyWriteAsksForTheConfiguredEncryption() throws IOException {
        Map<String, String> properties = S3Server.properties(proxy.port());
        properties.putAll(Map.of("fs.s3a.encryption.algorithm", "SSE-KMS", "fs.s3a.encryption.key", "test-key"));
        Store store = Stores.of(properties).at(root);
        Stores.of(S3Server.properties(S3Server.PORT)).at(root).put(root + "/plain", new byte[1]);
        // S3Proxy has no KMS, so only the requests can be checked.
        proxy.faults = request -> request.line().startsWith("PUT") ? Fault.PRETEND : Fault.NONE;
        store.put(root + "/a", new byte[1]);
        store.create(root + "/b", 1).close();
        store.copy(root + "/plain", root + "/c");
        assertThat(proxy.requests)
                .filteredOn(request -> request.line().startsWith("PUT"))
                .hasSize(3)
                .allMatch(request -> request.has("x-amz-server-side-encryption-aws-kms-key-id: test-key"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 11 << 20})
    void aCopyGoesInPartsOfBoundedSizeAndNeverReplacesItsTarget(int bytes) throws IOException {
        Map<String, String> properties = S3Server.properties(proxy.port());
        properties.put("fs.s3a.multipart.threshold", "5M");
        Store store = Stores.of(properties).at(root);
        Store direct = Stores.of(S3Server.properties(S3Server.PORT)).at(root);
        byte[] content = new byte[bytes];
        new Random(1).nextBytes(content);
        direct.put(root + "/a", content);

        assertThat(store.copy(root + "/a", root + "/b")).isTrue();

        assertThat(Arrays.equals(direct.read(root + "/b"), content)).isTrue();
        assertThat(proxy.requests)
                .filteredOn(request -> request.kind().equals("COPY"))
                .hasSize(bytes == 1 ? 1 : 3);
        proxy.requests.clear();
        proxy.faults = request -> request.has("if-none-match: *") ? Fault.EXISTS : Fault.NONE;
        assertThat(store.move(root + "/a", root + "/b")).isTrue();
        assertThat(proxy.requests)
                .filteredOn(request -> request.has("if-none-match: *"))
                .hasSize(1);
        assertThat(proxy.requests)
                .filteredOn(request -> request.line().matches("DELETE .*uploadId.*"))
                .hasSize(bytes == 1 ? 0 : 1);
        assertThat(direct.list(root)).extracting(FileInfo::name).containsExactly("b");
    }

    @Test
    void aSwapThatBreaksOffFailsAGlobUntilItIsFinished() throws IOException {
        StoredTable table = table();
        proxy.faults =
                request -> request.line().matches("DELETE .*/t/place.*\\.parquet .*") ? Fault.THROTTLE : Fault.NONE;
        String script = "INSERT INTO @ VALUES (1, 0, 'a'); UPDATE @ SET n = 7".replace("@", pipeline.table);
        assertThat(pipeline.run("sql", script).code()).isEqualTo(3);
        assertThatThrownBy(() -> table.row("SELECT count(*) FROM t")).hasStackTraceContaining(PartitionTree.SWAP_GUARD);

        proxy.faults = request -> Fault.NONE;
        pipeline.ok("sync", "--once");
        assertThat(table.row("SELECT count(*), sum(n) FROM t")).isEqualTo("1|7");
    }

    @Test
    void sigtermCommitsThroughAStoreThatIsRecovering() throws Exception {
        StoredTable table = table("max_age: 1s");
        proxy.faults = request -> request.line().matches("PUT .*staging.*") ? Fault.THROTTLE : Fault.NONE;
        table.send(0, 1);
        WeirProcess worker = pipeline.start("ingest");
        Await.until(
                "an upload is refused",
                () -> proxy.requests.stream().anyMatch(request -> request.line().matches("PUT .*staging.*")));
        worker.handle().destroy();
        proxy.faults = request -> Fault.NONE;
        assertThat(worker.exitCode()).as(worker.stderr()).isZero();
        table.checkHasOnce(1);
        assertThat(worker.stdout() + worker.stderr()).doesNotContain(S3Server.SECRET);
    }
}
