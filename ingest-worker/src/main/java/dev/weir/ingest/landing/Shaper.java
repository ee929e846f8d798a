package dev.weir.ingest.landing;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.SchemaConflictException;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.ChangeFormat;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableSettings;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decides a table's columns from the config, the ledger and the records. */
public final class Shaper {
    /** The property with a digest of the expressions behind a keyed table's key. They may hold a secret, such as a salt. */
    private static final String COMPUTED_KEY = "computed_key";

    private static final String NO_COLUMNS =
            "the record has no value to tell the table's columns from; declare them under columns";
    private static final String NO_COLUMN =
            "the record has a value that no column can be added for; declare its column";

    private final TableFeed feed;
    private final TableSettings settings;
    private final Shaping shaping;
    private final RecordFormat ofTable;
    private final RecordFormat format;
    private final List<String> key;
    private final StructType envelope;
    /** Columns that no rule leaves out. */
    private final Set<String> always = new HashSet<>(ChangeTable.COLUMNS.names());

    final Conventions conventions = Conventions.bySample();
    private final boolean withholds;
    private StructType decoded = StructType.EMPTY;
    private @Nullable Sieve sieve;
    private @Nullable String awaited;

    public Shaper(TableFeed feed, RecordFormat format) {
        this.feed = feed;
        this.settings = feed.table();
        this.shaping = feed.shaping();
        this.withholds = shaping.withholds();
        this.ofTable = format;
        this.key = format instanceof ChangeFormat changes ? changes.key() : List.of();
        this.format = format instanceof ChangeFormat changes && computes()
                ? changes.beforeShaping(shaping.fieldsBehind(key).stream()
                        .filter(name -> key.contains(name) || !KafkaColumns.ALL.has(name))
                        .toList())
                : format;
        this.envelope = new StructType(KafkaColumns.ALL.fields().stream()
                .filter(column -> feed.kafkaColumns() && !shaping.excludes(column.name()))
                .filter(column -> shaping.computed(column.name()) == null)
                .toList());
        always.addAll(key);
    }

    private boolean computes() {
        return !shaping.formulas().isEmpty();
    }

    /**
     * The definition that holds these records, or null if there is no table and the sample does not yet tell its columns.
     *
     * @throws WeirException if the config contradicts the table or the records
     */
    public @Nullable TableDefinition shape(@Nullable TableDefinition current, List<? extends Payload> sample) {
        TableDefinition base = stamp(
                current == null ? settings.define(settings.columns()) : settings.applyTo(current), current == null);
        Set<String> reserved = new HashSet<>(envelopeColumns(base));
        base.partitionBy().stream().filter(key -> !key.replacesColumn()).forEach(key -> reserved.add(key.name()));
        StructType ofRecords = format.widen(recordColumns(base), reserved, sample);
        for (PartitionKey key : current == null ? base.partitionBy() : List.<PartitionKey>of()) {
            if (key.isTime()
                    && TableDefinition.typeAt(settings.columns(), key.columnPath()) == null
                    && shaping.computed(key.columnPath().get(0)) == null) {
                ofRecords = (StructType) asTime(ofRecords, key.columnPath());
            }
        }
        StructType stored = computes() ? shaping.stored(ofRecords, always) : ofRecords;
        ExcludedParts.requireSeparable(stored, shaping.rules());
        Formulas formulas = new Formulas(shaping, ofRecords, base.columns());
        boolean bound = !isBlocked(formulas, ofRecords);
        awaited = null;
        if (!bound && ofRecords.size() > 0 && (!sample.isEmpty() || hasSchemaFile())) {
            if (!dropsAll(base, ofRecords, sample)) {
                throw new SchemaConflictException(Objects.requireNonNull(formulas.pointless()));
            }
            awaited = formulas.pointless();
            return current;
        }
        StructType columns = base.columns();
        for (Field field : stored.fields()) {
            Field had = columns.find(field.name());
            columns = columns.with(had == null || !computes() ? field : HiddenColumns.union(had, field));
        }
        for (Field field : formulas.columns) {
            columns = columns.with(field);
        }
        TableDefinition wanted = HiddenColumns.keep(
                base.withColumns(Columns.addDeclared(columns, envelope)),
                new StructType(ofRecords.fields().stream()
                        .filter(field -> computes() && !field.equals(stored.find(field.name())))
                        .toList()));
        ExcludedParts.requireUnambiguous(
                current == null ? StructType.EMPTY : current.columns(), wanted.columns(), shaping.rules());
        if (current != null) {
            return withConventions(wanted, sample);
        }
        if (ofRecords.size() == 0 || (sample.isEmpty() && (!bound || !hasPartitionSources(wanted)))) {
            return null;
        }
        wanted.validate();
        return withConventions(wanted, sample);
    }

