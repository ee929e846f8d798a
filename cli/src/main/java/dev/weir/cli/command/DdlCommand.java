package dev.weir.cli.command;

import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.sql.describe.DdlDialect;
import dev.weir.sql.describe.ExternalTable;
import dev.weir.sql.describe.IcebergDdl;
import dev.weir.table.TableView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "A directory needs no config. Its columns come from all its files, and its partition columns from their key=value directories.",
        footer = "  weir ddl shop.orders --dialect vertica")
public final class DdlCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE|PATH")
    private String target = "";

    @Option(
            names = "--dialect",
            required = true,
            paramLabel = "ENGINE",
            description = "hive, impala, trino, spark, vertica or duckdb.")
    private DdlDialect dialect = DdlDialect.HIVE;

    @Option(
            names = "--name",
            paramLabel = "TABLE",
            description = "What to call the table. Default: its name, or its directory's.")
    private @Nullable String name;

    @Override
    protected int run(Session session) throws IOException {
        boolean isTable = target.matches("\\w+(\\.\\w+)?")
                && (!Files.isDirectory(Path.of(target))
                        || (session.hasConfigFile()
                                && session.warehouse()
                                        .table(Session.tableName(target))
                                        .head()
                                        .exists()));
        TableView view = isTable ? TableView.latest(session.table(target)) : null;
        List<String> statements;
        if (view != null && view.definition().isIceberg()) {
            statements = new IcebergDdl(view, name == null ? view.table().name() : Session.tableName(name))
                    .statements(dialect);
        } else {
            ExternalTable table = view != null
                    ? ExternalTable.describing(view)
                    : ExternalTable.ofDirectory(session.storesFor(target), target);
            statements = dialect.statements(name == null ? table : table.named(Session.tableName(name)));
        }
        session.print(() -> String.join(";\n", statements) + ";", () -> Json.of(Map.of("statements", statements)));
        return DONE;
    }
}
