package dev.weir.ingest.keyed;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.json.DocumentColumns;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.formats.schema.FieldScope;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableSettings;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records as rows of a {@link ChangeTable}. Every payload that it is given is a {@link RecordPayload}. */
public final class ChangeFormat implements RecordFormat {
    private final TableSettings keyed;
    private final Keying keying;
    private final DocumentFormat format;
    private final FieldRules rules;
    private final EventReader events;
    private final RecordKeys keys;
    /** The settings by whose partitions the decoder judges a row. */
    private final TableSettings judged;

    public ChangeFormat(TableSettings keyed, Keying keying, DocumentFormat format, FieldRules rules) {
        this(keyed, keyed, keying, format, rules);
    }

    private ChangeFormat(
            TableSettings keyed, TableSettings judged, Keying keying, DocumentFormat format, FieldRules rules) {
        this.keyed = keyed;
        this.judged = judged;
        this.keying = keying;
        this.format = format;
        this.rules = rules;
        this.events = new EventReader(format, keying.enveloped());
        this.keys = new RecordKeys(keying);
    }

    public List<String> key() {
        return keying.key();
    }

    /**
     * The format for changes that expressions will alter, after which their partitions are checked.
     *
     * @param fieldsOfKey those that every upsert and delete needs for its key
     */
    public ChangeFormat beforeShaping(List<String> fieldsOfKey) {
        return new ChangeFormat(
                keyed,
                TableSettings.defaults(keyed.name()),
                new Keying(fieldsOfKey, keying.version(), keying.enveloped(), keying.framedKeys(), keying.kafkaKey()),
                format,
                rules);
    }

    /** The columns that the keyed table's partitions read. */
    public List<String> partitionColumns() {
        return keyed.partitionBy().stream()
                .map(key -> key.columnPath().get(0))
                .distinct()
                .toList();
    }

    public PartitionCheck partitionCheck(Batch rows) {
        return new PartitionCheck(keyed, rows);
    }

    /** Equal for formats that make the same change of a record, given the same columns and rules. */
    public List<?> decoding() {
        return Arrays.asList(
                keying.properties(), keying.kafkaKey(), keying.enveloped(), judged.partitionBy(), judged.timeZone());
    }

    /** Debezium's tombstones only repeat the delete before them, and say nothing of its position. */
    public static boolean keepsTombstones(RecordFormat format) {
        return format instanceof ChangeFormat changes && !changes.keying.enveloped();
    }

    /**
     * The definition with the key and order of a change table, if the format is that of one.
     *
     * @throws WeirException if the table was made under others
     */
    public static TableDefinition stamp(TableDefinition definition, boolean isNew, RecordFormat format) {
        if (!(format instanceof ChangeFormat changes)) {
            if (definition.properties().containsKey(ChangeTable.MERGED_THROUGH)) {
                throw new WeirException(
                        "the table is keyed, but the config gives it no key; put key back, or land the topic in a new table");
            }
            return definition;
        }
        Map<String, String> wanted = changes.keying.properties();
        Map<String, String> made = new TreeMap<>(definition.properties());
        made.keySet().removeIf(Conventions::owns);
        made.remove(ChangeTable.REWINDS);
        made.remove(ChangeTable.DISCARDED);
        if (!isNew && !made.equals(wanted)) {
            throw new WeirException("the config has " + new TreeMap<>(wanted) + " but the table was made with " + made
                    + "; put key, version and envelope back, or land the topic in a new table");
        }
        return isNew ? definition.withProperties(wanted) : definition;
    }

    @Override
    public int sampleSize() {
        return keying.enveloped() ? JsonFormat.SAMPLE_SIZE : format.sampleSize();
    }

    @Override
    public StructType widen(StructType columns, Set<String> reserved, List<? extends Payload> sample) {
        Set<String> taken = new HashSet<>(reserved);
        taken.addAll(ChangeTable.COLUMNS.names());
        taken.addAll(List.of("weir_file", "weir_row"));
        keyed.partitionBy().stream().filter(key -> !key.replacesColumn()).forEach(key -> taken.add(key.name()));
        List<RecordPayload> records =
                sample.stream().map(RecordPayload.class::cast).toList();
        StructType row = ChangeTable.rowColumns(columns);
        if (!keying.enveloped()) {
            row = format.widen(row, taken, List.of());
        }
        row = new DocumentColumns(rules, taken, true, isFromDebezium(records))
                .widen(row, records.stream().map(events::upserted).toList());
        for (String name : keying.key()) {
            DataType type = row.indexOf(name) < 0 ? keyType(name, records) : null;
            row = type == null ? row : row.with(new Field(name, type));
        }
        StructType widened = columns;
        for (Field field : Stream.concat(ChangeTable.COLUMNS.fields().stream(), row.fields().stream())
                .toList()) {
            widened = widened.with(
                    columns.indexOf(field.name()) < 0 && isPartitionTime(field)
                            ? field.withType(Primitive.TIMESTAMP)
                            : field);
        }
        return widened;
    }

    private boolean isFromDebezium(List<RecordPayload> sample) {
        for (RecordPayload record : sample) {
            try {
                Event event = events.read(record, new ByteHeap());
                if (event.row() != null) {
                    return event.spelling() == Event.Spelling.DEBEZIUM;
                }
            } catch (BadRecordException e) {
                // It becomes a dead letter when it is decoded.
            }
        }
        return false;
    }

    /** For a key column that no row has. Null if no record has a value for it. */
    private @Nullable DataType keyType(String name, List<RecordPayload> sample) {
        DataType all = null;
        ByteHeap heap = new ByteHeap();
        for (RecordPayload record : sample) {
            try {
                heap.size = 0;
                DataType type = keys.find(
                                new Field(name, Primitive.STRING), events.read(record, heap), record.record(), heap)
                        .type(FieldScope.root(FieldRules.DEFAULT));
                all = type == null || type.isNested()
                        ? Primitive.STRING
                        : all == null ? type : Widening.common(all, type);
                all = all == null ? Primitive.STRING : all;
            } catch (BadRecordException e) {
                // It becomes a dead letter when it is decoded.
            }
        }
        return all;
    }

    private boolean isPartitionTime(Field field) {
        return field.type() != Primitive.DATE
                && keyed.partitionBy().stream()
                        .anyMatch(key -> key.isTime() && key.column().equals(field.name()));
    }

    @Override
    public RecordDecoder decoder(Batch batch, Conventions conventions) {
        return batch.columns.names().containsAll(ChangeTable.COLUMNS.names())
                ? new ChangeDecoder(batch, judged, keying, rules, conventions, events, keys)
                : (payload, row) -> false;
    }
}
