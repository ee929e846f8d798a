package dev.weir.table;

import dev.weir.base.WeirException;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Loaded;
import dev.weir.table.ledger.Partition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Snapshot;
import dev.weir.table.ledger.Totals;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table at one version.
 *
 * @param earlier null unless it is a past state, which can only be read
 */
public record TableView(
        Table table, Snapshot snapshot, @Nullable Earlier earlier) {
    /** Answers for a past state, whose files the table may have retired. */
    public interface Earlier {
        FileIndex index();

        <T> T access(DataFile file, Table.Access<T> reader) throws IOException;

        @Nullable
        Loaded loaded(long version) throws IOException;
    }

    public TableView(Table table, Snapshot snapshot) {
        this(table, snapshot, null);
    }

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
        return earlier == null ? table.index(snapshot) : earlier.index();
    }

    /** See {@link Table#loaded}. */
    public @Nullable Loaded loaded(long version) throws IOException {
        return earlier == null ? table.loaded(version) : earlier.loaded(version);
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
        if (earlier == null) {
            return table.access(snapshot, file, reader);
        }
        try {
            return earlier.access(file, reader);
        } catch (FileNotFoundException | NoSuchFileException e) {
            throw new WeirException(
                    "version " + snapshot.version() + " of " + table + " needs " + file.firstName()
                            + ", which is gone: its history has expired, or another program has deleted it",
                    e);
        }
    }

    /** Their rows are {@linkplain FileIndex#countRows counted} without those that are marked as deleted. */
    public Totals totals(List<Partition> partitions) throws IOException {
        Totals listed = Totals.of(partitions);
        long rows = 0;
        for (Partition partition : partitions) {
            rows += index().countRows(partition.files().values());
        }
        return new Totals(listed.partitions(), listed.files(), rows, listed.bytes());
    }

    public Totals totals() throws IOException {
        return totals(snapshot.partitions());
    }
}
