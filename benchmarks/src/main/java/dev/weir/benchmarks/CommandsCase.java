package dev.weir.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands that have no peer, one after another on lineitem, at a hundredth of the scale and at all of it. */
final class CommandsCase {
    private static final String GONE = "l_orderkey % 100 = 0";
    private static final String DELETE = "DELETE FROM t WHERE " + GONE;
    private static final String KEPT = "FROM rows WHERE NOT " + GONE;
    private static final String ALTERED = "SELECT * EXCLUDE (l_tax) " + KEPT;

    private final Bench bench;
    private final Path rows;
    private final TwoSizes figures;

    private CommandsCase(Bench bench, Path rows, TwoSizes figures) {
        this.bench = bench;
        this.rows = rows;
        this.figures = figures;
    }

    static void run(Bench bench, double scale) throws Exception {
        TwoSizes figures = new TwoSizes(bench);
        for (double size : List.of(scale / 100, scale)) {
            CommandsCase commands = new CommandsCase(bench, RewriteCase.compacted(bench, size), figures);
            Bench.cache(commands.rows);
            commands.onHiveTable();
            commands.onIcebergTable();
        }
        figures.print("A hundredth of the rows", "All");
    }

    private void start() throws Exception {
        Files.writeString(bench.fresh("weir").resolve("weir.yaml"), "tables: {}\n");
        RewriteCase.attach(bench, "source", rows);
        bench.execute(bench.weir("sql", "CREATE TABLE t LIKE source"));
    }

    private void onHiveTable() throws Exception {
        start();
        time("INSERT of another table's rows", "FROM rows", "sql", "INSERT INTO t SELECT * FROM source");
        time("DELETE of 1%", KEPT, "sql", DELETE);
        time("`history`", null, "history", "t");
        time("A sum over the state before it", null, "sql", "SELECT sum(l_tax) FROM t FOR SYSTEM_VERSION AS OF 2");
        time("`undo`", "FROM rows", "undo", "t");
        bench.execute(bench.weir("sql", DELETE));
        time("`purge --now`", KEPT, "purge", "t", "--now");
        time("`verify --data`", null, "verify", "t", "--data");
        time("`ddl`", null, "ddl", "t", "--dialect", "trino");
        time("RENAME COLUMN", KEPT, "sql", "ALTER TABLE t RENAME COLUMN l_comment TO remark");
        time("Widening an int column", KEPT, "sql", "ALTER TABLE t CHANGE l_linenumber l_linenumber BIGINT");
        time("DROP COLUMN", ALTERED, "sql", "ALTER TABLE t DROP COLUMN l_tax");
        time("DROP TABLE", null, "sql", "DROP TABLE t");
        time("`undo` of that", ALTERED, "undo", "t");
    }

    /** Its directory shows its rows only once the other files are purged. */
    private void onIcebergTable() throws Exception {
        start();
        bench.execute(bench.weir("sql", "INSERT INTO t SELECT * FROM source"));
        time("`convert`", null, "convert", "t", "--to", "iceberg");
        time("Iceberg: UPDATE of 1%", null, "sql", "UPDATE t SET l_tax = 1 WHERE " + GONE);
        time("Iceberg: `undo`", null, "undo", "t");
        time("Iceberg: DELETE of 1%", null, "sql", DELETE);
        time("Iceberg: a sum over the rest", null, "sql", "SELECT sum(l_tax) FROM t");
        time("Iceberg: `purge --now`", KEPT, "purge", "t", "--now");
    }

    /** @param expected what DuckDB must then find in the table's directory, as a query over the first rows */
    private void time(String work, @Nullable String expected, String... command) throws Exception {
        figures.time(work, command);
        if (expected != null
                && !bench.fingerprint(bench.directory.resolve("weir/warehouse/default.db/t"))
                        .equals(bench.fingerprint("(WITH rows AS (FROM " + Bench.scan(rows) + ") " + expected + ")"))) {
            throw new IOException(work + ": the rows differ from DuckDB's");
        }
    }
}
