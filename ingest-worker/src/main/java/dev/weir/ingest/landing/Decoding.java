package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Limits;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.RegistryUnavailableException;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.schema.FieldScope;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.ChangeFormat;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** How one table reads its records under one definition. One thread at a time decodes by it. */
final class Decoding {
    private static final int MAX_SPARE = 8;

    final StructType columns;
    private final Shaping shaping;
    private final RecordFormat format;
    private final Conventions conventions;
    private final List<?> meaning;
    private final Queue<DecodedRecords> spare = new ArrayBlockingQueue<>(MAX_SPARE);

    Decoding(
            StructType columns,
            Shaping shaping,
            RecordFormat format,
            Conventions conventions,
            Map<String, String> properties) {
        this.columns = columns;
        this.shaping = shaping;
        this.format = format;
        this.conventions = conventions;
        Map<String, String> settled = new HashMap<>(properties);
        settled.keySet().removeIf(property -> !Conventions.owns(property));
        this.meaning = List.of(
                shaping.encoding(),
                settled,
                format instanceof ChangeFormat changes ? changes.decoding() : format.getClass());
    }

    DecodedRecords into(Batch batch) {
        return new DecodedRecords(batch, format.decoder(batch, conventions), conventions);
    }

    boolean canShare() {
        return !shaping.encoding().isEmpty();
    }

    /** Whether a record that this decodes gives the other table just what its own decoding would. */
    boolean serves(Decoding other) {
        FieldScope wanted = FieldScope.root(other.shaping.rules());
        Map<String, Field> lacking = new HashMap<>();
        other.columns.fields().forEach(column -> lacking.put(column.name(), column));
        for (Field column : columns.fields()) {
            Field theirs = lacking.remove(column.name());
            if (theirs == null ? wanted.keeps(wanted.fieldOf(column)) : !theirs.equals(column)) {
                return false;
            }
        }
        return lacking.isEmpty() && meaning.equals(other.meaning) && keepsAllOf(other.shaping.rules());
    }

    /** A field that this passes over would not show that the other table needs a new column. */
    private boolean keepsAllOf(FieldRules other) {
        FieldRules rules = shaping.rules();
        return rules.equals(other)
                || (rules.include().isEmpty()
                        && rules.exclude().stream()
                                .allMatch(path -> rules.needed().stream().anyMatch(path::equalsIgnoreCase)
                                        || (other.exclude().contains(path) && !isRead(path, other))));
    }

    private static boolean isRead(String path, FieldRules rules) {
        FieldScope scope = FieldScope.root(rules);
        int dot = path.lastIndexOf('.');
        return (dot < 0 ? scope : scope.child(path.substring(0, dot))).keeps(path.substring(dot + 1));
    }

    /** Decodes from the first record on, up to a batch of them, or to one that the table must deal with before it goes on. */
    DecodedRecords decode(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int first, int end) {
        DecodedRecords run = emptyRun(Math.min(RowBatch.capacityFor(end - first), Batch.capacityFor(columns)));
        RecordPayload payload = new RecordPayload(records.get(first));
        boolean tombstones = ChangeFormat.keepsTombstones(format);
        for (int i = first; i < end && !run.batch.isFull(); i++) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(i);
            try {
                Limits.checkSize(payload.at(record));
                if (record.value() == null && !tombstones) {
                    run.addRow(record, -1);
                } else if (!run.add(record, payload)) {
                    break;
                }
            } catch (BadRecordException e) {
                // Each table meets it again, and judges it by its own columns.
                run.addRow(record, -1);
            } catch (RegistryUnavailableException | SchemaConflictException e) {
                if (i == first) {
                    throw e;
                }
                break;
            }
        }
        return run;
    }

    private DecodedRecords emptyRun(int capacity) {
        for (DecodedRecords run = spare.poll(); run != null; run = spare.poll()) {
            if (run.batch.capacity >= capacity && run.batch.capacity <= 16 * capacity) {
                return run;
            }
        }
        return into(new Batch(columns, capacity));
    }

    /** From any thread, once no table reads it. */
    void recycle(DecodedRecords run) {
        run.clear();
        var unused = spare.offer(run);
    }
}
