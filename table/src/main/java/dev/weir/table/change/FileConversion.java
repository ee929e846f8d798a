package dev.weir.table.change;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.Field;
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
    private static final int NAME_BYTES = 512;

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
            Splicer splicer = new Splicer(series, read);
            if (fitsOneFile(input, file, read, options) && splicer.storesAlike(input)) {
                splicer.appendUncut(input, FileEdits.NONE);
            } else {
                splicer.append(input);
            }
            series.endFile();
        }
    }

    /** A cut goes by the most that pages could take, and so would leave a sliver of a full file that has hardly grown. */
    private static boolean fitsOneFile(ParquetFile input, DataFile file, StructType read, WriteOptions options) {
        if (file.foreign() != null) {
            return false;
        }
        StructType stored = input.columns();
        long growth = 0;
        for (Field column : read.fields()) {
            Field own = stored.find(column.name());
            if (own != null && !own.type().equals(column.type())) {
                return false;
            }
            // A longer name, and the empty pages of a column that the file lacks.
            growth += column.type().leafCount() * (NAME_BYTES + (own == null ? file.rows() / 64 : 0));
        }
        return file.bytes() + growth <= options.fileBytes();
    }
}
