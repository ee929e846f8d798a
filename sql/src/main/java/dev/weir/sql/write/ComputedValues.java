package dev.weir.sql.write;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Gather;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.batch.Evaluator;
import dev.weir.dialect.batch.RowExpression;
import dev.weir.dialect.batch.kernel.Kernel;
import dev.weir.dialect.batch.kernel.Kernels;
import dev.weir.dialect.tree.Expression;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * New values for some columns, which Weir's kernels work out as a file's rows go by. That spares DuckDB writing every
 * one of them down, with its place.
 *
 * @param touched the columns that are read or changed
 */
record ComputedValues(StructType changed, List<RowExpression> expressions, StructType touched) {
    /** Null unless each value has a kernel that reads only these columns, and needs no cast or check on its way into its own. */
    static @Nullable ComputedValues of(Map<Field, Expression> values, StructType columns) {
        List<RowExpression> expressions =
                values.values().stream().map(RowExpression::new).toList();
        StructType changed = new StructType(List.copyOf(values.keySet()));
        Set<String> names = new HashSet<>(changed.names());
        expressions.forEach(expression -> expression.names().forEach(name -> names.add(name.toString())));
        StructType touched = new StructType(columns.fields().stream()
                .filter(field -> names.contains(field.name()))
                .toList());
        return touched.size() == names.size()
                        && values.entrySet().stream()
                                .allMatch(value ->
                                        fits(value.getValue(), value.getKey().type(), touched))
                ? new ComputedValues(changed, expressions, touched)
                : null;
    }

    private static boolean fits(Expression value, DataType column, StructType row) {
        Kernel kernel = column.isNested() || column instanceof CharType ? null : Kernels.of(value, row);
        return kernel != null && kernel.type().equals(column);
    }

    /** No value is worked out for a row that is dropped, so none fails there. */
    FileEdits edits(BitSet dropped) {
        return changed.size() == 0
                ? FileEdits.dropping(dropped)
                : new FileEdits(dropped, touched.fields(), () -> new Pass(dropped));
    }

    private final class Pass implements FileEdits.Patch {
        private final BitSet dropped;
        private final List<Evaluator> evaluators = expressions.stream()
                .map(expression -> new Evaluator(expression, touched))
                .toList();
        private final Batch results = new Batch(changed, Batch.MAX_ROWS);
        private final int[] kept = new int[Batch.MAX_ROWS];
        private int start;

        Pass(BitSet dropped) {
            this.dropped = dropped;
        }

        @Override
        public void applyTo(Batch batch) {
            int count = FileEdits.selectExcept(dropped.get(start, start + batch.size), batch.size, kept);
            start += batch.size;
            Batch rows = batch.select(touched);
            Map<Integer, String> failures = new TreeMap<>();
            results.clear();
            results.size = batch.size;
            // Every value comes from the row as it was, so all are held until the last is known.
            for (int i = 0; i < evaluators.size(); i++) {
                Vector values = evaluators.get(i).evaluate(rows, kept, count, failures);
                if (!failures.isEmpty()) {
                    throw new WeirException(failures.values().iterator().next());
                }
                Gather.copy(values.type, values, kept, results.vectors[i], kept, count);
            }
            Vector[] targets = rows.select(changed).vectors;
            for (int i = 0; i < targets.length; i++) {
                Gather.copy(targets[i].type, results.vectors[i], kept, targets[i], kept, count);
            }
        }
    }
}
