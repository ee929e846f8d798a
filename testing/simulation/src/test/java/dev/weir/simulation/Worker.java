package dev.weir.simulation;

import dev.weir.columnar.type.StructType;
import dev.weir.dialect.batch.RowExpression;
import dev.weir.formats.FieldRules;
import dev.weir.formats.json.JsonFormat;
import dev.weir.ingest.TableWorker;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The product's own worker, on a simulated consumer. It decodes and commits on the process's one thread. */
final class Worker {
    static final int RECORDS = 8;
    static final int MALFORMED = 3;
    /** What {@code where} drops: a record between two rows, and the last of its topic, which no row follows. */
    static final List<String> FILTERED = List.of("old5", "new7");

    /** Enough to start, to hear of a rebalance, to find its positions and to read. */
    private static final int STEPS_TO_A_RECORD = 10;

    private static final Shaping FILTER = Shaping.of(
            new Shaping.Formula(null, RowExpression.parse("id NOT IN ('" + String.join("', '", FILTERED) + "')"), ""),
            List.of(),
            FieldRules.DEFAULT,
            StructType.EMPTY,
            List.of("json"));

    private final Table table;
    private final Random random;
    private final Topics topics;
    private SteppedWorker process;
    private TableWorker worker;

    Worker(Table table, Random random, List<String> partitions) {
        this.table = table;
        this.random = random;
        this.topics = new Topics(random, partitions);
    }

    /** Those that become rows or dead letters. */
    static List<String> records() {
        return Topics.NAMES.stream()
                .flatMap(topic -> IntStream.range(0, RECORDS).mapToObj(offset -> topic + offset))
                .filter(record -> !FILTERED.contains(record))
                .toList();
    }

    /** Reads a record or two, and commits what is due. Returns false if the ledger has them all. */
    boolean poll() throws IOException {
        if (worker == null) {
            start();
        }
        int before = topics.fetches;
        for (int i = 0; i < STEPS_TO_A_RECORD && topics.fetches == before && !worker.hasEnded(); i++) {
            step();
        }
        if (topics.fetches == before || random.nextInt(3) == 0) {
            topics.group.setIdler(random.nextInt(3) == 0 ? "idler-" + random.nextInt() : null);
            if (random.nextInt(3) == 0) {
                topics.group.expelAll();
            }
        }
        if (random.nextInt(12) == 0) {
            worker.stop();
            while (!worker.hasEnded()) {
                step();
            }
        }
        if (worker.hasEnded()) {
            String failure = String.valueOf(worker.report().failure());
            History.check(!failure.startsWith("internal error"), () -> "P1: ingest stopped: " + failure);
            dropBuffers();
        }
        return topics.ranges(Topics.NAMES).stream().anyMatch(range -> range.lag(table.lastSeen()) > 0);
    }

    /** Long rests are cut short, as news would do. */
    private void step() throws IOException {
        Duration rest = process.step();
        if (!rest.isZero() && !worker.hasEnded()) {
            table.environment().sleep(Duration.ofMillis(Math.min(100, rest.toMillis())));
        }
    }

    static TableFeed feed(TableName name, Duration maxAge, List<String> topics) {
        return feed(name, maxAge, topics, StartFrom.EARLIEST);
    }

    static TableFeed feed(TableName name, Duration maxAge, List<String> topics, StartFrom start) {
        return feed(name, maxAge, topics, start, Shaping.NONE);
    }

    private static TableFeed feed(
            TableName name, Duration maxAge, List<String> topics, StartFrom start, Shaping shaping) {
        return new TableFeed(
                TableSettings.defaults(name),
                topics,
                null,
                () -> JsonFormat.of(FieldRules.DEFAULT),
                maxAge,
                false,
                start,
                1,
                0,
                shaping);
    }

    private void start() {
        TableFeed feed = feed(
                table.name(),
                Duration.ofMillis(random.nextInt(3) > 0 ? 0 : Faults.GRACE),
                Topics.NAMES,
                StartFrom.EARLIEST,
                FILTER);
        process = new SteppedWorker(
                topics, random.nextInt(4) == 0, table.environment().clock());
        worker = process.add(table, feed);
    }

    void dropBuffers() {
        if (worker != null) {
            process.close();
            worker = null;
        }
    }
}
