package dev.weir.ingest.keyed;

import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.json.ExtendedJson;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.schema.Debezium;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.Event.Spelling;
import dev.weir.table.definition.ChangeTable.Operation;

/** Tells what a record asks for, be it a whole row, one of Debezium's events, or such an event flattened. */
final class EventReader {
    private final DocumentFormat format;
    private final boolean enveloped;
    private final DocumentFormat mongoRows = JsonFormat.of(FieldRules.DEFAULT);
    /** Kept from record to record, since a tombstone has no field to show it. */
    private Spelling spelling;

    EventReader(DocumentFormat format, boolean enveloped) {
        this.format = format;
        this.enveloped = enveloped;
        this.spelling = enveloped ? Spelling.DEBEZIUM : Spelling.PLAIN;
    }

    /** @param heap of the batch that the row may be read into */
    Event read(RecordPayload payload, ByteHeap heap) throws BadRecordException {
        boolean empty = payload.record().value() == null || (enveloped && payload.length() == 0);
        Document value = empty ? null : format.open(payload, heap);
        if (value == null) {
            return new Event(enveloped ? Operation.NONE : Operation.DELETE, null, Origin.NONE, spelling);
        }
        return enveloped ? ofEnvelope(value, heap) : ofRow(value);
    }

    /** The row that a record writes, if it writes one. */
    Document.Source upserted(RecordPayload record) {
        return heap -> {
            Event event = read(record, heap);
            return event.operation() == Operation.UPSERT ? event.row() : null;
        };
    }

    private Event ofRow(Document row) throws BadRecordException {
        String deleted = row.text(Debezium.DELETED);
        String op = row.text(Debezium.OP);
        if (deleted != null || op != null) {
            spelling = Spelling.DEBEZIUM;
        }
        boolean deletes = "true".equalsIgnoreCase(deleted) || "d".equals(op);
        return new Event(deletes ? Operation.DELETE : Operation.UPSERT, row, Origin.NONE, spelling);
    }

    private Event ofEnvelope(Document envelope, ByteHeap heap) throws BadRecordException {
        String op = requireNonNullElse(envelope.text("op"), "");
        Operation operation = switch (op) {
            case "c", "r", "u" -> Operation.UPSERT;
            case "d" -> Operation.DELETE;
            case "t" -> Operation.TRUNCATE;
            case "m" -> Operation.NONE;
            default ->
                throw refusal("it has no op of c, r, u, d or t, so it is not a Debezium event;"
                        + " if the connector unwraps its events, remove envelope");
        };
        Document source = envelope.field("source");
        Origin origin = Origin.of(source, op.equals("r"), Origin.micros(envelope));
        Document row = envelope.field(operation == Operation.UPSERT ? "after" : "before");
        String extended = row == null ? null : row.text();
        boolean mongoDb = extended != null || (row == null && source != null && source.number("ord") != null);
        if (extended != null) {
            row = mongoRows.open(ExtendedJson.toPlain(extended), heap);
        }
        if (row != null && !row.isObject()) {
            row = null;
        }
        if (row == null && operation == Operation.UPSERT) {
            throw refusal("the event has no row under after"
                    + (mongoDb ? "; set the connector's capture.mode to change_streams_update_full" : ""));
        }
        return new Event(operation, row, origin, mongoDb ? Spelling.MONGODB : Spelling.DEBEZIUM, op.equals("u"));
    }

    private static BadRecordException refusal(String cause) {
        return new BadRecordException(BadRecordException.Kind.VALUE, cause);
    }
}
