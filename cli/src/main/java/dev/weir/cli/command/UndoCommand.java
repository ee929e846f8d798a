package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.base.Text;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.sync.CatalogReaders;
import dev.weir.table.Commit;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.TableName;
import dev.weir.table.history.Undo;
import java.io.IOException;
import java.time.Instant;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Takes back the last statement, load or retention pass, a DROP included, within keep_history. Rows that have landed since stay. Run it again to take back the one before.",
        footer = "  weir undo shop.orders --dry-run")
public final class UndoCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE")
    private String name = "";

    @Option(names = "--dry-run", description = "Say what would be taken back, and change nothing.")
    private boolean dryRun;

    @Override
    protected int run(Session session) throws IOException {
        TableName table = Session.tableName(name);
        WriteContext context = session.newContext(dryRun);
        Undo.Result result = Undo.run(context, table);
        session.print(() -> text(table, result), () -> json(table, result));
        try {
            context.show(context.report("UNDO", table));
            return DONE;
        } catch (CatalogReaders.NotYetVisible e) {
            LoggerFactory.getLogger(UndoCommand.class).error("{}", e.getMessage());
            return NOT_YET_VISIBLE;
        }
    }

    private String text(TableName table, Undo.Result result) {
        Commit.Counts counts = result.counts();
        long gained = counts.rowsAdded() - counts.rowsRemoved();
        return (dryRun ? "would undo " : "undid ") + result.edit() + " of " + table + ": "
                + (gained == 0
                        ? "as many rows"
                        : Text.count(Math.abs(gained), "row") + (gained > 0 ? " more" : " fewer"))
                + ", " + Text.count(counts.filesAdded(), "file") + " restored, " + Text.count(counts.filesRemoved())
                + " retired"
                + (dryRun ? " (dry run: nothing was changed)" : "");
    }

    private JsonNode json(TableName table, Undo.Result result) {
        return Json.about(table)
                .put("undone_version", result.edit().version())
                .put("kind", result.edit().kind())
                .put("time", Instant.ofEpochMilli(result.edit().timeMillis()).toString())
                .put("dry_run", dryRun)
                .setAll(Json.of(result.counts()));
    }
}
