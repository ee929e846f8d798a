package dev.weir.sync.reconcile;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.table.Table;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.FileNames;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Store;
import java.io.IOException;

/** Turns files that other engines wrote into ledger entries. */
public final class ForeignFiles {
    private ForeignFiles() {}

    /** @throws UnreadableFileException if it is not a whole Parquet file */
    public static long countRows(Store store, String path) throws IOException {
        try (ParquetFile file = ParquetFile.openFooter(store.open(path), path)) {
            return file.rows();
        }
    }

    public static DataFile describe(Table table, String partition, String generation, FileInfo file, long rows)
            throws IOException {
        return new DataFile(
                partition,
                table.uniqueName() + FileNames.PARQUET,
                file.bytes(),
                rows,
                generation.equals(Directory.HOME) ? null : generation,
                null,
                new DataFile.Foreign(file.name(), file.stamp()));
    }
}
