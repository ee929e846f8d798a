package dev.weir.ingest.keyed;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.json.DocumentColumns;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.formats.schema.Target;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.ChangeTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's events of a table with no key, each as one more row. An event that is no insert says what it is in a
 * column that the table gets with the first such event, so a table that is only inserted into equals its source.
 */
public final class KeylessFormat implements RecordFormat {
    private static final Field MARK = new Field(ChangeTable.OPERATION, Primitive.STRING);

    private final FieldRules rules;
    private final EventReader events;

    public KeylessFormat(DocumentFormat format, FieldRules rules) {
        this.rules = rules;
        this.events = new EventReader(format, true);
    }

    @Override
    public int sampleSize() {
        return JsonFormat.SAMPLE_SIZE;
    }

    @Override
    public StructType widen(StructType columns, Set<String> reserved, List<? extends Payload> sample) {
        Set<String> taken = new HashSet<>(reserved);
        taken.add(MARK.name());
        List<Document.Source> rows = sample.stream()
                .<Document.Source>map(payload ->
                        heap -> events.read((RecordPayload) payload, heap).row())
                .toList();
        StructType widened = columns;
        for (Field field : new DocumentColumns(rules, taken, true, true)
                .widen(columns.without(Set.of(MARK.name())), rows)
                .fields()) {
            widened = widened.with(field);
        }
        return columns.indexOf(MARK.name()) < 0 && sample.stream().anyMatch(this::isMarked)
                ? widened.with(MARK)
                : widened;
    }

    private boolean isMarked(Payload payload) {
        try {
            return mark(events.read((RecordPayload) payload, new ByteHeap())) != null;
        } catch (BadRecordException e) {
            // It becomes a dead letter when it is decoded.
            return false;
        }
    }

    private static @Nullable String mark(Event event) throws BadRecordException {
        return switch (event.operation()) {
            case UPSERT -> event.isUpdate() ? "update" : null;
            case DELETE -> "delete";
            case TRUNCATE -> "truncate";
            case NONE -> throw new BadRecordException(BadRecordException.Kind.VALUE, "the event is no change to a row");
        };
    }

    @Override
    public RecordDecoder decoder(Batch batch, Conventions conventions) {
        int marks = batch.columns.indexOf(MARK.name());
        Batch fields = batch.select(batch.columns.without(Set.of(MARK.name())));
        Target target = Target.row(fields, rules, conventions, true, Target.LEAVE_NULL);
        return (payload, row) -> {
            Event event = events.read((RecordPayload) payload, batch.heap);
            String mark = mark(event);
            Document values = event.row();
            if ((mark != null && marks < 0) || (values != null && !values.read(target, row))) {
                return false;
            }
            if (mark != null) {
                JavaValues.set(batch.vectors[marks], row, mark);
            }
            return true;
        };
    }
}
