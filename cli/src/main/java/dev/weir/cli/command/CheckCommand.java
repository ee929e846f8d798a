package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.base.Failures;
import dev.weir.base.Task;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.Config;
import dev.weir.cli.config.Secrets;
import dev.weir.cli.config.TableEntries;
import dev.weir.cli.mirror.Discovery;
import dev.weir.formats.Payload;
import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.landing.Rehearsal;
import dev.weir.ingest.shuffle.ShuffleTopic;
import dev.weir.keyed.Staleness;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
        description = "Says what to fix, and exits 1 if there is anything. It lands no record and creates no table.",
        footer = "  weir check -c weir.yaml")
public final class CheckCommand extends WeirCommand {
    private static final int SAMPLE = 1000;
    private static final int ROW_WIDTH = 400;

    private record Finding(String check, boolean ok, String detail) {}

    private boolean failed;

    @Override
    protected int run(Session session) throws IOException {
        Config config = session.config();
        long templates = config.tables().open().stream()
                .filter(TableEntries.Open::isTemplate)
                .count();
        report(
                session,
                "config",
                () -> config.file() + ", "
                        + Text.count(config.tables().declared().size(), "table")
                        + (templates == 0 ? "" : ", " + Text.count(templates, "template")));
        boolean kafka = config.hasKafka()
                && report(
                        session,
                        "kafka",
                        () -> config.kafka().get("bootstrap.servers") + ", "
                                + Text.count(session.kafka().topics().size(), "topic"));
        SchemaRegistry registry = config.registry();
        if (registry != null) {
            report(session, "registry", registry::probe);
        }
        boolean store = report(session, "store", () -> session.warehouse().probe());
        if (config.metastore() != null) {
            report(session, "metastore", () -> String.valueOf(session.catalog().probe()));
        }
        if (kafka && store && !config.tables().open().isEmpty()) {
            checkTopics(session);
        }
        for (TableFeed feed : kafka && store ? session.tables().feeds() : List.<TableFeed>of()) {
            List<JsonNode> rows = new ArrayList<>();
            report(session, feed.table().name().toString(), rows, () -> {
                Rehearsal.Findings findings = checkTable(session, feed);
                rows.addAll(findings.rows());
                return findings.summary();
            });
        }
        for (TableName keyed :
                store ? new TreeSet<>(session.tables().load().keyedTables().keySet()) : Set.<TableName>of()) {
            report(session, keyed.toString(), () -> checkKeyed(Staleness.of(session.warehouse(), keyed)));
        }
        return failed ? FAILED : DONE;
    }

    private void checkTopics(Session session) {
        Discovery discovery = session.newDiscovery(false);
        boolean looked = report(session, "topics", () -> {
            List<TableFeed> found = new ArrayList<>();
            discovery.look(found::add);
            return Text.count(found.size(), "table") + " found";
        });
        if (looked) {
            discovery.refusals().forEach((topic, why) -> fail(session, "topic " + topic, why));
            discovery
                    .entriesWithNoTopic()
                    .forEach(entry -> fail(
                            session,
                            entry.toString(),
                            "no topic matches; correct topic or topic_pattern, which must match a whole name"));
        }
    }

    private void fail(Session session, String subject, String why) {
        report(session, subject, () -> {
            throw new WeirException(why);
        });
    }

    private boolean report(Session session, String subject, Task.Call<String> check) {
        return report(session, subject, List.of(), check);
    }

    /**
     * @param rows to show below it, once the check has run
     * @param check returns what it found to be in order
     */
    private boolean report(Session session, String subject, List<JsonNode> rows, Task.Call<String> check) {
        boolean ok = false;
        String finding;
        try {
            finding = check.run();
            ok = true;
        } catch (IOException | WeirException e) {
            finding = Failures.describe(e);
        }
        failed |= !ok;
        String detail = Secrets.hide(finding);
        Finding result = new Finding(subject, ok, detail);
        String line = (ok ? "ok      " : "FAILED  ") + subject + ": " + Text.printable(detail)
                + rows.stream()
                        .map(row -> "\n          " + Text.printable(shortened(row.toString())))
                        .collect(Collectors.joining());
        session.print(
                () -> line,
                () -> rows.isEmpty() ? Json.of(result) : Json.of(result).putPOJO("rows", rows));
        return ok;
    }

    private static String shortened(String row) {
        return row.length() <= ROW_WIDTH ? row : row.substring(0, ROW_WIDTH) + "...";
    }

    private static String checkKeyed(Staleness staleness) {
        if (!staleness.problems().isEmpty()) {
            throw new WeirException(String.join(". Also, ", staleness.problems()));
        }
        return Text.count(staleness.pending(), "change") + " to merge";
    }

    private static Rehearsal.Findings checkTable(Session session, TableFeed feed) throws IOException {
        KafkaAccess kafka = session.kafka();
        List<Payload> sample = feed.sample(kafka, SAMPLE);
        Table table = session.warehouse().table(feed.table().name());
        table.requireFeedable();
        feed.breaks(kafka, table, Map.of()).requireNone(feed.table().name(), "");
        if (feed.shuffles()) {
            new ShuffleTopic(table, kafka).rehearse(feed.shuffleLanes());
        }
        return Rehearsal.of(
                feed, table.head().definition(), sample, session.config().catalogLimits());
    }
}
