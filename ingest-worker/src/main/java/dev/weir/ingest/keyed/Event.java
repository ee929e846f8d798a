package dev.weir.ingest.keyed;

import dev.weir.formats.schema.Document;
import dev.weir.table.definition.ChangeTable;
import org.jspecify.annotations.Nullable;

/**
 * What one record asks for. It is of use until the next record is read.
 *
 * @param row the row after an upsert or before a delete, if the record has one
 * @param isUpdate whether the source says that the row was there before
 */
record Event(
        ChangeTable.Operation operation, @Nullable Document row, Origin origin, Spelling spelling, boolean isUpdate) {
    Event(ChangeTable.Operation operation, @Nullable Document row, Origin origin, Spelling spelling) {
        this(operation, row, origin, spelling, false);
    }

    /** How the row's values are written. */
    enum Spelling {
        PLAIN,
        DEBEZIUM,
        /** The row has been made plain. Its Kafka key is still Extended JSON. */
        MONGODB
    }
}
