package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Await;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real workers, killed and frozen at random. */
class ExactlyOnceTest {
    @TempDir
    Path directory;

    @Test
    void everyRecordLandsOnce() throws Exception {
        Random random = new Random(7);
        try (Pipeline pipeline = new Pipeline(directory, 6)) {
            pipeline.table(
                    "format: json",
                    "columns: {id: bigint, shard: int, text: string}",
                    "partition_by: [shard]",
                    "kafka_columns: true",
                    "file_size: 64KB",
                    "max_age: 700ms");
            List<WeirProcess> workers = new ArrayList<>(List.of(pipeline.start("ingest"), pipeline.start("ingest")));
            Orders orders = new Orders(pipeline, random);
            for (int round = 0; round < 5; round++) {
                orders.sendUntilMoreLand();
                int victim = random.nextInt(workers.size());
                orders.send();
                Thread.sleep(random.nextInt(700));
                if (round % 2 == 0) {
                    workers.set(victim, pipeline.start("ingest")).kill();
                } else {
                    // It wakes with full buffers, after another worker has landed the same records.
                    workers.get(victim).freeze();
                    orders.send();
                    Await.until(
                            "another worker takes over",
                            () -> pipeline.status().path("lag").asLong() == 0);
                    workers.get(victim).thaw();
                }
            }
            orders.sendUntilMoreLand();
            workers.forEach(WeirProcess::kill);
            pipeline.ingest();

            long bad = (orders.sent + 996) / 997;
            assertThat(pipeline.row(
                            "SELECT count(*), count(DISTINCT id), count(DISTINCT (kafka_partition, kafka_offset)), max(id) < "
                                    + orders.sent + " FROM t"))
                    .isEqualTo((orders.sent - bad + "|").repeat(3) + true);
            assertThat(pipeline.ok("dead-letters", pipeline.table, "--json").json())
                    .map(letter -> letter.path("value").asText())
                    .hasSize((int) bad)
                    .doesNotHaveDuplicates();
            assertThat(pipeline.status().path("rows").asLong()).isEqualTo(orders.sent - bad);
        }
    }

    /** One shard is busy, so that its files close while the others' rows wait. Every 997th record is bad. */
    private static final class Orders {
        final Pipeline pipeline;
        final Random random;
        long sent;

        Orders(Pipeline pipeline, Random random) {
            this.pipeline = pipeline;
            this.random = random;
        }

        void send() {
            pipeline.send(LongStream.range(sent, sent + 3000)
                    .mapToObj(id -> id % 997 == 0
                            ? "{\"id\":\"bad " + id + "\"}"
                            : "{\"id\":" + id + ",\"shard\":" + Math.max(0, random.nextInt(20) - 16) + ",\"text\":\""
                                    + random.nextLong() + "\"}"));
            sent += 3000;
        }

        void sendUntilMoreLand() throws InterruptedException {
            long before = sent;
            send();
            Await.until("rows land", () -> pipeline.status().path("rows").asLong() > before - before / 997);
        }
    }

    @Test
    void sigtermCommitsWhatIsInMemoryAndASilentTopicFlushesByAge() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 1)) {
            pipeline.table("format: json", "max_age: 1s").send("{\"id\":1}");
            WeirProcess first = pipeline.start("ingest");
            Await.until("the row lands", () -> pipeline.row("SELECT id FROM t").equals("1"));
            assertThat(first.terminate()).isZero();
            assertThat(pipeline.files()).hasSize(1);

            WeirProcess second = pipeline.table("format: json", "max_age: 1h").start("ingest");
            pipeline.send("{\"id\":2}");
            Await.until(
                    "the row is in a buffer",
                    () -> Pipeline.get(second, "/metrics").matches("(?s).*weir_buffer_memory_bytes [1-9].*"));
            assertThat(second.terminate()).isZero();
            assertThat(pipeline.rows("SELECT id FROM t")).containsExactlyInAnyOrder("1", "2");
        }
    }

    @Test
    void aBacklogOverThousandsOfPartitionsFitsASmallHeap() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 4)) {
            pipeline.table("format: json", "partition_by: [customer]");
            Random random = new Random(1);
            for (int part = 0; part < 12; part++) {
                pipeline.send(IntStream.range(part * 50_000, (part + 1) * 50_000)
                        .mapToObj(id -> "{\"id\":" + id + ",\"customer\":" + random.nextInt(3000) + ",\"text\":\""
                                + Long.toHexString(random.nextLong()).repeat(20) + "\"}"));
            }
            pipeline.startWith("-Xmx192m", "ingest", "--until-caught-up").output();
            assertThat(pipeline.row("SELECT count(*), count(DISTINCT id) FROM t"))
                    .isEqualTo("600000|600000");
            assertThat(pipeline.files()).hasSize(3000);
        }
    }
}
