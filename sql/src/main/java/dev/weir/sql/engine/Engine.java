package dev.weir.sql.engine;

import dev.weir.base.Cancellation;
import dev.weir.base.Failures;
import dev.weir.base.Scratch;
import dev.weir.base.WeirException;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.dialect.analysis.Catalog.Described;
import dev.weir.dialect.function.DuckConnections;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.EngineMessages;
import dev.weir.dialect.function.Functions;
import dev.weir.table.ledger.CommitRefusedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A DuckDB of one statement's own, started on first use. It reads and spills in a scratch directory, and reaches no network. */
public final class Engine implements Closeable {
    /** Weir holds a page, and a dictionary, of each column of an export in memory. */
    private static final long PAGE_BYTES = 4L << 20;
    /** Each of DuckDB's threads holds a row group of an export in memory. */
    private static final long ROW_GROUP_BYTES = 32L << 20;

    private static final Pattern OUT_OF_MEMORY =
            Pattern.compile("(?m)^(Error: )?Out of Memory Error: (?!failed to offload)");
    private static final Pattern ORDER_BY = Pattern.compile("(?i)\\border\\s+by\\b");

    /** All that the driver says of a streamed query that fails before its first rows. */
    private static final String CAUSE_LOST = "Invalid result set";

    public interface RowConsumer {
        void accept(List<@Nullable String> row) throws IOException;
    }

    final EngineMemory memory;

    private final MemoryBudget budget;
    private final Cancellation cancellation;
    private final Map<String, String> originals = new ConcurrentHashMap<>();
    private final Functions functions = new Functions(this::typeOf);
    private @Nullable Path directory;
    private @Nullable Connection connection;
    private volatile @Nullable Statement running;
    private int names;
    private boolean hasMostMemory;

    public Engine(MemoryBudget budget, Cancellation cancellation) {
        this.budget = budget;
        this.memory = new EngineMemory(budget);
        this.cancellation = cancellation;
    }

    MemoryBudget budget() {
        return budget;
    }

    /** Impala's functions, as this DuckDB will run them. */
    public Functions functions() {
        return functions;
    }

    private String typeOf(String expression) {
        return Failures.unchecked(() -> columns("SELECT " + expression).get(0).type());
    }

    /** A name that no other file, view or table of this engine has. */
    public synchronized String newName() {
        return "weir_" + names++;
    }

    public synchronized Path newFile() throws IOException {
        if (directory == null) {
            directory = budget.scratch().newDirectory();
        }
        return directory.resolve(newName());
    }

    /** A new file, which messages will call by the name of its original. */
    public synchronized Path newCopyOf(String original) throws IOException {
        Path file = newFile();
        originals.put(file.toString(), original);
        return file;
    }

    /** Returns the rows that it changed or copied. */
    public long execute(String sql) throws IOException {
        try (Statement statement = start()) {
            return statement.execute(sql) ? 0 : statement.getLargeUpdateCount();
        } catch (SQLException e) {
            if (!takesMoreMemory(e)) {
                throw failure(e);
            }
        }
        return execute(sql);
    }

    /** Returns whether the step that failed so, and has changed nothing, is worth running again. */
    private boolean takesMoreMemory(SQLException e) throws IOException {
        if (hasMostMemory || !isOutOfMemory(e) || memory.mostBytes() == memory.usualBytes) {
            return false;
        }
        hasMostMemory = true;
        execute("SET memory_limit = '" + memory.mostBytes() + "B'");
        return true;
    }

    private static boolean isOutOfMemory(SQLException e) {
        return OUT_OF_MEMORY.matcher(String.valueOf(e.getMessage())).find();
    }

