package dev.weir.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.weir.base.Failures;
import dev.weir.base.Parallel;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.Secrets;
import dev.weir.cli.mirror.Discovery;
import dev.weir.cli.monitor.TableStatus;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.Breaks;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.keyed.MergePace;
import dev.weir.keyed.Staleness;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Lag counts the offsets in Kafka that are not yet in a committed file.",
        footer = "  weir status shop.orders --watch")
public final class StatusCommand extends WeirCommand {
    private static final Duration REFRESH = Duration.ofSeconds(2);
    private static final int MOST_IN_FULL = 10;
    private static final int READERS = 8;

    @Parameters(arity = "0..1", paramLabel = "TABLE", description = "Default: every table.")
    private @Nullable String name;

    @Option(names = "--watch", description = "Show it again every two seconds.")
    private boolean watch;

    @Option(names = "--all", description = "Of more than 10 tables, list every one, and not only the worst 20.")
    private boolean all;

    /** Kafka's answers for one round. */
    private record Cluster(
            Map<String, List<LogRange>> ranges,
            Map<String, String> refusals,
            @Nullable String problem) {
        List<LogRange> of(TableFeed feed, Head head) {
            Stream<String> topics = feed.topicPattern() == null
                    ? feed.topics().stream()
                    : ranges.keySet().stream().filter(feed.subscription().asMatchPredicate());
            return topics.flatMap(topic -> ranges.getOrDefault(topic, List.of()).stream())
                    .map(range -> range.knownTo(head))
                    .toList();
        }
    }

    private @Nullable Discovery discovery;

    @Override
    protected int run(Session session) throws IOException, InterruptedException {
        CountDownLatch stopped = new CountDownLatch(watch ? 1 : 0);
        if (watch) {
            session.onStop(stopped::countDown);
        }
        do {
            show(session);
        } while (!stopped.await(REFRESH.toMillis(), TimeUnit.MILLISECONDS));
        return DONE;
    }

    private void show(Session session) throws IOException {
        String problem = discover(session);
        List<TableName> names = names(session);
        // Before Kafka is asked, so that no offset in a head is later than the ranges.
        Map<TableName, Head> heads = new ConcurrentHashMap<>();
        Parallel.forEach(
                names,
                READERS,
                table -> heads.put(table, landing(session, table).head()));
        Cluster cluster = ask(session, names, problem);
        Map<TableName, StatusReport> reports = new ConcurrentSkipListMap<>();
        Parallel.forEach(
                names,
                READERS,
                table -> reports.put(table, read(session, table, requireNonNull(heads.get(table)), cluster)));
        if (watch && !session.json() && Boolean.getBoolean("weir.terminal")) {
            session.out().print("\033[H\033[2J");
        }
        cluster.refusals.forEach((topic, why) -> session.print(
                () -> "PROBLEM  topic " + topic + ": " + Text.printable(why),
                () -> Json.of(Map.of("topic", topic, "problems", List.of(why)))));
        if (session.json()) {
            reports.values().forEach(report -> session.out().println(report.json()));
        } else if (reports.isEmpty()) {
            session.out().println("no tables in " + session.warehouse().root());
        } else if (reports.size() > MOST_IN_FULL) {
            session.out().println(new StatusSummary(List.copyOf(reports.values())).text(all));
        } else {
            reports.values().stream()
                    .sorted(StatusSummary.WORST_FIRST)
                    .forEach(report -> session.print(report::text, report::json));
        }
    }

    /** Finds the tables that no worker has found yet. Returns what kept Kafka from answering, if anything. */
    private @Nullable String discover(Session session) throws IOException {
        TableName one = name == null ? null : Session.tableName(name);
        if (session.config().tables().open().isEmpty()
                || (one != null && (!session.config().tables().couldBind(one) || isFed(session, one)))) {
            return null;
        }
        try {
            discovery = discovery == null ? session.newDiscovery(false) : discovery;
            discovery.look(feed -> {});
            return null;
        } catch (WeirException e) {
            return Secrets.hide(Failures.describe(e));
        }
    }

    private Cluster ask(Session session, List<TableName> names, @Nullable String problem) throws IOException {
        if (problem != null) {
            return new Cluster(Map.of(), Map.of(), problem);
        }
        try {
            Set<String> topics = new TreeSet<>();
            for (TableName table : names) {
                TableFeed feed = session.tables().feed(landing(session, table).name());
                topics.addAll(feed == null ? List.of() : feed.topics(session.kafka()));
            }
            List<LogRange> ranges =
                    topics.isEmpty() ? List.of() : session.kafka().ranges(topics);
            return new Cluster(
                    ranges.stream()
                            .collect(groupingBy(range -> range.partition().topic())),
                    discovery == null || name != null ? Map.of() : discovery.refusals(),
                    null);
        } catch (WeirException e) {
            return new Cluster(Map.of(), Map.of(), Secrets.hide(Failures.describe(e)));
        }
    }

    private static boolean isFed(Session session, TableName table) throws IOException {
        return session.tables().feed(session.tables().landingOf(table)) != null;
    }

    private static Table landing(Session session, TableName table) throws IOException {
        return session.warehouse().table(session.tables().landingOf(table));
    }

    private List<TableName> names(Session session) throws IOException {
        if (name != null) {
            TableName one = Session.tableName(name);
            return List.of(isFed(session, one) ? one : session.table(name).name());
        }
        Set<TableName> names = new TreeSet<>();
        session.tables().feeds().forEach(feed -> names.add(feed.table().name()));
        session.warehouse().tables().forEach(table -> names.add(table.name()));
        names.addAll(session.tables().keyedTables().keySet());
        if (!session.json()) {
            List.copyOf(names).stream()
                    .filter(ChangeTable::canServe)
                    .map(ChangeTable::of)
                    .forEach(names::remove);
        }
        return List.copyOf(names);
    }

    private static StatusReport read(Session session, TableName name, Head landed, Cluster cluster) throws IOException {
        Table table = session.warehouse().table(name);
        Snapshot snapshot = table.snapshot();
        Table landing = landing(session, name);
        MergePace pace = session.tables().paceOf(name);
        Staleness staleness = landing.name().equals(name) ? null : Staleness.of(session.warehouse(), name);
        TableFeed feed = session.tables().feed(landing.name());
        List<String> problems = new ArrayList<>(staleness == null ? List.of() : staleness.problems());
        Long lag = null;
        if (feed != null) {
            try {
                landing.requireFeedable();
            } catch (WeirException e) {
                problems.add(Failures.describe(e));
            }
        }
        if (feed != null && cluster.problem != null) {
            problems.add(cluster.problem);
        } else if (feed != null) {
            List<LogRange> ranges = cluster.of(feed, landed);
            Head later = landing.head();
            lag = ranges.stream().mapToLong(range -> range.lag(later)).sum();
            new Breaks(landed, ranges, later, Map.of())
                    .descriptions()
                    .forEach(problem -> problems.add(problem + "; see weir resume"));
            if (ranges.isEmpty()) {
                problems.add("its topic does not exist");
            }
        }
        return new StatusReport(
                table,
                snapshot.version(),
                landed,
                TableStatus.of(session.tables().settings(name), new TableView(table, snapshot)),
                snapshot.head().exists() ? session.catalog().state(table).away().size() : 0,
                table.historyBytes(),
                lag,
                staleness == null
                        ? null
                        : new StatusReport.Merging(
                                staleness.pending(),
                                pace == null ? Instant.EPOCH : pace.nextMerge(new TableView(table, snapshot))),
                problems);
    }
}
