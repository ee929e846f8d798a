package dev.weir.cli.command;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.compactor.Compactor;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.keyed.Merger;
import dev.weir.table.Table;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Nothing before it can be undone or read afterwards. It can be stopped at any point, and run again.",
        footer = "  weir purge shop.customers")
public final class PurgeCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE", description = "It may have been dropped.")
    private String table = "";

    @Option(names = "--now", description = "Do not wait for the grace period. Queries that are running may fail.")
    private boolean now;

    @Override
    protected int run(Session session) throws IOException {
        TableName given = Session.tableName(table);
        TableName name = requireNonNullElse(ChangeTable.keyedTableOf(given), given);
        WriteContext context = session.newContext(false);
        List<String> unreached = new ArrayList<>(
                new Merger(context, session.tables().load().keyedTables(), session.meters()).eraseKeys(name));
        new Compactor(context, session.meters()).scrub(name);
        unreached.addAll(session.catalog().purge(name, now));
        TableFeed feed = session.tables().feed(session.tables().landingOf(name));
        if (feed != null && feed.shuffles()) {
            unreached.add("its shuffle topic, until Kafka's retention removes the records");
        }
        session.budget().scratch().sweep();
        Table purged = session.warehouse().table(name);
        session.print(
                () -> name + " is purged. Deleted values may still be in:\n  - " + String.join("\n  - ", unreached),
                () -> {
                    ObjectNode report = Json.about(purged);
                    unreached.forEach(report.putArray("unreached")::add);
                    return report;
                });
        return DONE;
    }
}
