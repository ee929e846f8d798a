package dev.weir.table;

import dev.weir.columnar.read.ValueRange;
import dev.weir.columnar.type.FieldIds;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a table's format knows of one version's files, beyond their sizes. A Hive table knows nothing. Safe for many threads. */
public interface FileIndex {
    FileIndex NONE = new FileIndex() {};

    /**
     * How to read every column of a file that was written under other partitions than the table now has.
     *
     * @param constants the values of the columns that it was partitioned by, which it may lack
     */
    record Unplaced(FieldIds ids, Map<String, @Nullable Object> constants) {}

    /** Null if the file's rows all belong to the partition that lists it. */
    default @Nullable Unplaced unplaced(DataFile file) {
        return null;
    }

    /** Where the format describes this version, if that is one file. */
    default @Nullable String metadataFile() {
        return null;
    }

    /** Null if files are read by their columns' names. */
    default @Nullable FieldIds fieldIds() {
        return null;
    }

    /** Those of the files that may have a row within all the ranges. It opens none of them. */
    default List<DataFile> matching(List<DataFile> files, List<ValueRange> ranges) throws IOException {
        return files;
    }

    /** Whether {@link PendingRewrite#deleteRows} works. */
    default boolean takesDeletes() {
        return false;
    }

    /** At least as many as {@link #deletedRows}, unless one delete's key matches many rows. It reads no file. */
    default long deletesFor(DataFile file) {
        return 0;
    }

    /** Whether the file has the values of a column that another engine has dropped. */
    default boolean holdsDroppedColumn(DataFile file) throws IOException {
        return false;
    }

    /** The numbers of the rows that are in the file and no longer in the table. The caller does not change the set. */
    default BitSet deletedRows(DataFile file) throws IOException {
        return new BitSet();
    }

    /** The files' rows, less those that are deleted by position. It reads no data file. */
    default long countRows(Collection<DataFile> files) throws IOException {
        return DataFile.rows(files);
    }
}
