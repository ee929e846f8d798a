package dev.weir.benchmarks;

import dev.weir.benchmarks.peer.DuckCopy;
import dev.weir.benchmarks.peer.ReferenceParquet;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.hadoop.ParquetWriter;

/**
 * @param input the directory that the table starts as
 * @param query DuckDB's way to the same rows, over {@code t} and {@code changes}
 */
record RewriteCase(String name, Input input, String settings, List<String> command, String query) {
    enum Input {
        /** 1,000 files from parquet-avro. */
        SMALL,
        /** The same rows as Weir's compaction leaves them. */
        COMPACTED,
        /** The same rows in one file from DuckDB, in its own row groups. */
        FOREIGN,
        /** No table; the command is given the small files. */
        NONE,
        /** No table; the command is given the rows in one file. */
        CSV,
        JSONL;

        boolean isText() {
            return this == CSV || this == JSONL;
        }
    }

    private static final int SMALL_FILES = 1000;
    private static final String ONE_PERCENT = "(l_orderkey * 7 + l_linenumber) % 100 = 0";
    private static final String SAME_KEY =
            "t.l_orderkey = changes.l_orderkey AND t.l_linenumber = changes.l_linenumber";
    private static final String UPDATE =
            "UPDATE t SET l_discount = changes.new_discount FROM changes WHERE " + SAME_KEY;
    private static final String JOIN =
            "SELECT t.* REPLACE (coalesce(changes.new_discount, t.l_discount) AS l_discount) FROM t LEFT JOIN changes ON "
                    + SAME_KEY;

    private static final String COMPUTED = "SELECT * REPLACE (l_tax * 2 AS l_tax) FROM t WHERE l_quantity > 5";

    static final List<RewriteCase> ALL = List.of(
            new RewriteCase("compact", Input.SMALL, "", List.of("compact", "--all"), "FROM t"),
            new RewriteCase(
                    "sorted-compact",
                    Input.SMALL,
                    "sort_by: [l_partkey]",
                    List.of("compact", "--all"),
                    "FROM t ORDER BY l_partkey"),
            new RewriteCase("update", Input.COMPACTED, "", List.of("sql", UPDATE), JOIN),
            new RewriteCase("update-foreign", Input.FOREIGN, "", List.of("sql", UPDATE), JOIN),
            new RewriteCase(
                    "merge",
                    Input.COMPACTED,
                    "",
                    List.of(
                            "sql",
                            "MERGE INTO t USING changes ON " + SAME_KEY
                                    + " WHEN MATCHED THEN UPDATE SET l_discount = changes.new_discount"),
                    JOIN),
            new RewriteCase(
                    "delete",
                    Input.COMPACTED,
                    "",
                    List.of("sql", "DELETE FROM t WHERE " + ONE_PERCENT),
                    "FROM t WHERE NOT (" + ONE_PERCENT + ")"),
            new RewriteCase(
                    "overwrite",
                    Input.COMPACTED,
                    "",
                    List.of("sql", "INSERT OVERWRITE t SELECT * FROM t WHERE l_quantity > 5"),
                    "FROM t WHERE l_quantity > 5"),
            new RewriteCase(
                    "overwrite-computed",
                    Input.COMPACTED,
                    "",
                    List.of("sql", "INSERT OVERWRITE t " + COMPUTED),
                    COMPUTED),
            new RewriteCase("load", Input.NONE, "", List.of("load", "t"), "FROM t"),
            new RewriteCase("load-csv", Input.CSV, "", List.of("load", "t"), "FROM t"),
            new RewriteCase("load-json", Input.JSONL, "", List.of("load", "t"), "FROM t"));

