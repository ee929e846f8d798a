package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Makes a table's rows of decoded records: it filters, computes, and copies what is stored. It never changes the records. */
final class RowMaker {
    /** What becomes of the records that give no row, or not the one that they hold. */
    interface Outcomes {
        Outcomes IGNORED = new Outcomes() {};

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

    /** Rows of a batch, ascending. */
    static final class Selection {
        int[] rows = {};
        int count;

        void clear(int capacity) {
            rows = rows.length < capacity ? new int[capacity] : rows;
            count = 0;
        }

        void set(int[] others, int size) {
            clear(size);
            System.arraycopy(others, 0, rows, 0, size);
            count = size;
        }

        void retain(IntPredicate wanted) {
            int kept = 0;
            for (int i = 0; i < count; i++) {
                rows[kept] = rows[i];
                kept += wanted.test(rows[i]) ? 1 : 0;
            }
            count = kept;
        }
    }

    private final Formulas formulas;
    private final List<Formulas.Step> steps;
    private final StructType ofRecords;
    /** What is copied, each from the slot of its name. */
    private final StructType stored;

    private final @Nullable Changes changes;
    private final Outcomes outcomes;
    private final Vector[] values;
    private final Selection kept = new Selection();
    private final Selection dropped = new Selection();
    private final SortedMap<Integer, Failure> failures = new TreeMap<>();
    private int[] targets = {};
    private @Nullable Batch kafka;

    /**
     * @param steps those of the formulas that are evaluated
     * @param stored the part of the record's columns that the table takes
     */
    RowMaker(
            Formulas formulas,
            List<Formulas.Step> steps,
            StructType ofRecords,
            StructType stored,
            @Nullable Changes changes,
            Outcomes outcomes) {
        this.formulas = formulas;
        this.steps = steps;
        this.ofRecords = ofRecords;
        this.changes = changes;
        this.outcomes = outcomes;
        this.values = new Vector[formulas.slotCount()];
        StructType all = stored.without(Set.copyOf(formulas.kafka.names()));
        for (Formulas.Step step : steps) {
            Field result = formulas.fieldAt(step.slot());
            if (formulas.columns.stream().anyMatch(column -> column.name().equals(result.name()))) {
                all = all.with(result);
            }
        }
        this.stored = all;
    }

    /** Whether the table's columns are not simply those of its records. */
    boolean hasSteps() {
        return formulas.exist();
    }

    /** Fills the rows after the last of {@code out}, and leaves its size. Returns the records that they are of. */
    Selection make(DecodedRecords source, Cursor[] cursors, int[] selection, int count, Batch out) throws IOException {
        kept.set(selection, count);
        dropped.clear(count);
        failures.clear();
        load(source);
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
        if (dropped.count > 0) {
            outcomes.filtered(cursors, source.offsets, dropped);
        }
        for (Map.Entry<Integer, Failure> failure : failures.entrySet()) {
            outcomes.failed(cursors[failure.getKey()], source.record(failure.getKey()), failure.getValue());
        }
        targets = targets.length < kept.count ? new int[kept.rows.length] : targets;
        for (int i = 0; i < kept.count; i++) {
            targets[i] = out.size + i;
        }
        if (changes != null) {
            changes.copy(stored, values, kept, targets, out);
        } else {
            for (Field column : stored.fields()) {
                copy(column, values[formulas.slotOf(column.name())], kept, targets, out);
            }
        }
        // They are another table's to reuse.
        Arrays.fill(values, null);
        return kept;
    }

    private void load(DecodedRecords source) {
        System.arraycopy(source.batch.select(ofRecords).vectors, 0, values, 0, ofRecords.size());
        if (formulas.kafka.size() == 0) {
            return;
        }
        if (kafka == null || kafka.capacity < source.batch.size) {
            kafka = new Batch(formulas.kafka, source.batch.capacity);
        }
        kafka.clear();
        kafka.size = source.batch.size;
        KafkaColumns envelope = new KafkaColumns(kafka, Set.copyOf(formulas.kafka.names()));
        for (int i = 0; i < kept.count; i++) {
            envelope.fill(source.record(kept.rows[i]), kept.rows[i]);
        }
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

    static void copy(Field column, Vector from, Selection rows, int[] targets, Batch out) {
        Gather.copy(
                column.type(), from, rows.rows, out.vectors[out.columns.indexOf(column.name())], targets, rows.count);
    }
}
