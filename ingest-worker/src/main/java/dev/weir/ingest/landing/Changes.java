package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.BadRecordException.Kind;
import dev.weir.ingest.keyed.ChangeFormat;
import dev.weir.ingest.keyed.PartitionCheck;
import dev.weir.ingest.landing.RowMaker.Failure;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.ChangeTable.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The shaping of a keyed table's changes. None is dropped: a row that does not match may have matched before, so it becomes a
 * delete. A delete has only its key, so only that is computed for it.
 */
final class Changes {
    private final Formulas formulas;
    private final ChangeFormat format;
    private final Set<Integer> ofKey;
    private final boolean keyIsComputed;
    /** Upserts and deletes. */
    private final Selection keyed = new Selection();

    private final Selection upserts = new Selection();
    private final Selection unmatched = new Selection();

    Changes(Formulas formulas, ChangeFormat format) {
        this.formulas = formulas;
        this.format = format;
        this.ofKey = formulas.behind(format.key());
        this.keyIsComputed = formulas.steps.stream().anyMatch(step -> ofKey.contains(step.slot()));
    }

    /** Takes the changes that fail out of {@code all}. */
    void evaluate(List<Formulas.Step> steps, Vector[] values, int size, Selection all, Map<Integer, Failure> failures) {
        Vector operations = values[formulas.slotOf(ChangeTable.OPERATION)];
        keyed.set(all.rows, all.count);
        keyed.retain(row -> is(operations, row, Operation.UPSERT) || is(operations, row, Operation.DELETE));
        upserts.set(keyed.rows, keyed.count);
        upserts.retain(row -> is(operations, row, Operation.UPSERT));
        unmatched.clear(all.count);
        for (Formulas.Step step : steps) {
            boolean forKey = ofKey.contains(step.slot());
            refuseGuesses(step, forKey, values, failures);
            drop(failures, keyed, upserts);
            RowMaker.evaluate(step, values, size, forKey ? keyed : upserts, failures);
            drop(failures, keyed, upserts);
            if (step.formula().column() == null) {
                RowMaker.filter((LeafVector) values[step.slot()], upserts, unmatched);
            }
        }
        requireKeys(values, failures);
        requirePartitions(values, failures);
        drop(failures, all, keyed, upserts, unmatched);
    }

    int unmatched() {
        return unmatched.count;
    }

    private static boolean is(Vector operations, int row, Operation operation) {
        return operation.name().equals(JavaValues.get(operations, row));
    }

    private static void drop(Map<Integer, Failure> failures, Selection... selections) {
        for (int i = 0; i < selections.length && !failures.isEmpty(); i++) {
            selections[i].retain(row -> !failures.containsKey(row));
        }
    }

    /** The columns for which Debezium sent its placeholder. */
    private Set<?> unchanged(Vector[] values, int row) {
        return JavaValues.get(values[formulas.slotOf(ChangeTable.UNCHANGED)], row) instanceof Map<?, ?> columns
                ? columns.keySet()
                : Set.of();
    }

    /** A column whose fields are all unchanged is unchanged. Anything else that reads such a field has no known value. */
    private void refuseGuesses(Formulas.Step step, boolean forKey, Vector[] values, Map<Integer, Failure> failures) {
        for (int i = 0; i < upserts.count; i++) {
            Set<?> unchanged = unchanged(values, upserts.rows[i]);
            if (!unchanged.isEmpty()
                    && step.fields().stream().anyMatch(unchanged::contains)
                    && (forKey || step.formula().column() == null || !unchanged.containsAll(step.fields()))) {
                String fields = step.fields().stream()
                        .filter(unchanged::contains)
                        .sorted()
                        .collect(Collectors.joining(", "));
                failures.put(
                        upserts.rows[i],
                        new Failure(
                                Kind.EXPRESSION,
                                step.formula().title() + " reads " + fields
                                        + ", which the event leaves out as unchanged; give the source table REPLICA IDENTITY FULL",
                                ""));
            }
        }
    }

    private void requireKeys(Vector[] values, Map<Integer, Failure> failures) {
        for (String column : format.key()) {
            int slot = formulas.slotOf(column);
            for (int i = 0; i < keyed.count; i++) {
                if (slot < 0 || !values[slot].present[keyed.rows[i]]) {
                    failures.put(keyed.rows[i], new Failure(Kind.VALUE, "key column " + column + " is blank", ""));
                }
            }
        }
    }

    private void requirePartitions(Vector[] values, Map<Integer, Failure> failures) {
        List<Integer> slots = format.partitionColumns().stream()
                .map(formulas::slotOf)
                .filter(slot -> slot >= 0)
                .toList();
        Batch view =
                new Batch(new StructType(slots.stream().map(formulas::fieldAt).toList()), 0);
        for (int i = 0; i < slots.size(); i++) {
            view.vectors[i] = values[slots.get(i)];
        }
        PartitionCheck partitions = format.partitionCheck(view);
        for (int i = 0; i < upserts.count; i++) {
            try {
                partitions.check(upserts.rows[i]);
            } catch (BadRecordException e) {
                failures.put(
                        upserts.rows[i],
                        new Failure(e.kind(), "the row can have no partition", String.valueOf(e.getMessage())));
            }
        }
    }

    void copy(StructType stored, Vector[] values, Selection all, Batch out) {
        for (Field column : stored.fields()) {
            String name = column.name();
            Vector from = values[formulas.slotOf(name)];
            // The new key is as the source has it, which may be an excluded value.
            if (name.equals(ChangeTable.UNCHANGED) || (name.equals(ChangeTable.NEW_KEY) && keyIsComputed)) {
                continue;
            }
            if (ChangeTable.COLUMNS.has(name)) {
                RowMaker.copy(column, from, all, out);
            } else if (format.key().contains(name)) {
                RowMaker.copy(column, from, keyed, out);
            } else {
                RowMaker.copy(column, from, upserts, out);
            }
        }
        for (int i = 0; i < unmatched.count; i++) {
            JavaValues.set(vector(out, ChangeTable.OPERATION), unmatched.rows[i], Operation.DELETE.name());
        }
        for (int i = 0; i < upserts.count; i++) {
            Set<?> unchanged = unchanged(values, upserts.rows[i]);
            if (!unchanged.isEmpty()) {
                markUnchanged(stored, unchanged, out, upserts.rows[i]);
            }
        }
    }

    private void markUnchanged(StructType stored, Set<?> fields, Batch out, int row) {
        Map<String, @Nullable Long> columns = new LinkedHashMap<>();
        for (String name : stored.names()) {
            if (formulas.fieldsOf(formulas.slotOf(name)).stream().anyMatch(fields::contains)) {
                columns.put(name, null);
                vector(out, name).setNull(row);
            }
        }
        if (!columns.isEmpty()) {
            JavaValues.set(vector(out, ChangeTable.UNCHANGED), row, columns);
        }
    }

    private static Vector vector(Batch batch, String name) {
        return batch.vectors[batch.columns.indexOf(name)];
    }
}
