package dev.weir.table;

import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Retires files and adds others. It is refused if a file that it retires is no longer live; files appended meanwhile
 * stay. With nothing to change it commits nothing.
 */
public interface PendingRewrite extends Change {
    TableView base();

    void retire(DataFile file);

    /** Takes rows out of a file that stays, where the table {@linkplain FileIndex#takesDeletes takes deletes}. */
    default void deleteRows(DataFile file, BitSet rows, MemoryBudget budget) throws IOException {
        throw new UnsupportedOperationException();
    }

    /** Retires every file of the partition, and makes it if it does not exist. */
    void empty(String partition);

    void drop(String partition);

    /** Drops it and leaves its files to their owner. They count again only when the partition is made again. */
    void release(String partition);

    List<DataFile> retired();

    /** Makes a file live again that was {@linkplain #release released}, where it lies. */
    void reinstate(DataFile file);

    /** Adds a file of another table as it is. */
    void copy(TableView from, DataFile file) throws IOException;

    /** The table has this definition from the commit on. */
    void define(TableDefinition next);

    /**
     * Says that the new definition has a column under another name, or lacks it.
     *
     * @param to null if it is dropped
     * @return the name under which this rewrite's files must hold it
     */
    default @Nullable String rename(String column, @Nullable String to) {
        return to;
    }

    /** The table has exactly these offsets from the commit on, and ingest goes on from them. */
    void resumeFrom(List<Source> offsets);

    /** These dead letters count again from the commit on. Their files are on a {@link Shelf}. */
    void restoreDeadLetters(Map<Long, Long> counts);

    /** The commit first reads the new files' footers back, and fails unless they pass. By default they hold no row. */
    void expect(CrossCheck check);

    /** Opens a file whose rows the rewrite will carry over. */
    default ParquetFile openInput(DataFile file) throws IOException {
        if (base().index().unplaced(file) != null) {
            throw new IllegalArgumentException(file.name() + " must first be placed");
        }
        ParquetFile input = base().open(file);
        try {
            input.requireRewritableAs(base().definition().dataColumns());
            CrossCheck.requireRows(input, file.rows());
            return input;
        } catch (RuntimeException e) {
            input.close();
            throw e;
        }
    }
}
