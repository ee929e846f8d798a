package dev.weir.dialect.batch;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.StructType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/** Expressions that an {@link ExpressionEngine} has prepared for batches of certain columns. */
public final class BatchExpressions implements AutoCloseable {
    /** Any other error, such as a lack of memory, is not the fault of a row. */
    private static final Pattern CAUSED_BY_A_VALUE = Pattern.compile("(Invalid Input|Conversion|Out of Range) Error");
    /** Each costs a query, so a batch's further failures get no message of their own. */
    private static final int MAX_EXPLAINED = 16;

    /**
     * @param values each row at the position that it has in the input. Valid until the next evaluation.
     * @param failures why each of these rows has no values. A message can quote a value.
     */
    public record Result(Batch values, SortedMap<Integer, String> failures) {}

    private final Connection connection;
    private final String query;
    private final String failingQuery;
    private final BatchInput input;
    private DuckDBPreparedStatement statement;
    private Batch values;

    /** @param failingQuery gives 1 for each row on which the query fails, and 0 for the others */
    BatchExpressions(Connection connection, String query, String failingQuery, BatchInput input, StructType results)
            throws SQLException {
        this.connection = connection;
        this.query = query;
        this.failingQuery = failingQuery;
        this.statement = connection.prepareStatement(query).unwrap(DuckDBPreparedStatement.class);
        this.input = input;
        this.values = new Batch(results, 0);
    }

    public StructType columns() {
        return values.columns;
    }

    public Result evaluate(Batch batch) {
        return evaluate(batch, Batch.ALL_ROWS, batch.size);
    }

    /** Evaluates the first {@code count} of {@code rows}. The others stay NULL, and cannot fail. */
    public Result evaluate(Batch batch, int[] rows, int count) {
        values.clear();
        if (values.capacity < batch.size) {
            values = new Batch(values.columns, Math.max(batch.size, Batch.capacityFor(values.columns)));
        }
        values.size = batch.size;
        SortedMap<Integer, String> failures = new TreeMap<>();
        if (count > 0 && attempt(batch, rows, 0, count) != null) {
            sortOut(batch, rows, count, failures);
        }
        return new Result(values, failures);
    }

    /** DuckDB does not say which row failed, but its TRY tells them all in one query. */
    private void sortOut(Batch batch, int[] rows, int count, SortedMap<Integer, String> failures) {
        Batch fails = new Batch(StructType.parse("fails:bigint"), batch.size);
        input.set(batch, rows, 0, count);
        try (PreparedStatement probe = connection.prepareStatement(failingQuery)) {
            read(probe.unwrap(DuckDBPreparedStatement.class), fails, rows, 0);
        } catch (SQLException e) {
            // TRY takes no function of chance.
            halve(batch, rows, 0, count, failures);
            return;
        }
        int[] good = new int[count];
        int goodCount = 0;
        for (int i = 0; i < count; i++) {
            if (((LeafVector) fails.vectors[0]).values[rows[i]] == 0) {
                good[goodCount++] = rows[i];
            } else if (failures.size() < MAX_EXPLAINED) {
                halve(batch, rows, i, i + 1, failures);
            } else {
                values.clearRow(rows[i]);
                failures.put(rows[i], "a value cannot be converted, or is out of range, as in the records before it");
            }
        }
        if (goodCount > 0) {
            halve(batch, good, 0, goodCount, failures);
        }
    }

    /** A range that fails is halved until the row stands alone. */
    private void halve(Batch batch, int[] rows, int from, int to, SortedMap<Integer, String> failures) {
        String failure = attempt(batch, rows, from, to);
        if (failure != null && to - from == 1) {
            values.clearRow(rows[from]);
            failures.put(rows[from], failure);
        } else if (failure != null) {
            int middle = (from + to) >>> 1;
            halve(batch, rows, from, middle, failures);
            halve(batch, rows, middle, to, failures);
        }
    }

    /** Returns why one of the rows fails, or null if none does. */
    private @Nullable String attempt(Batch batch, int[] rows, int from, int to) {
        input.set(batch, rows, from, to);
        try {
            read(open(), values, rows, from);
            return null;
        } catch (SQLException e) {
            if (!CAUSED_BY_A_VALUE.matcher(String.valueOf(e.getMessage())).find()) {
                // No more than its kind, since the rest may quote a value that must not reach a log.
                throw new WeirException("DuckDB could not evaluate an expression: "
                        + String.valueOf(e.getMessage()).replaceFirst("(?s)Error.*", "Error"));
            }
            return ExpressionEngine.message(e);
        }
    }

    private static void read(DuckDBPreparedStatement query, Batch into, int[] rows, int from) throws SQLException {
        try (DuckDBChunkedResult result = query.query()) {
            for (int next = from; result.nextChunk(); ) {
                DuckDBDataChunkReader chunk = result.chunk();
                for (int column = 0; column < into.vectors.length; column++) {
                    Transfer.read(chunk.vector(column), into.vectors[column], rows, next);
                }
                next += (int) chunk.rowCount();
            }
        }
    }

    /** The driver closes a statement that fails. */
    private DuckDBPreparedStatement open() throws SQLException {
        if (statement.isClosed()) {
            statement = connection.prepareStatement(query).unwrap(DuckDBPreparedStatement.class);
        }
        return statement;
    }

    @Override
    public void close() {
        try {
            statement.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
