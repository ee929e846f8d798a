package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Parallel;
import dev.weir.base.SpareCores;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.formats.Conventions;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Committable;
import dev.weir.ingest.landing.Cursor;
import dev.weir.ingest.landing.Landing;
import dev.weir.ingest.landing.SharedRecords;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that are handed the same records, on one core or several, with no Kafka. */
class SharedDecodingTest {
    private static final DuckDb DUCK = new DuckDb();
    private static final List<String> ALIKE = List.of(
            "",
            "where: id % 3 = 0, partition_by: [kind], kafka_columns: true",
            "where: kind = 'b', computed: {h: md5(email), city: who.city}, exclude: [email]");
    private static final List<String> UNLIKE = List.of(
            "exclude: [email]",
            "exclude: [late, who.age]",
            "include: [id], where: who.age > 30",
            "columns: {n: string}",
            "rename: {kind: sort}");

    @TempDir
    Path directory;

    private final AtomicLong decoded = new AtomicLong();
    private final Set<String> threads = ConcurrentHashMap.newKeySet();
    private int padding;
    private int spareCores;

    @Test
    void eachRecordIsDecodedOnce() throws IOException {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = records(new Random(1), 10_000, false);
        land("shared", ALIKE, records, true, 1);
        // Each table also tries its first sample.
        assertThat(decoded.get()).isBetween(10_000L, 10_000L + 3 * 900);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aTableLandsWhatItWouldAlone(long seed) throws IOException {
        List<String> tables = new ArrayList<>(ALIKE);
        tables.addAll(UNLIKE);
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = records(new Random(seed), 9000, true);
        assertThat(land("shared", tables, records, true, seed)).isEqualTo(land("alone", tables, records, false, seed));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void severalCoresLandTheSameRowsInAsManyFiles(boolean share) throws IOException {
        List<String> tables = List.of("file_size: 100KB", ALIKE.get(1), "partition_by: [kind], compression: zstd");
        padding = 300;
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = records(new Random(4), 12_000, true);
        List<String> onOne = land("one", tables, records, share, 4);
        spareCores = 3;
        assertThat(land("several", tables, records, share, 4)).isEqualTo(onOne);
        assertThat(threads).contains("parallel");
        assertThat(fileCount("several")).isEqualTo(fileCount("one"));
    }

    private long fileCount(String name) throws IOException {
        try (Stream<Path> files = Files.walk(directory.resolve(name))) {
            return files.filter(file -> file.toString().endsWith(".parquet")).count();
        }
    }

    private List<ConsumerRecord<ByteBuffer, ByteBuffer>> records(Random random, int count, boolean untidy) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
        for (long offset = 0; records.size() < count; offset++) {
            int luck = untidy && offset > 1000 ? random.nextInt(300) : -1;
            String value = "{'id':%d,'kind':'%s','email':'e%d','n':%s,'who':{'city':'c%d','age':%d},'tags':[%s]%s}"
                    .formatted(
                            offset,
                            random.nextBoolean() ? "a" : "b",
                            offset,
                            luck == 0 ? "{}" : luck == 4 ? "null" : "7",
                            random.nextInt(9),
                            random.nextInt(60),
                            random.nextBoolean() ? "" : "'x','y'",
                            luck == 1 && offset > 5000 ? ",'late':true" : "");
            byte[] bytes = (value + " ".repeat(padding))
                    .replace('\'', '"')
                    .substring(luck == 2 ? 5 : 0)
                    .getBytes(UTF_8);
            if (luck != 5) {
                records.add(new ConsumerRecord<>("t", 0, offset, null, luck == 3 ? null : ByteBuffer.wrap(bytes)));
            }
        }
        return records;
    }

    /** Returns what each table would commit. One starts ahead of the others, and they run on threads of their own. */
    private List<String> land(
            String name,
            List<String> tables,
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
            boolean share,
            long seed)
            throws IOException {
        Path home = Files.createDirectory(directory.resolve(name));
        StringBuilder config = new StringBuilder("kafka: {bootstrap.servers: '127.0.0.1:1'}\nwarehouse: w\ntables:\n");
        for (int i = 0; i < tables.size(); i++) {
            config.append("  t%d: {topic: t, format: json, %s}\n".formatted(i, tables.get(i)));
        }
        Path file = Files.writeString(home.resolve("weir.yaml"), config);
        try (Session session = new Session(file, Map.of(), new PrintWriter(Writer.nullWriter()), false)) {
            MemoryBudget budget = new MemoryBudget(256 << 20, session.budget().scratch(), new SpareCores(spareCores));
            List<Taker> takers = new ArrayList<>();
            for (TableFeed feed : session.tables().feeds()) {
                takers.add(new Taker(session, budget, counted(feed), takers.size() == 1 ? 10 : 0));
            }
            Random random = new Random(seed);
            for (int from = 0, to; from < records.size(); from = to) {
                to = Math.min(
                        records.size(),
                        from + (from == 0 ? 900 : 1 + random.nextInt(random.nextBoolean() ? 50 : 4096)));
                SharedRecords poll = new SharedRecords(records.subList(from, to), share ? takers.size() : 1);
                long next = records.get(to - 1).offset() + 1;
                Parallel.forEach(takers, padding > 0 ? 1 : 3, taker -> {
                    taker.landing.offer(poll.fetched(taker.cursor, next));
                    taker.landing.land(false);
                });
            }
            List<String> results = new ArrayList<>();
            for (Taker taker : takers) {
                results.add(taker.result(
                        Files.createDirectory(home.resolve("out" + results.size())),
                        records.get(records.size() - 1).offset() + 1));
            }
            return results;
        }
    }

    private static final class Taker {
        final List<Committable> ready = new ArrayList<>();
        final Landing landing;
        final Cursor cursor;
        final long start;

        Taker(Session session, MemoryBudget budget, TableFeed feed, long start) throws IOException {
            this.start = start;
            landing = new Landing(
                    session.warehouse().table(feed.table().name()), feed, budget, null, ready::add, letter -> {});
            cursor = new Cursor(
                    new LogRange(new TopicPartition("t", 0), "id", 0, 0, 0), OffsetSet.below(start), false, 0);
            landing.track(cursor);
        }

        String result(Path out, long end) throws IOException {
            try (landing) {
                landing.flush(true);
            }
            Committable all = Committable.merge(ready);
            assertThat(all.sources().get(0).offsets()).isEqualTo(OffsetSet.range(start, end));
            for (int i : IntStream.range(0, all.files().size()).toArray()) {
                try (OutputStream file = Files.newOutputStream(out.resolve(i + ".parquet"))) {
                    all.files().get(i).file().writeTo(file);
                }
            }
            all.release();
            assertThat(all.rows()).isPositive();
            return List.of(
                            all.rows(),
                            all.filtered(),
                            all.tombstones(),
                            all.deadLetters().size()) + " "
                    + DUCK.rows("SELECT sum(hash(r)), any_value(typeof(r)) FROM read_parquet('" + out
                            + "/*.parquet', union_by_name = true) r");
        }
    }

    private TableFeed counted(TableFeed feed) {
        return new TableFeed(
                feed.table(),
                feed.topics(),
                null,
                () -> new Counting(feed.format().get(), decoded, threads),
                feed.maxAge(),
                feed.kafkaColumns(),
                feed.startFrom(),
                1,
                0,
                feed.shaping());
    }

    private record Counting(RecordFormat format, AtomicLong decoded, Set<String> threads) implements RecordFormat {
        @Override
        public int sampleSize() {
            return format.sampleSize();
        }

        @Override
        public StructType widen(StructType columns, Set<String> reserved, List<? extends Payload> sample) {
            return format.widen(columns, reserved, sample);
        }

        @Override
        public RecordDecoder decoder(Batch batch, Conventions conventions) {
            RecordDecoder decoder = format.decoder(batch, conventions);
            return (payload, row) -> {
                decoded.incrementAndGet();
                threads.add(Thread.currentThread().getName());
                return decoder.decode(payload, row);
            };
        }
    }
}
