package dev.weir.cli.command;

import dev.weir.base.Text;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.UsageException;
import dev.weir.table.Table;
import dev.weir.table.ledger.Totals;
import dev.weir.table.store.Stores;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "No file is copied or changed. Weir keeps its ledger beside the table, in <location>.weir."
                + " Hive ACID, bucketed, Delta and Hudi tables are refused.",
        footer = "  weir attach shop.orders --location /data/orders && weir compact shop.orders --all")
public final class AttachCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE")
    private String name = "";

    @Option(
            names = "--location",
            paramLabel = "PATH",
            description =
                    "The table's directory. Default: where the metastore has it, or else its place in the warehouse.")
    private @Nullable String location;

    @Override
    protected int run(Session session) throws IOException {
        Totals totals = session.catalog().attach(Session.tableName(name), location == null ? null : absolute(location));
        Table table = session.table(name);
        session.print(
                () -> table + ": attached at " + table.location() + ", with " + Text.count(totals.rows(), "row")
                        + " in " + Text.count(totals.files(), "file") + " (" + Text.bytes(totals.bytes()) + ") and "
                        + Text.count(totals.partitions(), "partition"),
                () -> Json.about(table).put("location", table.location()).setAll(Json.of(totals)));
        return DONE;
    }

    private static String absolute(String location) {
        if (location.isBlank()) {
            throw new UsageException("--location is empty; give the table's directory");
        }
        return Stores.absolute(location);
    }
}
