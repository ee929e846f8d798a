package dev.weir.dialect.batch;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.Values;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.batch.kernel.Evaluation;
import dev.weir.dialect.batch.kernel.Kernel;
import dev.weir.dialect.batch.kernel.Kernels;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One expression, for batches of certain columns, on one thread at a time. It holds nothing that needs closing. DuckDB starts only
 * once an expression or a row is beyond the kernels.
 */
public final class Evaluator {
    /** All the evaluators of a process take turns at these. */
    private static final @Nullable ExpressionEngine[] ENGINES =
            new ExpressionEngine[Math.min(8, Runtime.getRuntime().availableProcessors())];

    private static final AtomicInteger TURN = new AtomicInteger();

    private final RowExpression expression;
    private final StructType read;
    private final @Nullable Kernel kernel;
    private final DataType type;
    private @Nullable ExpressionEngine engine;
    private @Nullable BatchExpressions prepared;

    /** @throws WeirException with the place, if the expression is wrong */
    public Evaluator(RowExpression expression, StructType columns) {
        Set<String> named =
                expression.names().stream().map(name -> name.parts().get(0)).collect(Collectors.toSet());
        this.expression = expression;
        this.read = new StructType(columns.fields().stream()
                .filter(field -> named.contains(field.name()))
                .toList());
        this.kernel = Kernels.of(expression.tree(), columns);
        this.type =
                kernel != null ? kernel.type() : prepared().columns().field(0).type();
    }

    public DataType type() {
        return type;
    }

    boolean hasKernel() {
        return kernel != null;
    }

    /**
     * Evaluates the first {@code count} of {@code rows}. Each value is at its row's position, until the next call or a change to the
     * batch. Other positions mean nothing.
     *
     * @param failures is told why a row has no value. A message can quote a value.
     */
    public Vector evaluate(Batch batch, int[] rows, int count, Map<Integer, String> failures) {
        if (kernel == null) {
            Vector values = Vector.create(type, batch.size, new ByteHeap());
            inDuckDb(batch, rows, count, values, failures);
            return values;
        }
        Evaluation pass = new Evaluation(batch, rows, count);
        Vector values = kernel.run(pass);
        int[] declined = pass.declined();
        inDuckDb(batch, declined, declined.length, values, failures);
        return values;
    }

    private void inDuckDb(Batch batch, int[] rows, int count, Vector values, Map<Integer, String> failures) {
        if (count == 0) {
            return;
        }
        BatchExpressions statement = prepared();
        synchronized (engine()) {
            BatchExpressions.Result result = statement.evaluate(batch.select(read), rows, count);
            for (int i = 0; i < count; i++) {
                Values.copy(result.values().vectors[0], rows[i], values, rows[i]);
            }
            failures.putAll(result.failures());
        }
    }

    private BatchExpressions prepared() {
        if (prepared == null) {
            synchronized (engine()) {
                prepared = expression.tree().at().blame(() -> engine().shared(read, expression.tree()));
            }
        }
        return prepared;
    }

    private ExpressionEngine engine() {
        if (engine == null) {
            synchronized (ENGINES) {
                int turn = Math.floorMod(TURN.getAndIncrement(), ENGINES.length);
                ExpressionEngine started = ENGINES[turn];
                engine = started != null ? started : new ExpressionEngine();
                ENGINES[turn] = engine;
            }
        }
        return engine;
    }
}
