package dev.weir.table.change;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.Change;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.List;

/** Writes a file's rows anew, into a change. Pages are copied as they are where that is possible. */
public final class FileConversion {
    private FileConversion() {}

    /**
     * @param read the columns as the file names them
     * @param columns the same, as the new files name them
     */
    public static void write(
            ParquetFile input,
            DataFile file,
            StructType read,
            StructType columns,
            WriteOptions options,
            Change change,
            MemoryBudget budget)
            throws IOException {
        try (BufferPool pool = new BufferPool(budget, columns, options.forInstants(input.holdsInstants()))) {
            String order = file.sortedBy();
            boolean stillSorted = order != null && columns.names().containsAll(List.of(order.split(",")));
            FileSeries series = new FileSeries(pool, change.sink(file.partition(), stillSorted ? order : null));
            new Splicer(series, read).appendAlone(input, FileEdits.NONE);
            series.endFile();
        }
    }
}
