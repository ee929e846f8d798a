package dev.weir.sql.engine;

import dev.weir.base.WeirException;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.history.Past;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The states that one statement reads with AS OF. A table's commits are read once for all of them. */
final class EarlierStates {
    private final Warehouse warehouse;
    private final Engine engine;
    private final Map<TableName, Past> pasts = new HashMap<>();
    private final Map<String, TableView> found = new HashMap<>();

    EarlierStates(Warehouse warehouse, Engine engine) {
        this.warehouse = warehouse;
        this.engine = engine;
    }

    /** @param moment DuckDB's SQL for a timestamp, or else for a version */
    TableView find(TableName name, boolean byTime, String moment) throws IOException {
        Past past = pastOf(name);
        String number = byTime ? "epoch_ms(" + moment + ")" : moment;
        List<List<String>> rows =
                engine.rows("SELECT n::VARCHAR FROM (SELECT " + number + " AS n) WHERE n IS NOT NULL");
        if (rows.isEmpty()) {
            throw new WeirException("the value after AS OF is NULL"
                    + (byTime ? ", or no time; write one such as '2027-01-31 08:00:00'" : ""));
        }
        long value = Long.parseLong(rows.get(0).get(0));
        TableView state = byTime ? past.atTime(Instant.ofEpochMilli(value)) : past.atVersion(value);
        found.put(name + "@" + state.snapshot().version(), state);
        return state;
    }

    /** One that {@link #find} has given. */
    TableView get(TableName name, long version) {
        return Objects.requireNonNull(found.get(name + "@" + version));
    }

    private Past pastOf(TableName name) throws IOException {
        Past past = pasts.get(name);
        if (past == null) {
            Table table = warehouse.table(name);
            if (!table.head().exists() && warehouse.views().exists(name)) {
                throw new WeirException(
                        name + " is a view, and so has no earlier state; put AS OF on the tables that it reads");
            }
            past = Past.of(table);
            pasts.put(name, past);
        }
        return past;
    }
}
