package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.Primitive;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.partition.PartitionTime;
import dev.weir.table.partition.Partitioner;
import java.util.List;

/**
 * Rows on their way to a table's buffers, of use only during the call that hands them over. Each is at its record's position.
 *
 * @param batch has the table's columns, and whatever else its partitions read. Only the selected rows mean anything.
 * @param data the columns that go into files
 */
@SuppressWarnings("ArrayRecordComponent")
record Rows(
        TableDefinition definition,
        Batch batch,
        Batch data,
        Selection selection,
        List<Partitioner.Group> groups,
        DecodedRecords records,
        Cursor[] cursors) {

    /** Moves each Kafka partition's event time on. A time in the future counts as now, or it would complete too much. */
    void advanceEventTimes(long nowMillis) {
        PartitionKey timeKey = PartitionTime.eventTimeKey(definition);
        LeafVector eventTime = timeKey == null ? null : Partitioner.source(batch, timeKey);
        for (int i = 0; i < selection.count; i++) {
            int row = selection.rows[i];
            long millis = nowMillis;
            if (eventTime != null) {
                millis = !eventTime.present[row]
                        ? 0
                        : eventTime.type == Primitive.DATE
                                ? eventTime.values[row] * 86_400_000
                                : eventTime.values[row] / 1000;
            }
            if (millis > cursors[row].eventTimeMillis) {
                cursors[row].eventTimeMillis = Math.min(millis, nowMillis);
            }
        }
    }

    /** Tells each Kafka partition that has given a row. */
    @SuppressWarnings("ReferenceEquality")
    void noteReceived(long nowMillis) {
        for (int i = 0; i < selection.count; i++) {
            if (i == 0 || cursors[selection.rows[i]] != cursors[selection.rows[i - 1]]) {
                cursors[selection.rows[i]].received(nowMillis);
            }
        }
    }
}
