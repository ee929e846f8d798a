package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.sandbox.KafkaBroker;
import dev.weir.sandbox.Loopback;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShuffleTest {
    @TempDir
    Path directory;

    private final Admin admin = Pipeline.servers().kafka().admin();

    @AfterEach
    void stop() {
        admin.close();
    }

    private static Stream<String> ids(long from, long to) {
        return LongStream.range(from, to).mapToObj(id -> "{\"id\":" + id + ",\"shard\":" + id % 5 + "}");
    }

    private static Pipeline table(Pipeline pipeline, boolean shuffle, String... more) throws IOException {
        return pipeline.table(
                "format: json",
                "partition_by: [shard]",
                "kafka_columns: true",
                "shuffle: " + shuffle,
                "shuffle_partitions: 4",
                String.join("\n", more));
    }

    private static Producer<String, String> transactional(Pipeline pipeline) {
        Producer<String, String> producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        Pipeline.servers().kafka().bootstrapServers(),
                        "transactional.id",
                        pipeline.name),
                new StringSerializer(),
                new StringSerializer());
        producer.initTransactions();
        return producer;
    }

    private static void transact(
            Producer<String, String> producer, Pipeline pipeline, Stream<String> values, boolean commits) {
        producer.beginTransaction();
        values.map(value -> producer.send(new ProducerRecord<>(pipeline.name, value, value)))
                .toList()
                .forEach(sent -> Pipeline.call(sent::get));
        if (commits) {
            producer.commitTransaction();
        } else {
            producer.abortTransaction();
        }
    }

    private static void assertHas(Pipeline pipeline, long rows) {
        assertThat(pipeline.row(
                        "SELECT count(*), count(DISTINCT id), count(DISTINCT (kafka_partition, kafka_offset)) FROM t"))
                .isEqualTo(rows + "|" + rows + "|" + rows);
        assertThat(pipeline.status().path("lag").asLong()).isZero();
    }

    private static void awaitLag(Pipeline pipeline) throws InterruptedException {
        Await.until("all has landed", () -> pipeline.status().path("lag").asLong() == 0);
    }

    private static double metric(WeirProcess worker, String name) {
        return Pattern.compile("(?m)^" + name + "\\{.*} (\\S+)$")
                .matcher(Pipeline.call(() -> Pipeline.get(worker, "/metrics")))
                .results()
                .mapToDouble(line -> Double.parseDouble(line.group(1)))
                .sum();
    }

    private String group(Pipeline pipeline, String suffix) throws Exception {
        return admin.listGroups().all().get().stream()
                .map(GroupListing::groupId)
                .filter(id -> id.matches("weir\\." + pipeline.table + "\\.\\w{8}" + suffix))
                .findAny()
                .orElseThrow();
    }

    private String shuffleTopic(Pipeline pipeline) throws Exception {
        return admin.listTopics().names().get().stream()
                .filter(name -> name.startsWith("weir." + pipeline.table))
                .findAny()
                .orElseThrow();
    }

    private void awaitMembers(Pipeline pipeline, String suffix, int count) throws InterruptedException {
        Await.until("every worker has its share", () -> {
            String group = group(pipeline, suffix);
            return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
                            .filter(member ->
                                    !member.assignment().topicPartitions().isEmpty())
                            .count()
                    == count;
        });
    }

    /** Those with the shuffle off share a group in which Kafka shows no partitions. */
    private void awaitPlainWorkers(Pipeline pipeline, int count) throws InterruptedException {
        UUID hash = UUID.nameUUIDFromBytes(
                pipeline.directory.resolve("warehouse").toString().getBytes(UTF_8));
        String name = "weir.workers-" + hash.toString().substring(0, 8);
        Await.until("every worker has its share", () -> {
            var group = admin.describeConsumerGroups(List.of(name)).all().get().get(name);
            return group.groupState() == GroupState.STABLE && group.members().size() == count;
        });
    }

    /** Each run flushes once, on SIGTERM, so that the counts do not depend on the machine's speed. */
    @Test
    void fourWorkersWriteAThirdOfTheFilesAndShareABusyPartition() throws Exception {
        int[] files = new int[2];
        for (boolean shuffle : List.of(false, true)) {
            try (Pipeline pipeline = new Pipeline(Files.createDirectory(directory.resolve("" + shuffle)), 4)) {
                table(
                        pipeline,
                        shuffle,
                        "columns: {id: bigint, shard: int, text: string}",
                        "max_age: 1h",
                        "file_size: 256KB");
                // A worker that a busy machine makes late must not cause a rebalance, which would flush.
                pipeline.config(Files.readString(pipeline.directory.resolve("weir.yaml"))
                        .replace(
                                "session.timeout.ms: 3000", "session.timeout.ms: 60000\n  heartbeat.interval.ms: 500"));
                List<WeirProcess> workers = new ArrayList<>();
                for (int i = 0; i < 4; i++) {
                    workers.add(pipeline.startWith(
                            "-Xmx256m -Xlog:class+load:file=" + pipeline.directory.resolve("classes" + i), "ingest"));
                }
                if (shuffle) {
                    awaitMembers(pipeline, "\\.writers", 4);
                    awaitMembers(pipeline, "\\.shuffle\\..*", 4);
                } else {
                    awaitPlainWorkers(pipeline, 4);
                }
                Random random = new Random(1);
                Pipeline.sendRecords(IntStream.range(0, 8000)
                        .mapToObj(id -> new ProducerRecord<>(
                                pipeline.name,
                                id % 4,
                                null,
                                ("{\"id\":" + id + ",\"shard\":" + random.nextInt(200) + "}").getBytes(UTF_8))));
                Await.until(
                        "every worker has rows",
                        () -> workers.stream()
                                .allMatch(worker -> metric(worker, "weir_ingest_oldest_unpublished_seconds") > 2));
                if (shuffle) {
                    Await.until(
                            "all are on their way",
                            () -> workers.stream()
                                    .allMatch(worker -> metric(worker, "weir_shuffle_records_total") >= 2000));
                    String text = ",\"shard\":1000,\"text\":\"";
                    Pipeline.sendRecords(IntStream.range(8000, 48_000)
                            .mapToObj(id -> new ProducerRecord<>(
                                    pipeline.name,
                                    id % 4,
                                    null,
                                    ("{\"id\":" + id + text
                                                    + random.longs(8)
                                                            .mapToObj(Long::toHexString)
                                                            .collect(Collectors.joining())
                                                    + "\"}")
                                            .getBytes(UTF_8))));
                    Await.until(
                            "every worker has filled a file of the busy partition",
                            () -> workers.stream().allMatch(worker -> metric(worker, "weir_ingest_rows_total") > 0));
                }
                workers.forEach(worker -> worker.handle().destroy());
                for (WeirProcess worker : workers) {
                    assertThat(worker.exitCode()).isZero();
                }
                pipeline.ingest();
                assertHas(pipeline, shuffle ? 48_000 : 8000);
                files[shuffle ? 1 : 0] = (int) pipeline.files().stream()
                        .filter(file -> !file.getParent().endsWith("shard=1000"))
                        .count();
                assertThat(Files.readString(pipeline.directory.resolve("classes0"))
                                .contains("org.apache.kafka.streams"))
                        .isEqualTo(shuffle);
            }
        }

        assertThat(files[0]).isGreaterThanOrEqualTo(3 * files[1]);
    }

    /** Workers are killed and frozen, and come back with the shuffle on or off, so that both kinds run at once. */
    @Test
    void everyRecordLandsOnceThroughKillsAndSwitches() throws Exception {
        Random random = new Random(7);
        try (Pipeline pipeline = new Pipeline(directory, 6);
                Producer<String, String> producer = transactional(pipeline)) {
            String settings = "columns: {id: bigint, shard: int}\nmax_age: 1s\nfile_size: 16KB";
            Path plain = Files.copy(
                    table(pipeline, false, settings).directory.resolve("weir.yaml"), directory.resolve("plain.yaml"));
            table(pipeline, true, settings);
            List<WeirProcess> workers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                workers.add(pipeline.start("ingest"));
            }
            AtomicLong sent = new AtomicLong();
            Supplier<Stream<String>> more = () -> LongStream.range(sent.get(), sent.addAndGet(1000))
                    .mapToObj(id -> id % 1000 == 999
                            ? "{\"id\":\"bad " + id + "\"}"
                            : "{\"id\":" + id + ",\"shard\":" + Math.max(0, random.nextInt(400) - 200) + "}");
            // Transactions leave gaps in the offsets, and a gap that is reported wrongly loses a record.
            Runnable send = () -> {
                transact(producer, pipeline, more.get(), true);
                transact(producer, pipeline, ids(0, 50), false);
                pipeline.send(more.get());
                transact(producer, pipeline, more.get(), true);
            };
            for (int round = 0; round < 4; round++) {
                long before = sent.get();
                send.run();
                Await.until("rows land", () -> pipeline.status().path("rows").asLong() > before - before / 1000);
                send.run();
                Thread.sleep(random.nextInt(700));
                WeirProcess victim = workers.get(round);
                if (round == 2) {
                    victim.freeze();
                    send.run();
                    awaitLag(pipeline);
                    victim.thaw();
                } else {
                    victim.kill();
                    workers.set(
                            round,
                            round == 3 ? pipeline.startWith("-Xmx256m", plain, "ingest") : pipeline.start("ingest"));
                }
            }
            send.run();
            awaitPlainWorkers(pipeline, 1);
            send.run();
            awaitLag(pipeline);
            assertThat(workers).allMatch(WeirProcess::isAlive);
            pipeline.send(more.get());
            Thread.sleep(random.nextInt(700));
            workers.forEach(WeirProcess::kill);
            table(pipeline, false, settings).ingest();
            assertHas(pipeline, sent.get() - sent.get() / 1000);
            assertThat(pipeline.ok("dead-letters", pipeline.table, "--json").json())
                    .map(letter -> letter.path("value").asText())
                    .hasSize((int) sent.get() / 1000)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void rowsAndDeadLettersKeepTheirOrigin() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 2)) {
            String[] lines = {
                "format: json",
                "columns: {id: bigint}",
                "partition_by: {dt: day(kafka_timestamp)}",
                "kafka_columns: true",
                "shuffle: true"
            };
            pipeline.table(lines)
                    .config(Files.readString(directory.resolve("weir.yaml"))
                            .replace("topic: " + pipeline.name, "topic_pattern: '.*\\b" + pipeline.name + "\\b.*'"));
            Pipeline.sendRecords(Stream.of(
                            "{\"id\":1}",
                            "{\"id\":2,\"more\":{\"a\":1}}",
                            null,
                            "{\"id\":3,\"n\":\"x\",\"pad\":\"" + "x".repeat(950_000) + "\"}",
                            "{\"id\":\"four\"}")
                    .map(value -> new ProducerRecord<>(
                            pipeline.name,
                            1,
                            86_400_000L,
                            "k".getBytes(UTF_8),
                            value == null ? null : value.getBytes(UTF_8),
                            List.of(new RecordHeader("h", "v".getBytes(UTF_8)), new RecordHeader("none", null)))));
            Pipeline.sendRecords(Stream.of(
                    new ProducerRecord<>(pipeline.name, 1, 3 * 86_400_000L, null, "{\"id\":5}".getBytes(UTF_8))));
            pipeline.ok("check");
            JsonNode report = pipeline.ingest();
            assertThat(List.of("rows", "dead_letters", "tombstones"))
                    .map(name -> report.path(name).asInt())
                    .containsExactly(4, 1, 1);
            String origin =
                    "SELECT id, kafka_topic, kafka_partition, kafka_offset, epoch(kafka_timestamp)::int, kafka_key::text, kafka_headers::text FROM t ";
            String rest = "|86400|k|[{'key': h, 'value': v}, {'key': none, 'value': NULL}]";
            assertThat(pipeline.rows(origin + "WHERE id < 5 ORDER BY id"))
                    .containsExactly(
                            "1|" + pipeline.name + "|1|0" + rest,
                            "2|" + pipeline.name + "|1|1" + rest,
                            "3|" + pipeline.name + "|1|3" + rest);
            assertThat(pipeline.row("SELECT id FROM t WHERE kafka_key IS NULL")).isEqualTo("5");
            assertThat(pipeline.ok("dead-letters", pipeline.table, "--json")
                            .json()
                            .get(0)
                            .toString())
                    .contains(
                            "\"topic\":\"" + pipeline.name + "\",\"partition\":1,\"offset\":4,\"timestamp\":86400000",
                            "\"key\":\"aw==\"",
                            "[{\"key\":\"h\",\"value\":\"dg==\"},{\"key\":\"none\",\"value\":null}]");
            assertThat(pipeline.status().path("lag").asInt()).isZero();

            pipeline.ok("sync", "--once");
            assertThat(pipeline.home().resolve("dt=1970-01-02/_SUCCESS")).exists();
            assertThat(pipeline.home().resolve("dt=1970-01-04/_SUCCESS")).doesNotExist();

            pipeline.table(String.join("\n", lines), "include: [other]").ok("dead-letters", pipeline.table, "--replay");
            assertThat(pipeline.row(origin + "WHERE id IS NULL")).endsWith("|" + pipeline.name + "|1|4" + rest);
        }
    }

    @Test
    void theRightsInTheManualAreEnoughAndAMissingOneIsNamed() throws Exception {
        int port = Loopback.freePort();
        String secure = Loopback.HOST + ":" + Loopback.freePort();
        String controller = Loopback.HOST + ":" + Loopback.freePort();
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
        Map<String, String> settings = Map.of(
                "listeners",
                        "PLAINTEXT://" + Loopback.HOST + ":" + port + ",SASL_PLAINTEXT://" + secure + ",CONTROLLER://"
                                + controller,
                "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "controller.quorum.voters", "1@" + controller,
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.sasl_plaintext.plain.sasl.jaas.config", login + "user_weir=\"secret\";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS");
        try (KafkaBroker broker = KafkaBroker.start(directory.resolve("kafka"), port, settings);
                Admin root = broker.admin();
                Pipeline pipeline = new Pipeline(directory, 1)) {
            broker.createTopic("events", 1);
            pipeline.config("""
kafka:
  bootstrap.servers: %s
  security.protocol: SASL_PLAINTEXT
  sasl.mechanism: PLAIN
  sasl.jaas.config: %s username="weir" password="secret";
tables:
  %s: {topic: events, format: json, kafka_columns: true, shuffle: true}
""".formatted(secure, login, pipeline.table));
            grant(root, ResourceType.TOPIC, "events", "Read Write");
            grant(root, ResourceType.GROUP, "weir.", "Read");
            pipeline.ok(
                    "produce",
                    "--topic",
                    "events",
                    Files.write(directory.resolve("lines"), ids(0, 10).toList()).toString());
            assertThat(pipeline.run("check").out()).contains("FAILED  " + pipeline.table);

            grant(root, ResourceType.TOPIC, "weir.", "Create Read Write Delete");
            pipeline.ok("check");
            assertThat(pipeline.ingestFailure()).contains("Kafka refused the shuffle", "Transactional");

            grant(root, ResourceType.TRANSACTIONAL_ID, "weir.", "Write");
            pipeline.ingest();
            assertHas(pipeline, 10);
            assertThat(pipeline.ok("resume", pipeline.table).out()).contains("starts afresh");
        }
    }

    private static void grant(Admin root, ResourceType type, String prefix, String operations) throws Exception {
        for (String operation : operations.split(" ", -1)) {
            AclBinding right = new AclBinding(
                    new ResourcePattern(type, prefix, PatternType.PREFIXED),
                    new AccessControlEntry(
                            "User:weir", "*", AclOperation.fromString(operation), AclPermissionType.ALLOW));
            root.createAcls(List.of(right)).all().get();
            Await.until(
                    "the broker has the right",
                    () -> !root.describeAcls(right.toFilter()).values().get().isEmpty());
        }
    }

    @Test
    void offsetsThatAreMovedOrLostSkipAndRepeatNothing() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 1)) {
            TopicPartition source = new TopicPartition(pipeline.name, 0);
            table(pipeline, false).send(ids(0, 100));
            pipeline.ingest();
            table(pipeline, true).send(ids(100, 200));
            pipeline.ingest();
            String streams = group(pipeline, "\\.shuffle\\..*");
            long rows = 200;
            // To the start, past records that were never forwarded, and none at all.
            for (long offset : new long[] {0, 350, -1}) {
                pipeline.send(ids(rows, rows + 100));
                rows += 100;
                if (offset < 0) {
                    admin.deleteConsumerGroups(List.of(streams, group(pipeline, "\\.writers")))
                            .all()
                            .get();
                } else {
                    admin.alterConsumerGroupOffsets(streams, Map.of(source, new OffsetAndMetadata(offset)))
                            .all()
                            .get();
                }
                pipeline.ingest();
                assertHas(pipeline, rows);
            }

            pipeline.send(ids(500, 700));
            admin.deleteRecords(Map.of(source, RecordsToDelete.beforeOffset(600)))
                    .all()
                    .get();
            assertThat(pipeline.ingestFailure()).contains("100 records between offsets 500 and 599", "weir resume");
            assertThat(pipeline.run("check").code()).isOne();
            pipeline.ok("resume", pipeline.table);
            pipeline.ingest();
            assertHas(pipeline, 600);
        }
    }

    @Test
    void aServiceReachesNoLagPastTransactionsAndTheLossOfItsShuffleTopic() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 1);
                Producer<String, String> producer = transactional(pipeline)) {
            table(pipeline, true, "max_age: 1s")
                    .config(Files.readString(directory.resolve("weir.yaml"))
                            .replace("kafka:\n", "kafka:\n  metadata.max.age.ms: 1000\n"));
            WeirProcess worker = pipeline.start("ingest");
            for (int i = 0; i < 4; i++) {
                transact(producer, pipeline, ids(i * 10L, i * 10L + 10), i % 2 == 0);
            }
            Await.until(
                    "lag tools see the last marker passed",
                    () -> admin
                            .listConsumerGroupOffsets(group(pipeline, ""))
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .values()
                            .stream()
                            .anyMatch(offset -> offset.offset() == 44));
            assertHas(pipeline, 20);
            assertThat(metric(worker, "weir_shuffle_records_total")).isGreaterThanOrEqualTo(20);
            assertThat(metric(worker, "weir_shuffle_swept_rows_total")).isZero();

            pipeline.send(ids(100, 200));
            admin.deleteTopics(List.of(shuffleTopic(pipeline))).all().get();
            pipeline.send(ids(200, 300));
            awaitLag(pipeline);
            Await.until(
                    "the last commit is published",
                    () -> Long.parseLong(pipeline.row("SELECT count(*) FROM t")) >= 220);
            assertHas(pipeline, 220);
            Await.until("the worker reports no lag", () -> metric(worker, "weir_ingest_lag_records") == 0);

            worker.freeze();
            pipeline.send(ids(300, 400));
            admin.deleteTopics(List.of(pipeline.name)).all().get();
            Await.until(
                    "the topic is gone", () -> !admin.listTopics().names().get().contains(pipeline.name));
            Pipeline.servers().kafka().createTopic(pipeline.name, 1);
            worker.thaw();
            assertThat(worker.exitCode()).isOne();
            assertThat(worker.stderr()).contains("made again", "weir resume");
        }
    }
}
