package dev.weir.table.iceberg;

import dev.weir.table.definition.TableName;
import java.io.IOException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;

/** Where the current metadata of Iceberg tables is named, and swapped atomically. */
public interface IcebergCatalog {
    /**
     * Their {@code refresh()} is null while there is no such table, and {@code commit(null, metadata)} creates it. A
     * commit throws {@code CommitFailedException} if it lost, and {@code CommitStateUnknownException} if it may have won.
     */
    TableOperations operations(TableName name, FileIO io);

    /** What a table starts with. */
    enum Start {
        EMPTY,
        NEW_FILES,
        FILES_IN_PLACE
    }

    /** The metadata on which to build a table's first commit through these operations. Its location may be another. */
    default TableMetadata prepare(TableOperations operations, TableMetadata proposed, Start start) {
        return proposed;
    }

    /** Whether it chooses where tables lie and hands out the keys to them, so that Weir keeps nothing beside them. */
    default boolean placesTables() {
        return false;
    }

    /**
     * Leaves a later table of the same name alone.
     *
     * @param purge whether the catalog is to delete its files, which only one that {@link #placesTables} is asked to
     */
    void drop(TableName name, TableMetadata last, boolean purge) throws IOException;
}