    /** Writes the inputs, unless an earlier run has. */
    static Path prepare(Bench bench, double scale) throws Exception {
        Path data = bench.directory.resolve("lineitem-" + scale);
        if (!Files.exists(data.resolve("changes/rows.parquet"))) {
            bench.fresh("lineitem-" + scale);
            for (int part = 1; part <= SMALL_FILES; part++) {
                Workload rows = Workload.lineitem(scale, part, SMALL_FILES);
                try (ParquetWriter<GenericRecord> writer = ReferenceParquet.writer(
                        data.resolve("small/part-%04d.parquet".formatted(part)), rows.schema())) {
                    for (Iterator<GenericRecord> each = rows.rows().get().iterator(); each.hasNext(); ) {
                        writer.write(each.next());
                    }
                }
            }
            DuckCopy.main(new String[] {
                "SELECT l_orderkey, l_linenumber, l_discount + 0.5 AS new_discount FROM "
                        + Bench.scan(data.resolve("small")) + " WHERE " + ONE_PERCENT,
                data.resolve("changes").toString()
            });
        }
        return data;
    }

    static Path compacted(Bench bench, double scale) throws Exception {
        Path data = prepare(bench, scale);
        Path compacted = data.resolve("compacted");
        if (!Files.exists(compacted)) {
            bench.execute(ALL.get(0).setUp(bench, data, data.resolve("small")));
            Files.move(bench.directory.resolve("weir/warehouse/default.db/t"), compacted);
        }
        return compacted;
    }

    private static Path foreign(Path data) throws IOException {
        Path directory = data.resolve("foreign");
        if (!Files.exists(directory)) {
            DuckCopy.main(new String[] {"FROM " + Bench.scan(data.resolve("small")), directory.toString()});
        }
        return directory;
    }

    /** Comments begin and end in spaces, which only quotes keep. */
    private Path text(Bench bench, Path data) {
        Path file = data.resolve("rows." + input.name().toLowerCase(Locale.ROOT));
        if (!Files.exists(file)) {
            bench.duck.execute("COPY (FROM " + Bench.scan(data.resolve("small")) + ") TO " + DuckDb.literal(file)
                    + (input == Input.CSV ? " (FORCE_QUOTE (l_comment))" : ""));
        }
        return file;
    }

    void run(Bench bench, double scale, Suite.Peers peers) throws Exception {
        Path data = prepare(bench, scale);
        Path table = bench.directory.resolve("weir/warehouse/default.db/t");
        Path source = switch (input) {
            case SMALL, NONE -> data.resolve("small");
            case COMPACTED -> compacted(bench, scale);
            case FOREIGN -> foreign(data);
            case CSV, JSONL -> text(bench, data);
        };
        Bench.cache(source);
        Bench.Run weir = bench.time("Weir", table, () -> setUp(bench, data, source));
        String tables = "WITH t AS (FROM " + (input.isText() ? DuckDb.literal(source) : Bench.scan(source))
                + "), changes AS (FROM " + Bench.scan(data.resolve("changes")) + ") ";
        bench.report(
                name + ", SF" + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString(),
                weir,
                bench.timeDuckDb(peers, tables + query));
    }

    /** Returns the command to time. */
    private List<String> setUp(Bench bench, Path data, Path source) throws Exception {
        Files.writeString(bench.fresh("weir").resolve("weir.yaml"), "tables:\n  t: {" + settings + "}\n");
        List<String> arguments = new ArrayList<>(command);
        if (input == Input.NONE || input.isText()) {
            arguments.add(source.toString());
        } else {
            attach(bench, "t", source);
        }
        if (query.contains("changes")) {
            attach(bench, "changes", data.resolve("changes"));
        }
        return bench.weir(arguments.toArray(String[]::new));
    }

    static void attach(Bench bench, String table, Path source) throws Exception {
        Path home = bench.fresh("weir/warehouse/default.db/" + table);
        int count = 0;
        for (Path file : Bench.files(source)) {
            Files.createLink(home.resolve("part-%04d.parquet".formatted(count++)), file);
        }
        bench.execute(bench.weir("attach", table));
    }
}
