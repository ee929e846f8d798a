package dev.weir.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.sync.CatalogSync;
import dev.weir.sync.verify.FileFaults;
import dev.weir.sync.verify.Verdict;
import dev.weir.table.Table;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Totals;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Reads every commit and every file's footer, and changes nothing. Exits 1 on a difference.",
        footer = "  weir verify shop.orders")
public final class VerifyCommand extends WeirCommand {
    private static final int SHOWN = 50;

    @Parameters(paramLabel = "TABLE", arity = "0..*", description = "Default: every table.")
    private List<String> names = List.of();

    @Option(names = "--data", description = "Also read every page, and name each damaged file.")
    private boolean data;

    @Override
    protected int run(Session session) throws IOException {
        Set<TableName> chosen =
                new LinkedHashSet<>(names.isEmpty() ? session.warehouse().names() : List.of());
        for (String name : names) {
            TableName named = Session.tableName(name);
            chosen.addAll(
                    session.tables().isKeyed(named)
                            ? List.of(named, ChangeTable.of(named))
                            : List.of(session.table(name).name()));
        }
        boolean ok = true;
        boolean any = false;
        for (TableName name : chosen) {
            Verdict verdict = verify(session, session.warehouse().table(name));
            if (verdict != null) {
                session.print(() -> text(verdict), () -> json(verdict));
                ok &= verdict.ok();
                any = true;
            }
        }
        if (!any) {
            LoggerFactory.getLogger(VerifyCommand.class)
                    .info("there is no table in {} yet", session.warehouse().root());
        }
        return ok ? DONE : FAILED;
    }

    /** One table that cannot be read does not hide the others. Null for one that was dropped. */
    private @Nullable Verdict verify(Session session, Table table) throws IOException {
        CatalogSync sync = session.catalog();
        try {
            if (!table.head().exists()) {
                return null;
            }
            Verdict verdict = sync.verify(table);
            return data ? verdict.and(FileFaults.inPages(table)) : verdict;
        } catch (WeirException e) {
            return new Verdict(table.toString(), 0, Totals.of(List.of()), 0, List.of(String.valueOf(e.getMessage())));
        }
    }

    private static String text(Verdict verdict) {
        if (verdict.ok()) {
            return verdict.table() + ": ok, " + Text.count(verdict.totals().rows(), "row") + " in "
                    + Text.count(verdict.totals().files(), "file") + " and "
                    + Text.count(verdict.totals().partitions(), "partition")
                    + (verdict.away() == 0 ? "" : " (" + Text.count(verdict.away()) + " in a side directory for now)");
        }
        int count = verdict.differences().size();
        return verdict.table() + ": " + Text.count(count, "difference")
                + verdict.differences().stream()
                        .limit(SHOWN)
                        .map(difference -> "\n  " + Text.printable(difference))
                        .collect(Collectors.joining())
                + (count > SHOWN ? "\n  and " + Text.count(count - SHOWN) + " more, which --json lists" : "");
    }

    private static JsonNode json(Verdict verdict) {
        return Json.about(verdict.table())
                .put("ok", verdict.ok())
                .put("version", verdict.version())
                .put("partitions", verdict.totals().partitions())
                .put("files", verdict.totals().files())
                .put("rows", verdict.totals().rows())
                .put("partitions_away", verdict.away())
                .putPOJO("differences", verdict.differences());
    }
}
