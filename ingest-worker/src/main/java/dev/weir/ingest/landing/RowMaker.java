package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Gather;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException.Kind;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.partition.Partitioner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Makes a table's rows of decoded records: it filters and computes, and copies only what it cannot use as it is. It never changes the records. */
final class RowMaker {
    /** What becomes of the records. */
    interface Outcomes {
        void rows(Rows rows) throws IOException;

        /** The selection's records have no row. The arrays are by the selection's values. */
        default void filtered(Cursor[] cursors, long[] offsets, Selection records) {}

        /** These many changes of a keyed table delete their rows, as they do not match. */
        default void unmatched(int changes) {}

        default void failed(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, Failure failure)
                throws IOException {}
    }

    /** @param detail may quote a value, as {@code summary} never does */
    record Failure(Kind kind, String summary, String detail) {
        String reason(boolean withholds) {
            return withholds || detail.isEmpty() ? summary : summary + ": " + detail;
        }
    }

    /** Of the last batch of records, which is most often the next one too. */
    private record Views(Batch source, Batch records, Batch rows, Batch data) {}

    private final TableDefinition definition;
    private final Formulas formulas;
    private final List<Formulas.Step> steps;
    private final StructType ofRecords;
    private final Set<String> fromKafka;
    /** The table's columns, and whatever else its partitions read. */
    private final StructType columns;
    /** Those that are not simply the records'. */
    private final StructType made;
    /** What is copied into them, each from the slot of its name. */
    private final StructType copied;

    private final @Nullable Changes changes;
    private final ExcludedKeys excludedKeys;
    private final Outcomes outcomes;
    private final Partitioner partitioner;
    private final Vector[] values;
    private final Selection dropped = new Selection();
    private final SortedMap<Integer, Failure> failures = new TreeMap<>();
    private @Nullable Batch kafka;
    private Batch out;
    private @Nullable Views views;

    /**
     * @param steps those of the formulas that are evaluated
     * @param stored the part of the record's columns that the table takes
     * @param fromKafka the columns that are filled from a record's envelope
     */
    RowMaker(
            TableDefinition definition,
            Formulas formulas,
            List<Formulas.Step> steps,
            StructType ofRecords,
            StructType stored,
            ExcludedKeys excludedKeys,
            Set<String> fromKafka,
            @Nullable Changes changes,
            Outcomes outcomes) {
        this.definition = definition;
        this.formulas = formulas;
        this.steps = steps;
        this.ofRecords = ofRecords;
        this.fromKafka = fromKafka;
        this.changes = changes;
        this.excludedKeys = excludedKeys;
        this.outcomes = outcomes;
        this.partitioner = new Partitioner(definition);
        this.values = new Vector[formulas.slotCount()];
        StructType all = stored.without(Set.copyOf(formulas.kafka.names()));
        Set<String> asTheyAre = new HashSet<>();
        if (changes == null) {
            Set<Field> whole = new HashSet<>(ofRecords.fields());
            whole.retainAll(new HashSet<>(definition.columns().fields()));
            all.fields().stream().filter(whole::contains).forEach(column -> asTheyAre.add(column.name()));
        }
        all = all.without(asTheyAre);
        for (Formulas.Step step : steps) {
            Field result = formulas.fieldAt(step.slot());
            if (formulas.columns.stream().anyMatch(column -> column.name().equals(result.name()))) {
                all = all.with(result);
            }
        }
        this.copied = all;
        this.columns = fromKafka.contains(KafkaColumns.TIMESTAMP.name())
                ? definition.columns().with(KafkaColumns.TIMESTAMP)
                : definition.columns();
        this.made = columns.without(asTheyAre);
        this.out = new Batch(made, 0);
    }

    /** Tells the outcome of each selected record, and empties the selection. */
    void make(DecodedRecords source, Cursor[] cursors, Selection kept) throws IOException {
        if (kept.count == 0) {
            return;
        }
        Views view = viewsOf(source.batch);
        load(source, view.records, kept);
        evaluate(source, cursors, kept);
        fill(source, kept);
        if (kept.count > 0) {
            List<Partitioner.Group> groups = partitioner.split(view.rows, kept.rows, kept.count);
            outcomes.rows(new Rows(definition, view.rows, view.data, kept, groups, source, cursors));
        }
        kept.count = 0;
    }

