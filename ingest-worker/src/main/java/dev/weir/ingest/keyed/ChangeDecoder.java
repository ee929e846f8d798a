package dev.weir.ingest.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.schema.Debezium;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.Target;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.ChangeTable.Operation;
import dev.weir.table.definition.TableSettings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Writes records into a batch of a {@link ChangeTable}'s rows. */
final class ChangeDecoder implements RecordDecoder {
    private static final byte[] PENDING = ChangeTable.PENDING.getBytes(UTF_8);

    private final Batch batch;
    private final Keying keying;
    private final EventReader events;
    private final RecordKeys keys;
    /** One that the table lacks as yet stands as text. */
    private final List<Field> key;

    private final Places plain;
    private final Places debezium;
    private final Batch newKey;
    private final Places newKeyPlaces;
    private final OriginColumns origins;
    private final PartitionCheck partitions;
    private final LeafVector operation;
    private final LeafVector state;
    private final @Nullable Vector versions;
    /** The columns for which the last row had Debezium's placeholder, as {@link ChangeTable#UNCHANGED} holds them. */
    private final Map<String, @Nullable Long> unchanged = new LinkedHashMap<>();

    /** A row, and the key's columns in it; null for one that the table lacks. */
    private record Places(Target row, List<@Nullable Target> key) {}

    ChangeDecoder(
            Batch batch,
            TableSettings keyed,
            Keying keying,
            FieldRules rules,
            Conventions conventions,
            EventReader events,
            RecordKeys keys) {
        this.batch = batch;
        this.keying = keying;
        this.events = events;
        this.keys = keys;
        Batch row = batch.select(ChangeTable.rowColumns(batch.columns));
        key = keying.key().stream()
                .map(name -> row.columns.indexOf(name) < 0
                        ? new Field(name, Primitive.STRING)
                        : row.columns.field(row.columns.indexOf(name)))
                .toList();
        Consumer<String> onPlaceholder = column -> unchanged.put(column, null);
        plain = places(Target.row(row, rules, conventions, false, onPlaceholder));
        debezium = places(Target.row(row, rules, conventions, true, onPlaceholder));
        newKey = new Batch(new StructType(key), 1);
        newKeyPlaces = places(Target.row(newKey, rules, Conventions.byFirstValue(), true, null));
        origins = new OriginColumns(batch);
        partitions = new PartitionCheck(keyed, row);
        operation = leaf(ChangeTable.OPERATION);
        state = leaf(ChangeTable.STATE);
        versions = keying.version() == null ? null : vector(keying.version());
    }

    private Places places(Target row) {
        List<@Nullable Target> columns = new ArrayList<>();
        for (Field column : key) {
            int index = ((StructType) row.type()).indexOf(column.name());
            columns.add(index < 0 ? null : row.column(index));
        }
        return new Places(row, columns);
    }

    private @Nullable Vector vector(String name) {
        return batch.columns.indexOf(name) < 0 ? null : batch.vectors[batch.columns.indexOf(name)];
    }

    private LeafVector leaf(String name) {
        return (LeafVector) requireNonNull(vector(name));
    }

    @Override
    public boolean decode(Payload payload, int row) throws BadRecordException {
        ConsumerRecord<ByteBuffer, ByteBuffer> record = ((RecordPayload) payload).record();
        Event event = events.read((RecordPayload) payload, batch.heap);
        Places places = event.spelling() == Event.Spelling.DEBEZIUM ? debezium : plain;
        if (event.operation() == Operation.UPSERT) {
            keys.checkUnambiguous(event);
            keys.checkStillTheKey(event, record);
            unchanged.clear();
            if (!requireNonNull(event.row()).read(places.row, row) || !completeKey(places, event, record, row)) {
                return false;
            }
            partitions.check(row);
            if (!unchanged.isEmpty()) {
                JavaValues.set(requireNonNull(vector(ChangeTable.UNCHANGED)), row, unchanged);
            }
        } else if (event.operation() == Operation.DELETE) {
            keys.checkStillTheKey(event, record);
            if (!completeKey(places, event, record, row)) {
                return false;
            }
            setNewKey(record, row);
        }
        JavaValues.set(operation, row, event.operation().name());
        origins.set(row, record, event.origin());
        if (keying.version() != null) {
            setVersion(event, row);
        }
        state.set(row, batch.heap.append(PENDING));
        return true;
    }

    private boolean completeKey(Places places, Event event, ConsumerRecord<ByteBuffer, ByteBuffer> record, int row)
            throws BadRecordException {
        for (int i = 0; i < key.size(); i++) {
            Target column = places.key.get(i);
            if (column != null && column.vector().present[row]) {
                continue;
            }
            // Debezium gives a large key in full in the Kafka key alone.
            boolean isPlaceholder = event.operation() == Operation.UPSERT
                    && unchanged.keySet().remove(key.get(i).name());
            Event known = isPlaceholder ? new Event(event.operation(), null, event.origin(), event.spelling()) : event;
            Document found = keys.find(key.get(i), known, record, batch.heap);
            if (column == null || !found.read(column, row)) {
                return false;
            }
            if (!column.vector().present[row] || (isPlaceholder && Debezium.PLACEHOLDER.equals(found.text()))) {
                throw new BadRecordException(
                        BadRecordException.Kind.VALUE,
                        "key column " + key.get(i).name() + " is blank");
            }
        }
        return true;
    }

    private void setNewKey(ConsumerRecord<ByteBuffer, ByteBuffer> record, int row) {
        List<String> parts = new ArrayList<>();
        try {
            newKey.size = 1;
            newKey.clear();
            Document header = keys.newKey(record, newKey.heap);
            for (int i = 0; i < key.size(); i++) {
                Document part = RecordKeys.field(header, key.get(i));
                Object value = part != null && part.read(requireNonNull(newKeyPlaces.key.get(i)), 0)
                        ? JavaValues.get(newKey.vectors[i], 0)
                        : null;
                if (value == null || key.get(i).type().isNested()) {
                    return;
                }
                parts.add(value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString());
            }
            JavaValues.set(requireNonNull(vector(ChangeTable.NEW_KEY)), row, parts);
        } catch (BadRecordException e) {
            // The delete stands without it. The merge says so if the new row then lacks a value.
        }
    }

    /** A delete has none of its own. The merge gives it that of the row that it deletes, and its step makes it the later. */
    private void setVersion(Event event, int row) throws BadRecordException {
        if (event.operation() == Operation.TRUNCATE) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "a truncate has no " + keying.version()
                            + " to order it by; leave version out, and the source's position is used");
        }
        if (event.operation() != Operation.UPSERT) {
            origins.setVersion(row, null, 1);
            return;
        }
        if (!(versions instanceof LeafVector leaf)
                || !leaf.present[row]
                || leaf.isBytes
                || leaf.type == Primitive.FLOAT
                || leaf.type == Primitive.DOUBLE) {
            throw new BadRecordException(
                    BadRecordException.Kind.VALUE,
                    "version column " + keying.version() + " needs an integer, a date or a timestamp in every row");
        }
        origins.setVersion(row, leaf.values[row], 0);
    }
}
