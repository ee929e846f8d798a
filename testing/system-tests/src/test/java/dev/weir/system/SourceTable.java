package dev.weir.system;

import static java.util.stream.Collectors.joining;

import dev.weir.system.SourceDatabase.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** One seed's table, with a column of every type, and two sessions whose random transactions overlap. */
final class SourceTable implements AutoCloseable {
    private static final int IDS = 40;

    final long seed;
    final String name;
    private final SourceDatabase database;
    private final Random random;
    private final Map<String, ColumnType> columns = new LinkedHashMap<>();
    /** Each keeps to the ids of one parity, so neither waits for the other. */
    private final List<Connection> sessions = new ArrayList<>();

    private int nextId = 1000;
    private int edits;

    SourceTable(SourceDatabase database, long seed) throws SQLException {
        this.database = database;
        this.seed = seed;
        this.name = "seed" + seed;
        this.random = new Random(new Random(seed).nextLong());
        database.types().forEach(this::addColumn);
        database.execute("CREATE TABLE shop." + name + " (id int PRIMARY KEY, edit int, region varchar(2), "
                + eachColumn(column -> column + " " + columns.get(column).declaration()) + ")");
        List<String> inserts = new ArrayList<>();
        for (int id = 0; id < IDS / 2; id++) {
            inserts.add(insert(id));
        }
        database.execute(inserts.toArray(String[]::new));
    }

    private String addColumn(ColumnType type) {
        String column = type.declaration().replaceFirst("\\W.*", "") + "_" + columns.size();
        columns.put(column, type);
        return column;
    }

    private String eachColumn(Function<String, String> text) {
        return columns.keySet().stream().map(text).collect(joining(", "));
    }

    /** The rows get a value that no change tells of, so only a snapshot can make the copy right. */
    void addColumnWithDefault() throws SQLException {
        ColumnType type = ColumnType.of("int DEFAULT " + random.nextInt(100), "-1", "-2");
        database.execute("ALTER TABLE shop." + name + " ADD COLUMN " + addColumn(type) + " " + type.declaration());
    }

    /** The statement that asks the connector for a snapshot of either kind. */
    String snapshotSignal(int round) {
        return "INSERT INTO shop.signals VALUES ('" + name + "-" + round
                + "', 'execute-snapshot', '{\"data-collections\": [\"shop." + name + "\"], \"type\": \""
                + ((seed + round) % 2 == 0 ? "incremental" : "blocking") + "\"}')";
    }

    /** One statement, or the end of a transaction. */
    void step() throws SQLException {
        while (sessions.size() < 2) {
            sessions.add(database.connect());
            sessions.get(sessions.size() - 1).setAutoCommit(false);
        }
        int parity = random.nextInt(2);
        Connection session = sessions.get(parity);
        int id = random.nextInt(IDS / 2) * 2 + parity;
        String one = " WHERE id = " + id;
        String update = "UPDATE shop." + name + " SET edit = " + ++edits + ", ";
        String column = List.copyOf(columns.keySet()).get(random.nextInt(columns.size()));
        switch (random.nextInt(24)) {
            case 0 -> session.rollback();
            case 1, 2, 3, 4, 5, 6 -> session.commit();
            case 7, 8, 9, 10, 11 -> execute(session, insert(id));
            case 12, 13 -> execute(session, update + "region = 'r" + random.nextInt(3) + "'" + one);
            case 14 -> execute(session, update + column + " = " + value(column) + " WHERE id % 8 = " + id % 8);
            case 20, 21, 22 -> execute(session, "DELETE FROM shop." + name + one);
            case 23 -> execute(session, update + "id = " + ((nextId += 2) + parity) + one);
            default -> execute(session, update + column + " = " + value(column) + one);
        }
    }

    /** Commits what is open. */
    void settle() throws SQLException {
        for (Connection session : sessions) {
            session.commit();
        }
    }

    void truncateByChance() throws SQLException {
        if (random.nextInt(3) == 0) {
            settle();
            database.execute("TRUNCATE TABLE shop." + name, insert(0));
        }
    }

    private String insert(int id) {
        return "INSERT INTO shop." + name + " VALUES (" + id + ", " + ++edits + ", 'r0', " + eachColumn(this::value)
                + ") " + database.onConflict() + " edit = " + edits;
    }

    private String value(String column) {
        List<String> literals = columns.get(column).literals();
        return random.nextInt(5) == 0 ? "NULL" : literals.get(random.nextInt(literals.size()));
    }

    private static void execute(Connection session, String sql) throws SQLException {
        try (Statement statement = session.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Each cell, as its row's id, its column and its text. */
    List<String> cells() throws SQLException {
        return cellsOf(database.rows(query(ColumnType::there, "shop." + name)));
    }

    private List<String> cellsOfCopy(String table) {
        return cellsOf(Pipeline.DUCK.rows(query(ColumnType::here, table)));
    }

    /** Between these cells and those of a table expression of DuckDB's. Empty if there is none. */
    String difference(List<String> expected, String copy) {
        try {
            List<String> actual = cellsOfCopy(copy);
            return actual.equals(expected)
                    ? ""
                    : "\nonly in the database:" + someOf(expected, actual) + "\nonly in the copy:"
                            + someOf(actual, expected);
        } catch (IllegalStateException e) {
            // It has no files yet, lacks a column, or is in the middle of a merge.
            return String.valueOf(e.getCause());
        }
    }

    private static String someOf(List<String> cells, List<String> except) {
        Set<String> others = Set.copyOf(except);
        return cells.stream()
                .filter(cell -> !others.contains(cell))
                .limit(20)
                .map(cell -> "\n  " + cell)
                .collect(joining());
    }

    private String query(Function<ColumnType, String> text, String table) {
        return "SELECT id, edit, region, "
                + eachColumn(column -> text.apply(columns.get(column)).replace("$", column)) + " FROM " + table
                + " ORDER BY id";
    }

    private List<String> cellsOf(List<String> rows) {
        List<String> names = new ArrayList<>(List.of("id", "edit", "region"));
        names.addAll(columns.keySet());
        List<String> cells = new ArrayList<>();
        for (String row : rows) {
            String[] values = row.split("\\|", -1);
            for (int i = 1; i < values.length; i++) {
                cells.add(values[0] + " " + names.get(i) + " = " + values[i]);
            }
        }
        return cells;
    }

    /** The next step opens new sessions. */
    @Override
    public void close() throws SQLException {
        for (Connection session : sessions) {
            session.close();
        }
        sessions.clear();
    }
}
