package dev.weir.keyed;

import static dev.weir.table.definition.ChangeTable.SENT;
import static dev.weir.table.definition.ChangeTable.SNAPSHOT;
import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Engine;
import dev.weir.sql.engine.Scope;
import dev.weir.sql.write.Mutation;
import dev.weir.table.TableView;
import dev.weir.table.change.Report;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows that nothing has mentioned since the last whole snapshot began. No event tells of a row that was deleted while the connector had
 * no log to read. But a snapshot with a filter looks the same, so only the user can say that they are to go.
 */
final class MissingRows {
    private static final String SOURCE = "snapshot_source";
    private static final String BEGAN = "snapshot_began";
    private static final String ENDED = "snapshot_ended";
    private static final String COUNT = "missing_rows";
    /** Several tables feed the topic, and a snapshot of one says nothing of the others' rows. */
    private static final String SEVERAL = "several";

    private final Context context;
    private final TableView keyed;

    MissingRows(Context context, TableName name) throws IOException {
        this.context = context;
        this.keyed = context.read(name);
    }

    /** Notes, in the keyed table's properties, where the snapshots among {@code weir_pending} begin and end. They may land in any order. */
    static void noteSnapshots(Engine engine, Map<String, String> properties) throws IOException {
        for (List<String> marker : engine.rows("SELECT " + SNAPSHOT + ", max(" + SENT + ") FROM weir_pending WHERE "
                + SNAPSHOT + " LIKE 'first%' OR " + SNAPSHOT + " LIKE 'last%' GROUP BY ALL")) {
            String source = marker.get(0).substring(marker.get(0).indexOf(' ') + 1);
            properties.merge(SOURCE, source, (known, next) -> known.equals(next) ? known : SEVERAL);
            properties.merge(
                    marker.get(0).startsWith("first") ? BEGAN : ENDED,
                    marker.get(1),
                    (known, next) -> Long.parseLong(known) > Long.parseLong(next) ? known : next);
        }
        if (SEVERAL.equals(properties.get(SOURCE))) {
            forget(properties);
        }
    }

    /** As of the last merge. */
    static long count(TableDefinition keyed) {
        return keyed.number(COUNT);
    }

    static boolean snapshotHasEnded(TableDefinition keyed) {
        String began = keyed.properties().get(BEGAN);
        String ended = keyed.properties().get(ENDED);
        return began != null && ended != null && Long.parseLong(ended) >= Long.parseLong(began);
    }

    /** For after each merge until there are none, since the snapshot's other Kafka partitions may land later. */
    void recount() throws IOException {
        if (snapshotHasEnded(keyed.definition())) {
            Scope.Target rows = find();
            record(rows == null ? 0 : context.engine().count(missingAmong(rows.view())));
        }
    }

    @Nullable
    Report delete() throws IOException {
        if (count(keyed.definition()) == 0) {
            return null;
        }
        if (!snapshotHasEnded(keyed.definition())) {
            throw new WeirException(
                    "another snapshot has begun; wait for its end, which says anew what rows are missing");
        }
        Scope.Target rows = find();
        if (rows == null) {
            keep();
            return null;
        }
        Mutation mutation = new Mutation(context, rows, "t");
        mutation.delete(missingAmong(mutation.table()));
        mutation.define(withCount(keyed.definition(), 0));
        return mutation.commit(Rewrite.Operation.DELETE);
    }

    void keep() throws IOException {
        if (count(keyed.definition()) > 0) {
            record(0);
        }
    }

    /** Makes {@code weir_missing}, of keys, and returns the files that may hold them, or null if there is no such key. */
    private Scope.@Nullable Target find() throws IOException {
        TableView changes = context.read(ChangeTable.of(keyed.table().name()));
        List<String> key = KeyedMerge.keyOf(changes.definition());
        String all = context.scope()
                .target(
                        changes,
                        changes.files().stream()
                                .filter(file -> !file.partition().equals(ChangeTable.partition(ChangeTable.HASHED)))
                                .toList())
                .view();
        context.engine()
                .execute("CREATE TEMP TABLE weir_missing AS SELECT " + DuckSql.names(key) + " FROM " + all
                        + " GROUP BY ALL HAVING bool_or(" + ChangeTable.OPERATION + " = 'UPSERT') AND coalesce(max("
                        + SENT + ") < " + keyed.definition().number(BEGAN) + ", true)");
        return context.engine().count("weir_missing") == 0
                ? null
                : context.scope().target(keyed, new KeyProbe(context, keyed, key, "weir_missing").filesThatMayMatch());
    }

    private static String missingAmong(String rows) {
        return rows + " NATURAL SEMI JOIN weir_missing";
    }

    private void record(long count) throws IOException {
        if (!context.isDryRun()) {
            keyed.table().define(current -> withCount(requireNonNull(current), count));
        }
    }

    private TableDefinition withCount(TableDefinition current, long count) {
        Map<String, String> properties = new HashMap<>(current.properties());
        properties.remove(COUNT);
        if (count > 0) {
            properties.put(COUNT, Long.toString(count));
        } else if (snapshotHasEnded(current)
                && Objects.equals(
                        properties.get(BEGAN), keyed.definition().properties().get(BEGAN))) {
            forget(properties);
        }
        return current.withProperties(properties);
    }

    private static void forget(Map<String, String> properties) {
        List.of(BEGAN, ENDED, COUNT).forEach(properties::remove);
    }
}
