package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Scratch;
import dev.weir.base.Supervisor;
import dev.weir.base.Task;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.formats.FieldRules;
import dev.weir.formats.json.JsonFormat;
import dev.weir.ingest.IngestWorker;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.TableReport;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Stores;
import dev.weir.testkit.Await;
import dev.weir.testkit.DuckDb;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Workers in this process, with several tables on one topic of a real broker. */
class SharedWorkerTest {
    @TempDir
    Path directory;

    private Pipeline pipeline;
    private final List<Running> workers = new ArrayList<>();
    private int sent;

    private record Running(IngestWorker worker, KafkaAccess kafka, MeterRegistry meters, Task task) {
        long rows(TableName table) {
            return worker.reports().stream()
                    .filter(report -> report.table().equals(table))
                    .mapToLong(TableReport::rows)
                    .sum();
        }

        void stop() throws IOException {
            worker.stop();
            task.await();
            kafka.close();
        }
    }

    @BeforeEach
    void createTopic() throws Exception {
        pipeline = new Pipeline(directory, 4);
    }

    @AfterEach
    void stopWorkers() throws IOException {
        for (Running running : workers) {
            running.stop();
        }
    }

    private TableName name(String table) {
        return TableName.parse(pipeline.name + "." + table);
    }

    private TableFeed feed(String table) {
        return new TableFeed(
                TableSettings.defaults(name(table)),
                List.of(pipeline.name),
                null,
                () -> JsonFormat.of(FieldRules.DEFAULT),
                Duration.ofMillis(100),
                false,
                StartFrom.EARLIEST,
                1,
                0,
                Shaping.NONE);
    }

    private Running start(Map<String, String> properties, String... tables) {
        Map<String, String> all = new HashMap<>(properties);
        all.put("bootstrap.servers", Pipeline.servers().kafka().bootstrapServers());
        KafkaAccess kafka = new KafkaAccess(all);
        MeterRegistry meters = new SimpleMeterRegistry();
        IngestWorker worker = new IngestWorker(
                new Warehouse(Stores.of(Map.of()), directory.toString(), Environment.system()),
                new WorkerSettings(
                        kafka,
                        new MemoryBudget(64 << 20, new Scratch(directory.resolve("scratch"))),
                        meters,
                        () -> {},
                        2,
                        false,
                        Supervisor.threads(),
                        2,
                        null),
                Stream.of(tables).map(this::feed).toList());
        worker.stayOpen();
        workers.add(new Running(worker, kafka, meters, Task.start("test", worker::run)));
        return workers.get(workers.size() - 1);
    }

    private void send() {
        Pipeline.sendRecords(IntStream.range(sent, sent + 40)
                .mapToObj(id ->
                        new ProducerRecord<>(pipeline.name, id % 4, null, ("{\"id\":" + id + "}").getBytes(UTF_8))));
        sent += 40;
    }

    private void awaitAll(String... tables) throws InterruptedException {
        for (String table : tables) {
            Await.until(
                    table + " has every record once",
                    () -> Pipeline.DUCK
                            .row("SELECT count(*), count(DISTINCT id) FROM "
                                    + DuckDb.table(directory.resolve(pipeline.name + ".db/" + table)))
                            .equals(sent + "|" + sent));
        }
    }

    private void sendUntilItLands(Running running, String table) throws InterruptedException {
        long before = running.rows(name(table));
        Await.until("it has a share of " + table, () -> {
            send();
            return running.rows(name(table)) > before;
        });
    }

    private long offsetsForLagTools(Running running, String group) {
        return running.kafka.groupOffsets(group).values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    @Test
    void workersShareTheTablesThatBothHaveAndLandTheOthersAlone() throws Exception {
        Running first = start(Map.of("group.id", pipeline.name), "both", "first");
        sendUntilItLands(first, "both");
        Running second = start(Map.of("group.id", pipeline.name, "group.protocol", "consumer"), "both", "second");
        sendUntilItLands(second, "both");
        awaitAll("both", "first", "second");

        long before = second.rows(name("both"));
        send();
        awaitAll("both", "first", "second");
        Await.until("each has landed half", () -> second.rows(name("both")) == before + 20);

        first.worker.remove(name("both"));
        first.worker.add(feed("late"));
        send();
        awaitAll("both", "first", "second", "late");
        assertThat(first.meters
                        .find("weir.ingest.rows")
                        .tag("table", name("both").toString())
                        .meters())
                .isEmpty();
        for (String table : List.of("both", "late")) {
            Await.until("lag tools see it", () -> offsetsForLagTools(first, pipeline.name + "." + name(table)) == sent);
        }
    }

    @Test
    void aWorkerWithAFixedInstanceIdComesBackWithOtherTables() throws Exception {
        Running other = start(Map.of(), "a");
        sendUntilItLands(other, "a");
        Running before = start(Map.of("group.instance.id", "one"), "a");
        sendUntilItLands(before, "a");
        before.stop();

        start(Map.of("group.instance.id", "one"), "b");
        send();
        awaitAll("a", "b");
    }

    @Test
    void aTableThatStopsLeavesTheOthersOnItsTopicRunning() throws Exception {
        Running running = start(Map.of(), "a", "b");
        send();
        awaitAll("a", "b");
        running.worker.remove(name("b"));
        Await.until("a goes on alone", () -> {
            send();
            return running.rows(name("a")) > 120;
        });
        awaitAll("a");
        running.kafka
                .admin()
                .deleteRecords(Map.of(new TopicPartition(pipeline.name, 0), RecordsToDelete.beforeOffset(sent / 4)))
                .all()
                .get();

        running.worker.add(feed("b"));

        Await.until(
                "b stops",
                () -> running.worker.reports().stream()
                        .anyMatch(report -> String.valueOf(report.failure()).contains("weir resume " + name("b"))));
        send();
        awaitAll("a");
    }
}
