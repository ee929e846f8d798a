package dev.weir.benchmarks;

import dev.weir.sandbox.MetastoreServer;
import dev.weir.table.HiveTable;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Commands whose cost must keep step with their work, at one size and at ten times it. */
final class GrowthCase {
    private final Bench bench;
    private final Path oneRow;
    private final TwoSizes figures;

    private GrowthCase(Bench bench) throws Exception {
        this.bench = bench;
        this.figures = new TwoSizes(bench);
        this.oneRow = bench.fresh("growth").resolve("row.parquet");
        bench.duck.execute("COPY (SELECT 1 AS id) TO " + DuckDb.literal(oneRow));
    }

    static void run(Bench bench, double scale) throws Exception {
        GrowthCase growth = new GrowthCase(bench);
        int files = (int) (6_000 * scale);
        int partitions = (int) (500 * scale);
        try (MetastoreServer metastore = MetastoreServer.start(growth.oneRow.resolveSibling("metastore"))) {
            for (int times : List.of(1, 10)) {
                growth.attach(files * times);
                growth.sync(partitions * times, "", "with no metastore");
                growth.sync(partitions * times, "metastore: {uri: '" + metastore.uri() + "'}", "with a metastore");
            }
        }
        growth.figures.print(
                String.format(Locale.ROOT, "%,d files or %,d partitions", files, partitions), "Ten times that");
    }

    private void attach(int files) throws Exception {
        Path home = Files.createDirectories(configure("").resolve("default.db/t"));
        for (int i = 0; i < files; i++) {
            Files.copy(oneRow, home.resolve("part-" + i + ".parquet"));
        }
        figures.time("`attach` of one directory", "attach", "t");
    }

    private void sync(int partitions, String config, String variant) throws Exception {
        String name = "t" + partitions;
        Warehouse warehouse =
                new Warehouse(Stores.of(Map.of()), configure(config).toString(), Environment.system());
        bench.execute(bench.weir("sql", "CREATE TABLE " + name + " (id INT) PARTITIONED BY (p INT)"));
        HiveTable table = warehouse.hiveTable(TableName.parse(name));
        append(table, partitions);
        figures.time("`sync --once` after a commit that makes them all, " + variant, "sync", "--once");
        append(table, partitions);
        figures.time("After one that adds a file to each, " + variant, "sync", "--once");
        append(table, 1);
        figures.time("After one that adds one file, " + variant, "sync", "--once");
    }

    private void append(HiveTable table, int partitions) throws Exception {
        List<DataFile> files = new ArrayList<>();
        for (int p = 0; p < partitions; p++) {
            files.add(table.staging().stage("p=" + p, 1, Files.size(oneRow), out -> Files.copy(oneRow, out)));
        }
        table.publish(table.staging().commit(new Append(table.head().layout(), files)));
    }

    /** Returns the empty warehouse. */
    private Path configure(String config) throws Exception {
        Path home = bench.fresh("weir");
        Files.writeString(home.resolve("weir.yaml"), "warehouse: warehouse\n" + config);
        return home.resolve("warehouse");
    }
}
