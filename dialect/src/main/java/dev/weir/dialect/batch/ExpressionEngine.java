package dev.weir.dialect.batch;

import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.EngineMessages;
import dev.weir.dialect.function.Functions;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.parse.Parser;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunctionBuilder;

/**
 * A DuckDB for the expressions of any number of tables, used by one thread at a time. It works on that thread, and neither reads
 * nor writes a file.
 */
public final class ExpressionEngine implements AutoCloseable {
    private final Connection connection;
    private final Functions functions = new Functions(this::duckDbType);
    private int inputs;

    public ExpressionEngine() {
        Properties properties = new Properties();
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        properties.setProperty("threads", "1");
        properties.setProperty("temp_directory", "");
        try {
            connection = new DuckDBDriver().connect("jdbc:duckdb:", properties);
            try (Statement setUp = connection.createStatement()) {
                setUp.execute("SET TimeZone = 'UTC'; SET enable_external_access = false");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Gives one boolean column. A row is wanted where that is true, and not where it is NULL. */
    public BatchExpressions condition(StructType columns, String condition) {
        return prepare(columns, Map.of("condition", condition), functions::condition);
    }

    /**
     * @param expressions by the names of their columns, in order
     * @throws WeirException with the place, if one is wrong
     */
    public BatchExpressions columns(StructType columns, Map<String, String> expressions) {
        return prepare(columns, expressions, UnaryOperator.identity());
    }

    private BatchExpressions prepare(StructType columns, Map<String, String> expressions, UnaryOperator<Typed> check) {
        Set<String> read = new LinkedHashSet<>();
        List<Typed> values = new ArrayList<>();
        for (String expression : expressions.values()) {
            Analyzer.OfRow analyzed = Analyzer.ofRow(Parser.expression(expression), columns, functions);
            read.addAll(analyzed.columns());
            values.add(check.apply(analyzed.value()));
        }
        BatchInput input = new BatchInput(columns, read);
        try (DuckDBTableFunctionBuilder source = DuckDBFunctions.tableFunction()) {
            String name = "weir_batch_" + inputs++;
            source.withName(name).withFunction(input).register(connection);
            String from = " FROM (SELECT " + input.selectList() + " FROM " + name + "())";
            List<Field> results = new ArrayList<>();
            StringJoiner select = new StringJoiner(", ", "SELECT ", from);
            for (String column : expressions.keySet()) {
                String sql = values.get(results.size()).sql();
                // A WHERE refuses aggregates and windows, which would give something other than a value for each row.
                String found = duckDbType(sql + from + " WHERE " + sql + " IS NULL");
                DataType known = values.get(results.size()).type().dataType();
                DataType type = known != null ? known : DuckSql.hiveType(found);
                results.add(new Field(column, type));
                select.add(Transfer.outOfDuckDb(DuckSql.cast(sql, type), type));
            }
            return new BatchExpressions(connection, select.toString(), input, new StructType(results));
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