    @SuppressWarnings("ReferenceEquality")
    private Views viewsOf(Batch source) {
        if (views == null || views.source != source) {
            out = out.capacity < source.capacity ? new Batch(made, source.capacity) : out;
            Batch rows = source.beside(out, columns);
            views = new Views(source, source.select(ofRecords), rows, rows.select(definition.dataColumns()));
        }
        views.rows.size = source.size;
        views.data.size = source.size;
        return views;
    }

    private void evaluate(DecodedRecords source, Cursor[] cursors, Selection kept) throws IOException {
        dropped.clear(steps.isEmpty() ? 0 : kept.count);
        failures.clear();
        if (changes != null) {
            changes.evaluate(steps, values, source.batch.size, kept, failures);
            outcomes.unmatched(changes.unmatched());
        } else {
            for (Formulas.Step step : steps) {
                evaluate(step, values, source.batch.size, kept, failures);
                if (step.formula().column() == null) {
                    filter((LeafVector) values[step.slot()], kept, dropped);
                }
            }
        }
        excludedKeys.refuse(values, kept, failures);
        if (dropped.count > 0) {
            outcomes.filtered(cursors, source.offsets, dropped);
        }
        for (Map.Entry<Integer, Failure> failure : failures.entrySet()) {
            outcomes.failed(cursors[failure.getKey()], source.record(failure.getKey()), failure.getValue());
        }
    }

    private void fill(DecodedRecords source, Selection kept) {
        out.clear();
        out.size = source.batch.size;
        if (changes != null) {
            changes.copy(copied, values, kept, out);
        } else {
            copied.fields().forEach(column -> copy(column, values[formulas.slotOf(column.name())], kept, out));
        }
        fillFromKafka(out, fromKafka, source, kept);
    }

    private static void fillFromKafka(Batch batch, Set<String> names, DecodedRecords source, Selection rows) {
        if (names.isEmpty()) {
            return;
        }
        KafkaColumns envelope = new KafkaColumns(batch, names);
        for (int i = 0; i < rows.count; i++) {
            envelope.fill(source.record(rows.rows[i]), rows.rows[i]);
        }
    }

    private void load(DecodedRecords source, Batch records, Selection kept) {
        System.arraycopy(records.vectors, 0, values, 0, ofRecords.size());
        if (formulas.kafka.size() == 0) {
            return;
        }
        if (kafka == null || kafka.capacity < source.batch.size) {
            kafka = new Batch(formulas.kafka, source.batch.capacity);
        }
        kafka.clear();
        kafka.size = source.batch.size;
        fillFromKafka(kafka, Set.copyOf(formulas.kafka.names()), source, kept);
        System.arraycopy(kafka.vectors, 0, values, ofRecords.size(), kafka.vectors.length);
    }

    /** Fills the step's slot, and takes the rows on which it fails out of the selection. */
    static void evaluate(
            Formulas.Step step, Vector[] values, int size, Selection rows, Map<Integer, Failure> failures) {
        Map<Integer, String> failed = new TreeMap<>();
        values[step.slot()] = step.evaluate(values, size, rows.rows, rows.count, failed);
        if (!failed.isEmpty()) {
            String summary = step.formula().title() + " fails";
            failed.forEach((row, detail) -> failures.put(row, new Failure(Kind.EXPRESSION, summary, detail)));
            rows.retain(row -> !failed.containsKey(row));
        }
    }

    /** Moves the rows for which the condition is not true. Which those are cannot be foreseen, so it does not branch. */
    static void filter(LeafVector condition, Selection rows, Selection dropped) {
        int kept = 0;
        int others = 0;
        for (int i = 0; i < rows.count; i++) {
            int row = rows.rows[i];
            int holds = condition.present[row] ? (int) condition.values[row] : 0;
            rows.rows[kept] = row;
            dropped.rows[others] = row;
            kept += holds;
            others += 1 - holds;
        }
        rows.count = kept;
        dropped.count = others;
    }

    static void copy(Field column, Vector from, Selection rows, Batch out) {
        Vector to = out.vectors[out.columns.indexOf(column.name())];
        Gather.copy(column.type(), from, rows.rows, to, rows.rows, rows.count);
    }
}
