package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.Secrets;
import dev.weir.cli.monitor.TableStatus;
import dev.weir.cli.terminal.Text;
import dev.weir.columnar.WeirException;
import dev.weir.ingest.TableFeed;
import dev.weir.ingest.kafka.Breaks;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Lag counts the offsets in Kafka that are not yet in a committed file.",
        footer = "  weir status shop.orders --watch")
public final class StatusCommand extends WeirCommand {
    private static final Duration REFRESH = Duration.ofSeconds(2);
    private static final int BAR_WIDTH = 30;

    @Parameters(arity = "0..1", paramLabel = "TABLE", description = "Default: every table.")
    private @Nullable String name;

    @Option(names = "--watch", description = "Show it again every two seconds.")
    private boolean watch;

    /** @param lag null if it is unknown, or if Kafka does not feed the table */
    private record Row(
            Table table,
            Head head,
            TableStatus files,
            int rewriting,
            @Nullable Long lag,
            List<String> problems) {}

    private @Nullable String kafkaProblem;

    @Override
    protected int run(Session session) throws IOException, InterruptedException {
        CountDownLatch stopped = new CountDownLatch(watch ? 1 : 0);
        if (watch) {
            session.onStop(stopped::countDown);
        }
        do {
            kafkaProblem = null;
            List<Row> rows = new ArrayList<>();
            for (TableName table : names(session)) {
                rows.add(read(session, session.warehouse().table(table)));
            }
            if (watch && !session.json() && Boolean.getBoolean("weir.terminal")) {
                session.out().print("\033[H\033[2J");
            }
            if (rows.isEmpty() && !session.json()) {
                session.out().println("no tables in " + session.warehouse().root());
            }
            rows.forEach(row -> session.print(() -> text(row), () -> json(row)));
        } while (!stopped.await(REFRESH.toMillis(), TimeUnit.MILLISECONDS));
        return DONE;
    }

    private Collection<TableName> names(Session session) throws IOException {
        if (name != null) {
            TableName one = Session.tableName(name);
            return List.of(
                    session.config().feed(one) != null
                            ? one
                            : session.table(name).name());
        }
        Set<TableName> names = new TreeSet<>();
        session.config().feeds().forEach(feed -> names.add(feed.table().name()));
        session.warehouse().tables().forEach(table -> names.add(table.name()));
        return names;
    }

    private Row read(Session session, Table table) throws IOException {
        Snapshot snapshot = table.ledger().snapshot();
        TableFeed feed = session.config().feed(table.name());
        List<String> problems = new ArrayList<>();
        Long lag = null;
        if (feed != null && kafkaProblem == null) {
            try {
                List<LogRange> ranges = feed.ranges(session.kafka());
                Head later = table.ledger().head();
                lag = ranges.stream().mapToLong(range -> range.lag(later)).sum();
                new Breaks(snapshot.head(), ranges, later, Map.of())
                        .descriptions()
                        .forEach(problem -> problems.add(problem + "; see weir resume"));
                if (ranges.isEmpty()) {
                    problems.add("its topic does not exist");
                }
            } catch (WeirException e) {
                kafkaProblem = Secrets.hide(describe(e));
            }
        }
        if (feed != null && kafkaProblem != null) {
            problems.add(kafkaProblem);
        }
        return new Row(
                table,
                snapshot.head(),
                TableStatus.of(session.config().settings(table.name()), snapshot),
                snapshot.head().exists() ? session.catalog().awayFromHome(table).size() : 0,
                lag,
                problems);
    }

    private static String text(Row row) {
        TableStatus files = row.files;
        List<List<String>> lines = new ArrayList<>();
        row.problems.forEach(problem -> lines.add(List.of("", "PROBLEM", problem)));
        if (row.lag != null) {
            lines.add(List.of("", "lag", Text.count(row.lag, "record")));
        }
        lines.add(List.of(
                "",
                "last rows",
                files.appendedMillis() == 0
                        ? "none yet"
                        : Text.duration(Duration.ofMillis(System.currentTimeMillis() - files.appendedMillis()))
                                + " ago"));
        lines.add(List.of(
                "",
                "rows",
                Text.count(files.rows()) + " in " + Text.count(files.partitions(), "partition")
                        + (row.rewriting == 0 ? "" : ", " + row.rewriting + " under rewrite")));
        lines.add(List.of(
                "",
                "dead letters",
                Text.count(row.head.deadLetterCount())
                        + (row.head.tombstones() == 0
                                ? ""
                                : ", and " + Text.count(row.head.tombstones(), "tombstone"))));
        lines.add(List.of(
                "",
                "files",
                Text.count(files.files()) + ", " + Text.bytes(files.bytes())
                        + (files.smallFiles() == 0
                                ? ""
                                : "; compaction could merge away " + Text.count(files.smallFiles()))));
        long most = LongStream.of(files.histogram()).max().orElse(0);
        for (int i = 0; most > 0 && i < files.histogram().length; i++) {
            long count = files.histogram()[i];
            lines.add(List.of(
                    "",
                    "  " + bucket(i),
                    (count == 0 ? "" : "#".repeat((int) Math.max(1, count * BAR_WIDTH / most)) + " ")
                            + Text.count(count)));
        }
        return row.table + "  " + row.table.layout().location() + "\n" + Text.table(lines);
    }

    private static String bucket(int index) {
        List<Long> bounds = TableStatus.SIZE_BOUNDS;
        return index < bounds.size() - 1
                ? "< " + Text.bytes(bounds.get(index))
                : ">= " + Text.bytes(bounds.get(index - 1));
    }

    private static JsonNode json(Row row) {
        TableStatus files = row.files;
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("table", row.table.toString())
                .put("location", row.table.layout().location())
                .put("version", row.head.version())
                .put("lag", row.lag)
                .put(
                        "last_append",
                        files.appendedMillis() == 0
                                ? null
                                : Instant.ofEpochMilli(files.appendedMillis()).toString())
                .put("rows", files.rows())
                .put("partitions", files.partitions())
                .put("files", files.files())
                .put("bytes", files.bytes())
                .put("small_files", files.smallFiles())
                .put("partitions_under_rewrite", row.rewriting)
                .put("dead_letters", row.head.deadLetterCount())
                .put("tombstones", row.head.tombstones());
        ObjectNode sizes = json.putObject("file_sizes");
        IntStream.range(0, files.histogram().length).forEach(i -> sizes.put(bucket(i), files.histogram()[i]));
        row.problems.forEach(json.putArray("problems")::add);
        return json;
    }
}
