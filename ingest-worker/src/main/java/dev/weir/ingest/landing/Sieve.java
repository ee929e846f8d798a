package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.schema.FieldScope;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.TableDefinition;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Asks {@code where} about a record that does not fit the table's columns. Where a topic has several kinds of event, another kind
 * may use a field's name for something else. All that the condition does not read is decoded as text, which takes any JSON.
 */
final class Sieve {
    private record Reading(RecordFormat format, DecodedRecords record, Formulas formulas, Batch kafka) {}

    private final TableFeed feed;
    private final TableDefinition definition;
    private final StructType ofRecords;
    private final Set<String> reserved;
    private @Nullable Reading reading;

    Sieve(TableFeed feed, TableDefinition definition, StructType ofRecords, Set<String> reserved) {
        this.feed = feed;
        this.definition = definition;
        this.ofRecords = ofRecords;
        this.reserved = reserved;
    }

    /** False if that cannot be told. */
    boolean drops(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        RecordPayload payload = new RecordPayload(record);
        try {
            Reading now = reading != null ? reading : read(feed.format().get(), ofRecords);
            now.record.clear();
            if (!now.record.add(record, payload)) {
                now = read(now.format, now.format.widen(now.record.batch.columns, reserved, List.of(payload)));
                if (!now.record.add(record, payload)) {
                    return false;
                }
            }
            return isDropped(now);
        } catch (BadRecordException | SchemaConflictException e) {
            return false;
        }
    }

    private Reading read(RecordFormat format, StructType columns) {
        Shaping condition = feed.shaping().upToWhere();
        List<String> names = condition.formulas().stream()
                .flatMap(formula -> formula.expression().names().stream())
                .map(Object::toString)
                .toList();
        Batch batch = new Batch(asText(columns, "", names), 1);
        Formulas formulas = new Formulas(condition, batch.columns, definition.columns());
        Conventions conventions = Conventions.bySample();
        conventions.restore(definition.properties());
        reading = new Reading(
                format,
                new DecodedRecords(batch, format.decoder(batch, conventions), conventions),
                formulas,
                new Batch(formulas.kafka, 1));
        return reading;
    }

    private static StructType asText(StructType columns, String prefix, List<String> read) {
        List<Field> fields = new ArrayList<>();
        for (Field column : columns.fields()) {
            String path = prefix + column.name();
            if (read.stream().noneMatch(name -> FieldScope.isWithin(name, path) || FieldScope.isWithin(path, name))) {
                fields.add(column.withType(Primitive.STRING));
            } else {
                fields.add(
                        column.type() instanceof StructType struct
                                ? column.withType(asText(struct, path + ".", read))
                                : column);
            }
        }
        return new StructType(fields);
    }

    private static boolean isDropped(Reading reading) {
        reading.kafka.clear();
        reading.kafka.size = 1;
        new KafkaColumns(reading.kafka, Set.copyOf(reading.kafka.columns.names())).fill(reading.record.record(0), 0);
        Vector[] fields = reading.record.batch.vectors;
        Vector[] values = Arrays.copyOf(fields, reading.formulas.slotCount());
        System.arraycopy(reading.kafka.vectors, 0, values, fields.length, reading.kafka.vectors.length);
        Selection row = Selection.first();
        for (Formulas.Step step : reading.formulas.steps) {
            RowMaker.evaluate(step, values, 1, row, new HashMap<>());
            if (row.count == 0) {
                return false;
            }
        }
        RowMaker.filter((LeafVector) values[values.length - 1], row, Selection.first());
        return row.count == 0;
    }
}
