package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sandbox.WeirProcess;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Ledger;
import dev.weir.table.store.Stores;
import dev.weir.testkit.Await;
import dev.weir.testkit.FaultyProxy;
import dev.weir.testkit.FaultyProxy.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * One {@code weir run} with a small heap meets every fault in turn, while records arrive. Each lasts until it has been
 * noticed, and then for {@code -Dweir.outage.seconds}.
 */
class OutagesTest {
    private static final Duration OUTAGE = Duration.ofSeconds(Long.getLong("weir.outage.seconds", 1));
    private static final String SCHEMA = """
        {"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"}, {"name": "place", "type": "string"}, {"name": "padding", "type": "bytes"}]}""";
    private static final int RECORDS_PER_TICK = 12;
    private static final String RECORDS_READ = "kafka_consumer_fetch_manager_records_consumed_total";

    private final Random random = new Random(1);
    private Pipeline pipeline;
    private StoredTable table;
    private FaultyProxy proxy;
    private WeirProcess service;
    private int sent;
    private int schemaId = 1;

    @Test
    void eachEndsInRecoveryWithNothingLostOrDoubled(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws Exception {
        String root = S3Server.BUCKET + "/" + UUID.randomUUID();
        try (Pipeline ours = new Pipeline(directory, 2);
                FaultyProxy beforeStore = new FaultyProxy(S3Server.PORT);
                MockRegistry registry = new MockRegistry(id -> SCHEMA)) {
            pipeline = ours;
            proxy = beforeStore;
            table = StoredTable.configure(
                    pipeline,
                    root,
                    Stores.of(S3Server.properties(S3Server.PORT)).at(root),
                    S3Server.metastore().uri(),
                    S3Server.properties(proxy.port()),
                    "max_age: 1s");
            pipeline.config(pipeline.config().replace("format: json", "format: avro") + "registry: {url: \""
                    + registry.url() + "\"}\n");
            service = pipeline.startWith("-Xmx128m", "run");
            recover();

            storeFails(Fault.DROP, request -> true);
            storeFails(Fault.THROTTLE, request -> true);
            storeFails(Fault.DISK_FULL, request -> request.line().startsWith("PUT"));
            storeFails(
                    Fault.LOSE_ANSWER,
                    request -> request.line().matches("PUT .*/ledger/.*")
                            || request.kind().equals("COPY"));

            storeFails(Fault.TIME_OUT, request -> request.line().matches("PUT .*/ledger/.*"));
            storeFallsSilentWhileIdle();

            registry.down = true;
            schemaId++;
            checkReadingPauses();
            registry.down = false;
            recover();

            kafkaFails();
            metastoreFails();

            assertThat(service.terminate()).as("%s", service).isZero();
            table.settle();
            table.checkHasOnce(sent);
            assertThat(pipeline.status().path("dead_letters").asInt()).isZero();
            System.out.println("9 faults of " + OUTAGE.toSeconds() + " s, " + sent + " records: 0 lost, 0 doubled");
        }
    }

    @Test
    void aScratchDiskThatTakesNoWritesMakesNoDeadLetters(@TempDir Path directory) throws Exception {
        try (Pipeline local = new Pipeline(directory, 1)) {
            Path inTheWay = Files.createFile(directory.resolve("scratch"));
            local.table("format: json", "columns: {id: bigint, text: string}")
                    .config(local.config() + "scratch: " + inTheWay + "/spills\n");
            byte[] text = new byte[15_000];
            local.send(IntStream.range(0, 4000).mapToObj(id -> {
                random.nextBytes(text);
                return "{\"id\":" + id + ",\"text\":\"" + Base64.getEncoder().encodeToString(text) + "\"}";
            }));
            WeirProcess worker = local.startWith("-Xmx128m", "ingest", "--until-caught-up");
            Await.until("it waits", () -> !worker.isAlive() || worker.stderr().contains("is waiting"));
            assertThat(worker.stderr()).contains("is waiting", inTheWay.toString());

            Files.delete(inTheWay);

            assertThat(worker.output()).doesNotContain("dead letter");
            assertThat(local.row("SELECT count(*), count(DISTINCT id) FROM t")).isEqualTo("4000|4000");
        }
    }

    private void storeFails(Fault fault, Predicate<FaultyProxy.Request> which) throws Exception {
        proxy.faults = request -> which.test(request) ? fault : Fault.NONE;
        checkReadingPauses();
        proxy.faults = request -> Fault.NONE;
        recover();
    }

    /** No commit is there to fall behind: it is the table's own look at the ledger that gets no answer. */
    private void storeFallsSilentWhileIdle() throws Exception {
        Await.until(
                "all is published", () -> metric("weir_ingest_paused") == 0 && metric("weir_ingest_lag_records") == 0);
        proxy.faults = request -> Fault.TIME_OUT;
        Await.until(
                "the wait shows, and the lag is unknown",
                () -> metric("weir_ingest_paused") == 1 && Double.isNaN(metric("weir_ingest_lag_records")));
        proxy.faults = request -> Fault.NONE;
        recover();
    }

    /** What arrives during the outage stays in Kafka, and so takes no memory. */
    private void checkReadingPauses() throws Exception {
        // A slow commit pauses it too, for a moment, and a table that waits for an answer first lets its inbox fill.
        AtomicInteger pausedTicks = new AtomicInteger();
        Await.until("reading pauses", () -> {
            double earlier = metric(RECORDS_READ);
            send();
            Thread.sleep(100);
            boolean paused = metric("weir_ingest_paused") == 1 && metric(RECORDS_READ) == earlier;
            return pausedTicks.updateAndGet(ticks -> paused ? ticks + 1 : 0) > 5;
        });
        double read = metric(RECORDS_READ);
        int before = sent;
        endure(this::send);
        assertThat(metric(RECORDS_READ) - read).isLessThan((sent - before) / 2.0);
    }

    private void kafkaFails() throws Exception {
        send();
        Pipeline.servers().kafka().stop();
        try {
            endure(() -> {});
        } finally {
            Pipeline.servers().kafka().restart();
        }
        recover();
    }

    private void metastoreFails() throws Exception {
        double failures = metric("weir_sync_failures_total");
        S3Server.metastore().stop();
        try {
            Await.until("sync fails", () -> {
                send();
                return metric("weir_sync_failures_total") > failures;
            });
            endure(this::send);
            awaitLanding();
        } finally {
            S3Server.metastore().restart();
        }
        recover();
        Await.until(
                "the service has brought the metastore up to date",
                () -> pipeline.run("verify").code() == 0);
    }

    private void endure(Runnable tick) throws Exception {
        Instant end = Instant.now().plus(OUTAGE);
        do {
            tick.run();
            Thread.sleep(100);
            assertThat(service.isAlive()).as("%s", service).isTrue();
            assertThat(Pipeline.get(service, "/healthz")).isEqualTo("ok\n");
        } while (Instant.now().isBefore(end));
    }

    private void recover() throws InterruptedException {
        send();
        awaitLanding();
    }

    private void awaitLanding() throws InterruptedException {
        // The service's own count leaves out a commit whose outcome it never learnt.
        Ledger ledger = new Ledger(
                table.store(), table.home() + ".weir/ledger", Environment.system(), CatalogLimits.NONE, first -> {});
        Await.until(sent + " records have landed", () -> {
            assertThat(service.isAlive()).as("%s", service).isTrue();
            return ledger.head().sources().values().stream()
                            .mapToLong(source -> source.offsets().count())
                            .sum()
                    == sent;
        });
    }

    private void send() {
        proxy.requests.clear();
        Pipeline.sendRecords(IntStream.range(sent, sent + RECORDS_PER_TICK)
                .mapToObj(id -> new ProducerRecord<>(pipeline.name, Pipeline.call(() -> record(id)))));
        sent += RECORDS_PER_TICK;
    }

    private byte[] record(int id) throws IOException {
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        record.write(new byte[] {0, 0, 0, 0, (byte) schemaId});
        byte[] padding = new byte[2000];
        random.nextBytes(padding);
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(record, null);
        encoder.writeLong(id);
        encoder.writeString(StoredTable.PLACES.get(id % StoredTable.PLACES.size()));
        encoder.writeBytes(padding);
        return record.toByteArray();
    }

    /** The largest value of any series of this name. */
    private double metric(String name) throws IOException {
        String page = Pipeline.get(service, "/metrics");
        return page.lines()
                .filter(line -> line.startsWith(name + "{"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .max()
                .orElseThrow(() -> new IOException("no " + name + " in\n" + page));
    }
}
