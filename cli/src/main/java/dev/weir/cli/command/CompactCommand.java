package dev.weir.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.UsageException;
import dev.weir.compactor.CompactOptions;
import dev.weir.compactor.Compactor;
import dev.weir.compactor.Outcome;
import dev.weir.compactor.Shard;
import dev.weir.keyed.Merger;
import dev.weir.sync.CatalogReaders;
import dev.weir.table.change.Report;
import dev.weir.table.change.WriteContext;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.partition.PartitionPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Each partition commits by itself, so a run can be stopped at any point. A second run does nothing.",
        footer = "  weir compact shop.orders --all --dry-run")
public final class CompactCommand extends WeirCommand {
    private static final Logger LOG = LoggerFactory.getLogger(CompactCommand.class);

    @Parameters(paramLabel = "TABLE", description = "Default: every table.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--all", description = "Include partitions that got files in the last 30 minutes.")
    private boolean all;

    @Option(names = "--dry-run", description = "Show files and bytes before and after, and change nothing.")
    private boolean dryRun;

    @Option(names = "--shard", paramLabel = "I/N", description = "Do one of N shares of the partitions. I is 0 to N-1.")
    private @Nullable String shard;

    @Option(
            names = "--missing-rows",
            paramLabel = "delete|keep",
            description = "What to do with a keyed table's rows that the source's last snapshot did not have.")
    private @Nullable String missingRows;

    private Shard share = Shard.WHOLE;

    @Override
    protected @Nullable String job() {
        return dryRun ? null : share.count() == 1 ? "compact" : "compact-" + share.index() + "-of-" + share.count();
    }

    @Override
    protected int run(Session session) throws IOException {
        try {
            share = shard == null ? share : Shard.parse(shard);
        } catch (WeirException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
        if (missingRows != null && (tables.isEmpty() || !missingRows.matches("delete|keep"))) {
            throw new UsageException("--missing-rows takes delete or keep, and needs the tables named");
        }
        List<TableName> names = tables.isEmpty()
                ? session.warehouse().names().stream()
                        .map(name -> requireNonNullElse(ChangeTable.keyedTableOf(name), name))
                        .distinct()
                        .toList()
                : tables.stream().map(Session::tableName).distinct().toList();
        for (String name : tables) {
            session.table(session.tables().landingOf(Session.tableName(name)).toString());
        }
        WriteContext context = session.newContext(dryRun);
        Merger merger = new Merger(context, session.tables().load().keyedTables(), session.meters());
        Compactor compactor = new Compactor(context, session.meters());
        session.onStop(merger::stop);
        session.onStop(compactor::stop);
        List<Outcome> outcomes = new ArrayList<>();
        int code = DONE;
        for (TableName name : names) {
            try {
                if (share.owns(name, "")) {
                    merge(session, context, merger, name);
                }
                compactor.passAndShow(name, new CompactOptions(all, share), outcomes::add);
                if (share.owns(name, "")) {
                    merger.followRetention(name);
                }
            } catch (CancellationException e) {
                break;
            } catch (CatalogReaders.NotYetVisible e) {
                LOG.error("{}", e.getMessage());
                code = NOT_YET_VISIBLE;
            } catch (WeirException | IOException e) {
                outcomes.add(Outcome.failed(name, Failures.describe(e)));
            }
        }
        new CompactReport(outcomes, dryRun).print(session);
        List<String> failures = outcomes.stream()
                .filter(outcome -> outcome.action() == Outcome.Action.FAILED)
                .map(outcome -> PartitionPath.join(outcome.table().toString(), outcome.partition())
                        + " was left as it is: " + outcome.problem())
                .toList();
        if (context.cancellation().isCancelled() || !failures.isEmpty()) {
            throw new WeirException(
                    failures.isEmpty()
                            ? "stopped; the partitions not listed are as they were"
                            : String.join("\n", failures));
        }
        return code;
    }

    private void merge(Session session, WriteContext context, Merger merger, TableName name) throws IOException {
        show(session, context, merger.merge(name));
        if ("delete".equals(missingRows)) {
            show(session, context, merger.deleteMissingRows(name));
        } else if ("keep".equals(missingRows)) {
            merger.keepMissingRows(name);
        }
    }

    private static void show(Session session, WriteContext context, @Nullable Report report) throws IOException {
        if (report != null) {
            session.output().report(report);
            context.show(report);
        }
    }
}
