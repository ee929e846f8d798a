package dev.weir.benchmarks;

import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Statements on rows so long that only memory is in question. Their text does not compress. */
final class LongRowsCase {
    private static final String APPENDED = "SELECT id, k, s || 'x' AS s FROM ";

    private LongRowsCase() {}

    static void run(Bench bench, double scale) throws Exception {
        Bench.printFigureHeader();
        Path few = rows(bench, Math.round(40 * scale), 8 << 20);
        time(bench, "UPDATE of " + Math.round(40 * scale) + " rows of 8 MB", few, "UPDATE t SET s = concat(s, 'x')");
        long count = Math.round(60_000 * scale);
        Path many = rows(bench, count, 10 << 10);
        time(
                bench,
                "MERGE that updates " + count + " rows of 10 KB",
                many,
                "MERGE INTO t USING source ON t.id = source.id WHEN MATCHED THEN UPDATE SET s = concat(source.s, 'x')");
        time(
                bench,
                "INSERT OVERWRITE that sorts them",
                many,
                "INSERT OVERWRITE t SELECT id, k, concat(s, 'x') FROM source ORDER BY k");
    }

    private static Path rows(Bench bench, long count, int bytes) throws IOException {
        Path directory = bench.fresh("long-rows");
        bench.duck.execute("COPY (SELECT id, id * 7919 % 60013 AS k, string_agg(md5(id || '.' || part), '') AS s"
                + " FROM range(" + count + ") r(id), range(" + bytes / 32 + ") p(part) GROUP BY id) TO "
                + DuckDb.literal(directory.resolve("rows.parquet"))
                + " (ROW_GROUP_SIZE 2048, DATA_PAGE_SIZE_LIMIT 1048576, STRING_DICTIONARY_PAGE_SIZE_LIMIT 1048576)");
        return directory;
    }

    private static void time(Bench bench, String what, Path rows, String statement) throws Exception {
        Path table = bench.directory.resolve("weir/warehouse/default.db/t");
        Bench.Run run = bench.time("Weir", table, () -> {
            Files.writeString(bench.fresh("weir").resolve("weir.yaml"), "tables: {}\n");
            RewriteCase.attach(bench, "t", rows);
            RewriteCase.attach(bench, "source", rows);
            return bench.weir("sql", statement);
        });
        String expected = bench.fingerprint("(" + APPENDED + Bench.scan(rows) + ")");
        if (!bench.fingerprint(table).equals(expected)) {
            throw new IOException(what + ": the rows differ from DuckDB's");
        }
        Bench.printFigure(what + ", in a 1 GB heap", "%.1f CPU s", run.cpuSeconds());
    }
}