    /** Records that {@code where} drops say nothing of the fields that those which match will have. */
    private boolean dropsAll(TableDefinition definition, StructType ofRecords, List<? extends Payload> sample) {
        sieve = newSieve(definition, ofRecords);
        return sieve != null
                && !sample.isEmpty()
                && new Formulas(shaping.upToWhere(), ofRecords, definition.columns()).pointless() == null
                && sample.stream().allMatch(payload -> {
                    BadRecordException failure = explain(payload, false);
                    return failure.kind() != BadRecordException.Kind.VALUE
                            || dropsAnyway(((RecordPayload) payload).record(), failure);
                });
    }

    /** A change that does not match is a delete, which needs its key and its order, so a keyed table has none. */
    private @Nullable Sieve newSieve(TableDefinition definition, StructType ofRecords) {
        return shaping.filters() && key.isEmpty()
                ? new Sieve(feed, definition, ofRecords, envelopeColumns(definition))
                : null;
    }

    /** What a computed column lacks, if no record of the last sample matched {@code where}. Otherwise null. */
    @Nullable
    String awaited() {
        return awaited;
    }

    /** Whether an expression waits for a field. Until a keyed table has had more than deletes, they say nothing of its fields. */
    private boolean isBlocked(Formulas formulas, StructType ofRecords) {
        return formulas.pointless() != null
                && !(format instanceof ChangeFormat changes
                        && ofRecords.size() > 0
                        && changes.key()
                                .containsAll(ChangeTable.rowColumns(ofRecords).names()));
    }

    private boolean hasSchemaFile() {
        return ChangeTable.rowColumns(format.widen(StructType.EMPTY, Set.of(), List.of()))
                        .size()
                > 0;
    }

    private TableDefinition stamp(TableDefinition definition, boolean isNew) {
        String digest = shaping.digestOf(key);
        TableDefinition stamped = ChangeFormat.stamp(
                definition.withProperty(HiddenColumns.PROPERTY, null).withProperty(COMPUTED_KEY, null), isNew, ofTable);
        if (!isNew && !Objects.equals(digest, definition.properties().get(COMPUTED_KEY))) {
            throw new WeirException(
                    "key " + key + " is not computed as it was when the table was made, so changes would"
                            + " miss their rows; put its expression back, or land the topic in a new table");
        }
        return isNew ? stamped.withProperty(COMPUTED_KEY, digest) : definition;
    }

    /** What records are decoded into. */
    private StructType recordColumns(TableDefinition definition) {
        StructType ofTable = definition.columns().without(envelopeColumns(definition));
        return computes() ? HiddenColumns.restore(ofTable, definition, shaping) : ofTable;
    }

    /**
     * Rows to decode records into, under the definition's conventions. Those made before are of no more use. Null if the definition
     * lacks something that the expressions need, until {@link #shape} has seen records.
     */
    @Nullable
    RowBatch rows(TableDefinition definition, int maxRows, RowMaker.Outcomes outcomes) {
        return rows(definition, maxRows, outcomes, false);
    }

    /** @param toRoute whether nothing is filtered, and only the partitions' columns are computed */
    @Nullable
    RowBatch rows(TableDefinition definition, int maxRows, RowMaker.Outcomes outcomes, boolean toRoute) {
        StructType ofRecords = recordColumns(definition);
        Formulas formulas = new Formulas(shaping, ofRecords, definition.columns());
        StructType stored = shaping.stored(ofRecords, always);
        if (computes()
                && (isBlocked(formulas, ofRecords)
                        || !HiddenColumns.hasRoom(definition.columns(), formulas.columns)
                        || !HiddenColumns.hasRoom(definition.columns(), stored.fields()))) {
            return null;
        }
        Set<Integer> routing = formulas.behind(definition.partitionBy().stream()
                .map(key -> key.columnPath().get(0))
                .toList());
        RowMaker maker = new RowMaker(
                definition,
                formulas,
                formulas.steps.stream()
                        .filter(step -> !toRoute || routing.contains(step.slot()))
                        .toList(),
                ofRecords,
                stored,
                new ExcludedKeys(ofRecords, stored, shaping.rules()),
                envelopeColumns(definition),
                ofTable instanceof ChangeFormat changes && computes() ? new Changes(formulas, changes) : null,
                outcomes);
        decoded = ofRecords;
        sieve = newSieve(definition, ofRecords);
        conventions.restore(definition.properties());
        Decoding decoding = new Decoding(ofRecords, shaping, format, conventions, definition.properties());
        return new RowBatch(definition, decoding, maker, maxRows);
    }

