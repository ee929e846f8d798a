package dev.weir.ingest.keyed;

import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Values;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.partition.Partitioner;
import java.util.List;
import java.util.Map;

/** Refuses a row that the keyed table would have no partition for, while it can still be a dead letter and not stop every merge. */
public final class PartitionCheck {
    private final Batch source;
    private final Batch one;
    private final Partitioner partitioner;

    PartitionCheck(TableSettings keyed, Batch rows) {
        List<PartitionKey> keys = keyed.partitionBy().stream()
                .filter(key -> !requireNonNullElse(
                                TableDefinition.typeAt(rows.columns, key.columnPath()), StructType.EMPTY)
                        .isNested())
                .toList();
        StructType read = new StructType(rows.columns.fields().stream()
                .filter(field ->
                        keys.stream().anyMatch(key -> key.columnPath().get(0).equals(field.name())))
                .toList());
        source = rows.select(read);
        one = new Batch(read, 1);
        partitioner = new Partitioner(new TableDefinition(read, keys, keyed.timeZone(), Map.of()));
    }

    public void check(int row) throws BadRecordException {
        if (one.vectors.length == 0) {
            return;
        }
        one.clear();
        Values.copyRow(source, row, one);
        String refusal = partitioner.split(one).get(0).refusal();
        if (refusal != null) {
            throw new BadRecordException(BadRecordException.Kind.PARTITION, refusal);
        }
    }
}
