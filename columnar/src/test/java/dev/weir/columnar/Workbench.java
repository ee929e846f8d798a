package dev.weir.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Scratch;
import dev.weir.base.SpareCores;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.SealedFile;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.testkit.DuckDb;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Weir's writer and reader, over one directory. */
public final class Workbench {
    public interface Fill {
        void into(FileSeries series) throws IOException;
    }

    public final MemoryBudget budget;
    private final Path directory;

    public Workbench(Path directory, long memoryBytes) {
        this(directory, memoryBytes, 0);
    }

    public Workbench(Path directory, long memoryBytes, int spareCores) {
        this.directory = directory;
        this.budget =
                new MemoryBudget(memoryBytes, new Scratch(directory.resolve("scratch")), new SpareCores(spareCores));
    }

    public List<Path> write(StructType columns, WriteOptions options, Fill fill) throws IOException {
        List<Path> files = new ArrayList<>();
        try (BufferPool pool = new BufferPool(budget, columns, options)) {
            FileSeries series = new FileSeries(pool, file -> files.add(save(file)));
            fill.into(series);
            series.endFile();
        }
        return files;
    }

    public Path save(SealedFile file) throws IOException {
        Path path = Files.createTempFile(directory, "", ".parquet");
        long written;
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
            written = file.writeTo(out);
        }
        assertThat(Files.size(path)).isEqualTo(written).isLessThanOrEqualTo(file.maxBytes());
        return path;
    }

    public List<Path> write(RandomTable table, WriteOptions options) throws IOException {
        return write(table.columns, options, series -> {
            for (Batch batch : batches(table.columns, table.rows)) {
                series.append(batch);
            }
        });
    }

    public static List<Batch> batches(StructType columns, List<List<Object>> rows) {
        List<Batch> batches = new ArrayList<>();
        for (List<Object> row : rows) {
            if (batches.isEmpty() || batches.get(batches.size() - 1).isFull()) {
                batches.add(new Batch(columns, 1500));
            }
            JavaValues.addRow(batches.get(batches.size() - 1), row);
        }
        return batches;
    }

    public static List<String> read(List<Path> files, StructType columns) throws IOException {
        List<String> rows = new ArrayList<>();
        for (Path path : files) {
            try (ParquetFile file = ParquetFile.open(path)) {
                BatchReader reader = new BatchReader(file, columns);
                while (reader.next()) {
                    for (int row = 0; row < reader.batch().size; row++) {
                        rows.add(RandomTable.describe(JavaValues.row(reader.batch(), row)));
                    }
                }
            }
        }
        return rows;
    }

    /** DuckDB's count and hash of the rows, in order. */
    public static String fingerprint(DuckDb duck, List<Path> files) {
        return duck.row(
                "SELECT count(*), bit_xor(hash(t::VARCHAR)) FROM (SELECT row_number() OVER (), * FROM read_parquet("
                        + files.stream().map(DuckDb::literal).toList() + ")) t");
    }
}
