package dev.weir.dialect.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.parse.Parser;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Runs one of Impala's expressions over a small table t. */
final class Evaluator implements AutoCloseable {
    private static final StructType COLUMNS = StructType.parse("id:int,n:int,price:decimal(5,2),s:string");

    private final Connection connection;
    private final Functions functions = new Functions(this::duckDbType);

    Evaluator() {
        try {
            connection = DriverManager.getConnection(
                    "jdbc:duckdb:;autoinstall_known_extensions=false;autoload_known_extensions=false;threads=1");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        rows(
                "SET TimeZone = 'UTC'; CREATE TABLE t (" + DuckSql.declare(COLUMNS.fields()) + "); INSERT INTO t VALUES"
                        + " (1, 1, 1.00, 'a'), (2, 2, NULL, 'b'), (3, 2, 2.01, 'b'), (4, 7, NULL, 'c'), (5, NULL, 1.00, NULL); SELECT 1");
    }

    Typed translate(String expression) {
        return functions.displayed(Analyzer.ofRow(Parser.expression(expression), COLUMNS, functions)
                .value());
    }

    /** The rows joined by |, then the type, which DuckDB must agree on. Text is in quotes. */
    String evaluate(String expression, boolean overTable) {
        Typed value = translate(expression);
        String from = overTable ? " FROM t" : "";
        assertThat(SqlType.ofDuckDb(duckDbType(value.sql() + from)).duckDb())
                .as("DuckDB's type of " + value.sql())
                .isEqualTo(value.type().duckDb());
        String text = value.type().isText()
                ? "'''' || v || ''''"
                : value.type().isFloating() ? "v" : "regexp_replace(CAST(v AS VARCHAR), '^(-?)\\.', '\\10.')";
        return String.join("|", rows("SELECT " + text + " FROM (SELECT " + value.sql() + " AS v" + from + ")")) + " "
                + value.type();
    }

    private String duckDbType(String expression) {
        return rows("SELECT column_type FROM (DESCRIBE SELECT " + expression + ")")
                .get(0);
    }

    private List<String> rows(String query) {
        functions.install(connection);
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(result.getObject(1) == null ? "NULL" : result.getString(1));
            }
            return rows;
        } catch (SQLException e) {
            throw new WeirException(EngineMessages.reworded(e.getMessage()));
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