    public void forEachRow(String query, RowConsumer consumer) throws IOException {
        boolean gaveRows = false;
        try (Statement statement = start();
                ResultSet result = statement.executeQuery(query)) {
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<@Nullable String> row = new ArrayList<>(width);
                for (int i = 1; i <= width; i++) {
                    row.add(result.getString(i));
                }
                gaveRows = true;
                consumer.accept(row);
            }
        } catch (SQLException e) {
            boolean hadMostMemory = hasMostMemory;
            if (String.valueOf(e.getMessage()).endsWith(CAUSE_LOST)) {
                // A statement that streams no rows keeps its error.
                execute("CREATE TEMP TABLE " + newName() + " AS SELECT max(hash(*COLUMNS(*))) FROM (" + query + ")");
                if (gaveRows || hasMostMemory == hadMostMemory) {
                    throw new WeirException(
                            "the query failed on a value that differs from run to run, such as a random one", e);
                }
            } else if (gaveRows || !takesMoreMemory(e)) {
                throw failure(e);
            }
            forEachRow(query, consumer);
        }
    }

    /** For small results with no nulls. */
    public List<List<String>> rows(String query) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        forEachRow(query, row -> rows.add(row.stream().map(String::valueOf).toList()));
        return rows;
    }

    /** @param rows what follows {@code FROM} */
    public long count(String rows) throws IOException {
        return Long.parseLong(rows("SELECT count(*) FROM " + rows).get(0).get(0));
    }

    public List<Described> columns(String query) throws IOException {
        return rows("DESCRIBE " + query).stream()
                .map(row -> new Described(row.get(0), row.get(1)))
                .toList();
    }

    /** Rows cross to Java through a Parquet file, since JDBC pays for every value. */
    public Path export(String query, long rowsPerGroup) throws IOException {
        // To keep an order, DuckDB holds whole input row groups, and spills them. Few queries have one to keep.
        return export(query, rowsPerGroup, ORDER_BY.matcher(query).find());
    }

    /** @param inOrder whether rows keep the order in which they were sorted, or else read if no join came between */
    public Path export(String query, long rowsPerGroup, boolean inOrder) throws IOException {
        Path file = newFile();
        execute("COPY (" + query + ") TO " + DuckSql.text(file)
                + " (FORMAT parquet, COMPRESSION snappy, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE " + rowsPerGroup
                + ", ROW_GROUP_SIZE_BYTES '" + ROW_GROUP_BYTES + "B', DATA_PAGE_SIZE_LIMIT " + PAGE_BYTES
                + ", STRING_DICTIONARY_PAGE_SIZE_LIMIT " + PAGE_BYTES + ", PRESERVE_ORDER " + inOrder + ")");
        return file;
    }

    /** Safe from any thread. */
    public void interrupt() {
        try {
            Statement statement = running;
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            // It had ended.
        }
    }

    private Statement start() throws SQLException, IOException {
        cancellation.check();
        if (connection == null) {
            connection = connect();
        }
        functions.install(connection);
        Statement statement = connection.createStatement();
        running = statement;
        return statement;
    }

    private Connection connect() throws SQLException, IOException {
        Connection opened = DuckConnections.open(Map.of(
                "jdbc_stream_results",
                "true",
                "temp_directory",
                newFile().toString(),
                "memory_limit",
                memory.usualBytes + "B"));
        try (Statement setUp = opened.createStatement()) {
            setUp.execute(
                    "SET TimeZone = 'UTC'; SET default_null_order = 'nulls_last_on_asc_first_on_desc'; SET enable_external_file_cache = false");
        }
        return opened;
    }

    private RuntimeException failure(SQLException e) {
        cancellation.check();
        if (isOutOfMemory(e)) {
            return memory.exhausted();
        }
        // The excerpt would show Weir's query, not the user's.
        String message = EngineMessages.reworded(String.valueOf(e.getMessage()))
                .replaceFirst("(?s)\\s*LINE \\d+:.*", "")
                .replaceFirst("(?s)^.*?Attempting to execute an unsuccessful.*?\nError: ", "")
                .replaceFirst("^Invalid Input Error: ", "");
        if (message.startsWith("IO Error")
                && message.matches("(?s).*(No such file|No files found).*")
                && message.contains(String.valueOf(directory))) {
            return new CommitRefusedException("a file was moved while the statement read it");
        }
        return new WeirException(Pattern.compile(Pattern.quote(directory + "/") + "\\w+")
                .matcher(message)
                .replaceAll(file -> Matcher.quoteReplacement(originals.getOrDefault(file.group(), file.group()))));
    }

    @Override
    public void close() throws IOException {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            throw new IOException(e);
        } finally {
            if (directory != null) {
                Scratch.deleteTree(directory);
            }
        }
    }
}