    /** One more that reads records as {@link #rows} does, for another thread. */
    Decoding anotherDecoding(TableDefinition definition) {
        Shaper twin = new Shaper(feed, feed.format().get());
        twin.conventions.restore(definition.properties());
        twin.conventions.noteIn(conventions);
        return new Decoding(recordColumns(definition), shaping, twin.format, twin.conventions, definition.properties());
    }

    /** Whether a record that was not decoded is one that {@code where} drops. */
    boolean dropsAnyway(ConsumerRecord<ByteBuffer, ByteBuffer> record, BadRecordException failure) {
        return sieve != null && failure.kind() == BadRecordException.Kind.VALUE && sieve.drops(record);
    }

    /** Whether the expressions still work once this field is wider, with no change to a column that a partition reads. */
    boolean canFollow(TableDefinition definition, Outgrown field, DataType wider) {
        StructType ofRecords = field.retyped(recordColumns(definition), wider);
        List<String> pinned = ofTable instanceof ChangeFormat changes
                ? changes.partitionColumns()
                : definition.partitionBy().stream()
                        .map(partition -> partition.columnPath().get(0))
                        .toList();
        for (StructType columns = definition.columns(); ; ) {
            try {
                var unused = new Formulas(shaping, ofRecords, columns);
                return true;
            } catch (SchemaConflictException e) {
                Outgrown next = e.outgrown();
                if (next == null || !next.isIn(columns) || pinned.contains(next.column())) {
                    return false;
                }
                columns = next.retyped(columns, Objects.requireNonNull(next.stated()));
            }
        }
    }

    /** What expressions name, and take as NULL since no record has had a value for it. */
    Set<String> unseen(TableDefinition definition) {
        return new Formulas(shaping, recordColumns(definition), definition.columns()).unseen;
    }

    /** Why a record that widening did not help has no row: it is malformed, or has nothing to make a column of. */
    BadRecordException explain(Payload payload, boolean hasColumns) {
        try {
            if (!hasColumns) {
                format.decoder(new Batch(StructType.EMPTY)).decode(payload, 0);
            }
        } catch (BadRecordException e) {
            return e;
        }
        return new BadRecordException(BadRecordException.Kind.VALUE, hasColumns ? NO_COLUMN : NO_COLUMNS);
    }

    /** What may be kept and logged of why a record was not decoded. */
    String reason(BadRecordException failure) {
        String message = String.valueOf(failure.getMessage());
        return !withholds || message.equals(NO_COLUMN) || message.equals(NO_COLUMNS)
                ? message
                : ExcludedParts.reason(failure, decoded);
    }

    /** The ledger keeps them, so that every worker reads a column alike, and after a restart too. */
    private TableDefinition withConventions(TableDefinition definition, List<? extends Payload> sample) {
        return definition.withProperties(
                conventions.settle(definition.properties(), format, recordColumns(definition), sample));
    }

    /** The names that Weir fills, which a record's own fields must not take. */
    private Set<String> envelopeColumns(TableDefinition definition) {
        Set<String> names = new HashSet<>(envelope.names());
        String timestamp = PartitionKey.KAFKA_TIMESTAMP;
        if (settings.columns().indexOf(timestamp) < 0
                && shaping.computed(timestamp) == null
                && definition.partitionBy().stream()
                        .anyMatch(key -> key.column().equals(timestamp))) {
            names.add(timestamp);
        }
        return names;
    }

    private static boolean hasPartitionSources(TableDefinition definition) {
        return definition.partitionBy().stream()
                .allMatch(key -> key.column().equals(PartitionKey.KAFKA_TIMESTAMP)
                        || TableDefinition.typeAt(definition.columns(), key.columnPath()) != null);
    }

    /** Whoever partitions by the day of a number or a string has said that it is a time. */
    private static DataType asTime(DataType type, List<String> path) {
        if (path.isEmpty()) {
            return type == Primitive.DATE || type.isNested() ? type : Primitive.TIMESTAMP;
        }
        if (type instanceof StructType struct && struct.indexOf(path.get(0)) >= 0) {
            Field field = struct.field(struct.indexOf(path.get(0)));
            return struct.with(field.withType(asTime(field.type(), path.subList(1, path.size()))));
        }
        return type;
    }
}
