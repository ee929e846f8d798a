package dev.weir.system;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A real server on loopback, whose tables Debezium can follow. They are all in a schema named {@code shop}. */
interface SourceDatabase extends AutoCloseable {
    /**
     * A column's type, with values to give it.
     *
     * @param there the database's expression for a value as text, with {@code $} for the column
     * @param here DuckDB's, for Weir's copy
     */
    record ColumnType(String declaration, String there, String here, List<String> literals) {
        static ColumnType of(String declaration, String... literals) {
            return new ColumnType(declaration, "$", "$", List.of(literals));
        }

        ColumnType compared(String there, String here) {
            return new ColumnType(declaration, there, here, literals);
        }
    }

    Connection connect() throws SQLException;

    List<ColumnType> types();

    /** The clause that makes an insert update the row that has its id. */
    String onConflict();

    /** The connector's settings. It may keep files in the directory. */
    Map<String, String> connector(Path directory);

    /** Kills the server. It, or another with the same data, takes over. */
    void crash() throws Exception;

    /** Loses the log that a connector, which must be stopped, would go on from. */
    void loseLog() throws Exception;

    @Override
    void close() throws IOException;

    /** Each row's values as text, joined by bars. */
    default List<String> rows(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(Objects.toString(result.getString(i), "NULL"));
                }
                rows.add(String.join("|", row));
            }
            return rows;
        }
    }

    default void execute(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }
}
