package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.base.Text;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.table.Commit;
import dev.weir.table.Table;
import dev.weir.table.history.CommitLines;
import dev.weir.table.history.Past;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Newest first, with times in UTC. A run of appends, compactions or keyed merges is one line. A state that can be read is reached with FOR SYSTEM_VERSION AS OF in weir sql.",
        footer = "  weir history shop.orders")
public final class HistoryCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE")
    private String name = "";

    @Override
    protected int run(Session session) throws IOException {
        Table table = session.warehouse().table(Session.tableName(name));
        List<CommitLines.Line> lines = CommitLines.of(Past.of(table));
        if (session.json()) {
            lines.forEach(line -> session.out().println(json(table, line)));
        } else {
            List<List<String>> rows =
                    new ArrayList<>(List.of(List.of("VERSION", "TIME", "KIND", "ROWS", "FILES", "READ", "UNDO")));
            lines.forEach(line -> rows.add(text(line)));
            session.out().println(Text.table(rows).stripTrailing());
        }
        return DONE;
    }

    private static List<String> text(CommitLines.Line line) {
        Commit last = line.last();
        Commit.Counts counts = line.counts();
        return List.of(
                (line.commits() == 1 ? "" : line.first() + "-") + last.version(),
                last.time(),
                last.kind() + (line.commits() == 1 ? "" : " x" + line.commits()),
                change(counts.rowsAdded(), counts.rowsRemoved()),
                change(counts.filesAdded(), counts.filesRemoved()),
                line.readable() ? "yes" : "",
                line.undone() ? "undone" : line.undoSteps() == 0 ? "" : line.undoSteps() == 1 ? "next" : "yes");
    }

    private static String change(long added, long removed) {
        return ((added == 0 ? "" : "+" + Text.count(added)) + (removed == 0 ? "" : " -" + Text.count(removed))).strip();
    }

    private static JsonNode json(Table table, CommitLines.Line line) {
        Commit last = line.last();
        return Json.about(table)
                .put("version", last.version())
                .put("first_version", line.first())
                .put("commits", line.commits())
                .put("time", Instant.ofEpochMilli(last.timeMillis()).toString())
                .put("kind", last.kind())
                .put("readable", line.readable())
                .put("undoable", line.undoSteps() > 0)
                .put("undone", line.undone())
                .setAll(Json.of(line.counts()));
    }
}
