package dev.weir.ingest.keyed;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.ChangeTable.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells from one record whether its topic holds a table's rows, and under which key. */
public final class TopicProbe {
    /** Fields that mark a transaction's boundary, a change of schema or its history, and a notification. */
    private static final List<List<String>> BOOKKEEPING = List.of(
            List.of("status", "id", "event_count", "data_collections"),
            List.of("source", "ddl"),
            List.of("source", "tableChanges"),
            List.of("aggregate_type", "additional_data"));

    private static final List<String> HEARTBEAT = List.of("ts_ms");
    private static final List<String> MESSAGE = List.of("op", "source", "message");

    public sealed interface Finding {}

    /** @param key the columns of the Kafka key; empty if there is none, and null if it was not asked for */
    public record Rows(@Nullable List<String> key) implements Finding {}

    /** One of the topics that Debezium keeps besides those of tables. */
    public record Bookkeeping() implements Finding {}

    /** A later record may yet be of use. */
    public record Unusable(String reason) implements Finding {}

    // A decoder's own message may quote a value that the table excludes.
    private static final Finding NO_EVENT = new Unusable(
            "its first record is not a Debezium event in this format, with a row"
                    + " under after; correct format or registry, or turn envelope off if the connector unwraps its events");
    private static final Finding NO_FIELDS =
            new Unusable("its Kafka key has no fields that can be read; give the connector a"
                    + " JSON key.converter, or an Avro one with format: avro, or give the table a key");

    private final DocumentFormat format;
    private final DocumentFormat json = JsonFormat.of(FieldRules.DEFAULT);
    private final Keying keying;
    private final EventReader events;
    private final RecordKeys keys;

    /** @param keying has no key, if the Kafka key is to give it */
    public TopicProbe(DocumentFormat format, Keying keying) {
        this.format = format;
        this.keying = keying;
        this.events = new EventReader(format, true);
        this.keys = new RecordKeys(keying);
    }

    /** Null if the record tells nothing, as a tombstone or a truncate does not. */
    public @Nullable Finding examine(RecordPayload payload) {
        if (payload.length() == 0) {
            return null;
        }
        // The history of schemas is JSON, whatever the converter.
        if (isBookkeeping(format, payload) || isBookkeeping(json, payload)) {
            return new Bookkeeping();
        }
        if (!keying.enveloped()) {
            return new Rows(null);
        }
        Event event;
        try {
            event = events.read(payload, new ByteHeap());
        } catch (BadRecordException | SchemaConflictException e) {
            return NO_EVENT;
        }
        if (event.operation() != Operation.UPSERT && event.operation() != Operation.DELETE) {
            return null;
        }
        return keying.key().isEmpty() ? byKafkaKey(event, payload) : new Rows(null);
    }

    private Finding byKafkaKey(Event event, RecordPayload payload) {
        try {
            List<String> key = keys.names(event, payload.record());
            return key.isEmpty() && keys.hasKey(payload.record()) ? NO_FIELDS : new Rows(key);
        } catch (BadRecordException | SchemaConflictException e) {
            return NO_FIELDS;
        }
    }

    public static boolean isBookkeeping(DocumentFormat format, RecordPayload payload) {
        try {
            Document value = format.open(payload, new ByteHeap());
            List<String> fields = value == null ? List.of() : value.names();
            return fields.equals(HEARTBEAT)
                    || (value != null && fields.containsAll(MESSAGE) && "m".equals(value.text("op")))
                    || BOOKKEEPING.stream().anyMatch(fields::containsAll);
        } catch (BadRecordException | SchemaConflictException e) {
            return false;
        }
    }
}
