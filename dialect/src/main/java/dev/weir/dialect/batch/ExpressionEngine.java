package dev.weir.dialect.batch;

import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.function.DuckConnections;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.EngineMessages;
import dev.weir.dialect.function.Functions;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.parse.Parser;
import dev.weir.dialect.tree.Expression;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunctionBuilder;

/**
 * A DuckDB for the expressions of any number of tables, used by one thread at a time. It works on that thread, and neither reads
 * nor writes a file.
 */
public final class ExpressionEngine implements AutoCloseable {
    private final Connection connection;
    private final Functions functions = new Functions(this::duckDbType);
    private final Map<List<?>, BatchExpressions> shared = new HashMap<>();
    private int inputs;

    public ExpressionEngine() {
        try {
            connection = DuckConnections.open(Map.of("threads", "1", "temp_directory", ""));
            try (Statement setUp = connection.createStatement()) {
                setUp.execute("SET TimeZone = 'UTC'; SET enable_external_access = false");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** DuckDB never forgets an input, so equal expressions over equal columns are prepared once. It is not to be closed. */
    BatchExpressions shared(StructType columns, Expression expression) {
        return shared.computeIfAbsent(
                List.of(columns, expression), key -> prepare(columns, Map.of("value", expression)));
    }

    /**
     * @param expressions by the names of their columns, in order
     * @throws WeirException with the place, if one is wrong
     */
    public BatchExpressions columns(StructType columns, Map<String, String> expressions) {
        Map<String, Expression> trees = new LinkedHashMap<>();
        expressions.forEach((name, text) -> trees.put(name, Parser.expression(text)));
        return prepare(columns, trees);
    }

    private BatchExpressions prepare(StructType columns, Map<String, Expression> expressions) {
        Set<String> read = new LinkedHashSet<>();
        List<Typed> values = new ArrayList<>();
        for (Expression expression : expressions.values()) {
            Analyzer.OfRow analyzed = Analyzer.ofRow(expression, columns, functions);
            read.addAll(analyzed.columns());
            values.add(analyzed.value());
        }
        BatchInput input = new BatchInput(columns, read);
        try (DuckDBTableFunctionBuilder source = DuckDBFunctions.tableFunction()) {
            String name = "weir_batch_" + inputs++;
            source.withName(name).withFunction(input).register(connection);
            String from = " FROM (SELECT " + input.selectList() + " FROM " + name + "())";
            List<Field> results = new ArrayList<>();
            StringJoiner select = new StringJoiner(", ", "SELECT ", from);
            StringJoiner failing = new StringJoiner(" OR ", "SELECT CAST(", " AS BIGINT)" + from);
            for (String column : expressions.keySet()) {
                String sql = values.get(results.size()).sql();
                // A WHERE refuses aggregates and windows, which would give something other than a value for each row.
                String found = duckDbType(sql + from + " WHERE " + sql + " IS NULL");
                DataType known = values.get(results.size()).type().dataType();
                DataType type = known != null ? known : DuckSql.hiveType(found);
                results.add(new Field(column, type));
                String value = Transfer.outOfDuckDb(DuckSql.cast(sql, type), type);
                select.add(value);
                failing.add("TRY(hash(" + value + ")) IS NULL");
            }
            return new BatchExpressions(
                    connection, select.toString(), failing.toString(), input, new StructType(results));
        } catch (SQLException e) {
            throw new WeirException(message(e), e);
        }
    }

    private String duckDbType(String expression) {
        functions.install(connection);
        try (Statement statement = connection.createStatement();
                ResultSet described = statement.executeQuery("DESCRIBE SELECT " + expression)) {
            described.next();
            return requireNonNull(described.getString("column_type"));
        } catch (SQLException e) {
            String message = message(e);
            throw new WeirException(
                    message.contains("WHERE clause")
                            ? "this expression sees one row, so it cannot aggregate or use a window"
                            : message,
                    e);
        }
    }

    /** Without the excerpt, which would show DuckDB's SQL and not the user's. */
    static String message(SQLException e) {
        return EngineMessages.reworded(String.valueOf(e.getMessage())).replaceFirst("(?s)\\s*LINE \\d+:.*", "");
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
