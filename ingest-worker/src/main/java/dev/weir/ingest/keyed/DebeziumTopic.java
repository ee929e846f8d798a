package dev.weir.ingest.keyed;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.json.DocumentColumns;
import dev.weir.formats.schema.Debezium;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.ingest.kafka.RecordPayload;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a sample shows of a topic that Debezium feeds.
 *
 * @param key the columns of its Kafka keys; empty if its records have none
 * @param enveloped false if its events are flattened
 * @param typed whether its records state their types
 * @param columns those of its rows
 */
public record DebeziumTopic(List<String> key, boolean enveloped, boolean typed, StructType columns) {
    /**
     * Null if the sample's first record is no event of Debezium's.
     *
     * @param framedKeys see {@link Keying}
     * @param sample of {@link RecordPayload}s
     */
    public static @Nullable DebeziumTopic recognise(
            DocumentFormat format, @Nullable DocumentFormat framedKeys, List<Payload> sample) {
        try {
            Document first = sample.isEmpty() ? null : format.open(sample.get(0), new ByteHeap());
            List<String> fields = first == null ? List.of() : first.names();
            boolean enveloped = fields.containsAll(List.of("op", "source"))
                    && (fields.contains("after") || fields.contains("before"));
            if (first == null || !(enveloped || Debezium.isFlattened(fields))) {
                return null;
            }
            boolean typed = first.schema() != null;
            EventReader events = new EventReader(format, enveloped);
            RecordKeys keys = new RecordKeys(new Keying(List.of(), null, enveloped, framedKeys, null));
            List<String> key = List.of();
            // A truncate has no key.
            for (int i = 0; i < sample.size() && key.isEmpty(); i++) {
                RecordPayload record = (RecordPayload) sample.get(i);
                Event event = events.read(record, new ByteHeap());
                key = keys.names(event, record.record());
                typed |= event.spelling() == Event.Spelling.MONGODB;
            }
            StructType columns = new DocumentColumns(FieldRules.DEFAULT, Set.of(), true, true)
                    .widen(
                            StructType.EMPTY,
                            sample.stream()
                                    .map(each -> events.upserted((RecordPayload) each))
                                    .toList());
            return new DebeziumTopic(key, enveloped, typed, columns);
        } catch (BadRecordException e) {
            return null;
        }
    }
}
