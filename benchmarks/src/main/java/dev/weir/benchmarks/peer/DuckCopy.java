package dev.weir.benchmarks.peer;

import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code QUERY OUT}: one COPY, in a JVM as Weir is. */
public final class DuckCopy {
    private DuckCopy() {}

    public static void main(String[] args) throws IOException {
        Path file = Files.createDirectories(Path.of(args[1])).resolve("rows.parquet");
        try (DuckDb duck = new DuckDb()) {
            duck.execute("SET preserve_insertion_order = " + args[0].contains("ORDER BY"));
            duck.execute("COPY (" + args[0] + ") TO " + DuckDb.literal(file) + " (FORMAT parquet, COMPRESSION snappy)");
        }
    }
}
