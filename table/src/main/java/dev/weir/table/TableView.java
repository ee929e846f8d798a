package dev.weir.table;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/** A table at one version. */
public record TableView(Table table, Snapshot snapshot) {
    public static TableView latest(Table table) throws IOException {
        return new TableView(table, table.snapshot());
    }

    public TableDefinition definition() {
        return snapshot.head().requireDefinition();
    }

    public List<DataFile> files() {
        return snapshot.files().toList();
    }

    public PendingRewrite rewrite(Rewrite.Operation operation) {
        return table.rewrite(snapshot, operation);
    }

    public FileIndex index() {
        return table.index(snapshot);
    }

    /** Its columns have the table's names, and it is {@linkplain ParquetFile#without without} its deleted rows. */
    public ParquetFile open(DataFile file) throws IOException {
        BitSet deleted = index().deletedRows(file);
        return access(
                file,
                path -> ParquetFile.open(table.store().open(path), path)
                        .resolve(index().fieldIds())
                        .without(deleted));
    }

    public ParquetFile openFooter(DataFile file) throws IOException {
        return access(file, path -> table.store().footer(path).resolve(index().fieldIds()));
    }

    /** The rows of these files that have not been deleted. */
    public long liveRows(List<DataFile> files) throws IOException {
        long rows = 0;
        for (DataFile file : files) {
            rows += file.rows() - index().deletedRows(file).cardinality();
        }
        return rows;
    }

    public <T> T access(DataFile file, Table.Access<T> reader) throws IOException {
        return table.access(snapshot, file, reader);
    }
}
