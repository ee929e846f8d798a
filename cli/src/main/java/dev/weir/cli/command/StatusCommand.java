package dev.weir.cli.command;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.Secrets;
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
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Lag counts the offsets in Kafka that are not yet in a committed file.",
        footer = "  weir status shop.orders --watch")
public final class StatusCommand extends WeirCommand {
    private static final Duration REFRESH = Duration.ofSeconds(2);

    @Parameters(arity = "0..1", paramLabel = "TABLE", description = "Default: every table.")
    private @Nullable String name;

    @Option(names = "--watch", description = "Show it again every two seconds.")
    private boolean watch;

    private @Nullable String kafkaProblem;

    @Override
    protected int run(Session session) throws IOException, InterruptedException {
        CountDownLatch stopped = new CountDownLatch(watch ? 1 : 0);
        if (watch) {
            session.onStop(stopped::countDown);
        }
        do {
            kafkaProblem = null;
            List<StatusReport> rows = new ArrayList<>();
            for (TableName table : names(session)) {
                rows.add(read(session, session.warehouse().table(table)));
            }
            if (watch && !session.json() && Boolean.getBoolean("weir.terminal")) {
                session.out().print("\033[H\033[2J");
            }
            if (rows.isEmpty() && !session.json()) {
                session.out().println("no tables in " + session.warehouse().root());
            }
            rows.forEach(row -> session.print(row::text, row::json));
        } while (!stopped.await(REFRESH.toMillis(), TimeUnit.MILLISECONDS));
        return DONE;
    }

    private Collection<TableName> names(Session session) throws IOException {
        if (name != null) {
            TableName one = Session.tableName(name);
            boolean fed = session.tables().feed(session.tables().landingOf(one)) != null;
            return List.of(fed ? one : session.table(name).name());
        }
        Set<TableName> names = new TreeSet<>();
        session.tables().feeds().forEach(feed -> names.add(feed.table().name()));
        session.warehouse().tables().forEach(table -> names.add(table.name()));
        names.addAll(session.tables().keyedTables().keySet());
        if (!session.json()) {
            List.copyOf(names).forEach(keyed -> names.remove(ChangeTable.of(keyed)));
        }
        return names;
    }

    private StatusReport read(Session session, Table table) throws IOException {
        Snapshot snapshot = table.snapshot();
        Table changes = session.warehouse().table(ChangeTable.of(table.name()));
        MergePace pace = session.tables().paceOf(table.name());
        Staleness staleness =
                session.tables().isKeyed(table.name()) ? Staleness.of(session.warehouse(), table.name()) : null;
        Table landing = staleness == null ? table : changes;
        Head landed = landing.head();
        TableFeed feed = session.tables().feed(landing.name());
        List<String> problems = new ArrayList<>(staleness == null ? List.of() : staleness.problems());
        if (feed != null) {
            try {
                landing.requireFeedable();
            } catch (WeirException e) {
                problems.add(Failures.describe(e));
            }
        }
        Long lag = null;
        if (feed != null && kafkaProblem == null) {
            try {
                List<LogRange> ranges = feed.ranges(session.kafka(), landed);
                Head later = landing.head();
                lag = ranges.stream().mapToLong(range -> range.lag(later)).sum();
                new Breaks(landed, ranges, later, Map.of())
                        .descriptions()
                        .forEach(problem -> problems.add(problem + "; see weir resume"));
                if (ranges.isEmpty()) {
                    problems.add("its topic does not exist");
                }
            } catch (WeirException e) {
                kafkaProblem = Secrets.hide(Failures.describe(e));
            }
        }
        if (feed != null && kafkaProblem != null) {
            problems.add(kafkaProblem);
        }
        return new StatusReport(
                table,
                snapshot.version(),
                landed,
                TableStatus.of(session.tables().settings(table.name()), snapshot),
                snapshot.head().exists() ? session.catalog().state(table).away().size() : 0,
                lag,
                staleness == null
                        ? null
                        : new StatusReport.Merging(
                                staleness.pending(),
                                pace == null ? Instant.EPOCH : pace.nextMerge(new TableView(table, snapshot))),
                problems);
    }
}
