package dev.weir.table;

import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.SealedFile;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.CommitUnknownException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Loaded;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One commit, from its first file on. Until it commits, no reader sees any of it. Safe for many threads. */
public interface Change extends AutoCloseable {
    /**
     * Stores a new file. If that fails, the file is not part of the change and may be added again.
     *
     * @param sortedBy see {@link DataFile#sortedBy}
     */
    DataFile add(String partition, SealedFile file, @Nullable String sortedBy) throws IOException;

    default FileSeries.Sink sink(String partition, @Nullable String sortedBy) {
        return file -> add(partition, file, sortedBy);
    }

    List<DataFile> added();

    /** Records, with the commit, the files that its rows were loaded from. */
    void record(@Nullable Loaded files);

    /** Makes the commit one that can be taken back, if the table keeps history. */
    void asEdit(Edit kind);

    /**
     * @throws CommitRefusedException if another commit got in the way; the work can be done again on a new version
     * @throws CommitUnknownException if it may have committed; after any other exception it has not, and may be tried
     *     again
     */
    Head commit() throws IOException;

    /** Deletes the new files, unless they may have been committed. */
    @Override
    void close();
}
