package dev.weir.keyed;

import static dev.weir.table.definition.ChangeTable.OPERATION;
import static java.util.Objects.requireNonNull;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Demand;
import dev.weir.sql.engine.Engine;
import dev.weir.sql.engine.Scope;
import dev.weir.sql.write.Mutation;
import dev.weir.table.CrossCheck;
import dev.weir.table.PendingRewrite;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.Warehouse;
import dev.weir.table.change.Report;
import dev.weir.table.change.RowRouter;
import dev.weir.table.change.Widener;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.TrimmedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Two commits. The first changes the keyed table and records the change table's version that it consumed. The second replaces the consumed
 * changes by their keys and versions. After a crash between them, the next merge finds those changes consumed, and only tidies them away.
 */
public final class KeyedMerge {
    private final Context context;
    private final Engine engine;
    private final TableView changes;
    private final List<String> key;
    private final String keys;
    private final List<DataFile> pendingFiles;
    private final List<DataFile> versionFiles;
    private final String pending;
    private final String versions;

    private KeyedMerge(Context context, TableView changes) throws IOException {
        this.context = context;
        this.engine = context.engine();
        this.changes = changes;
        this.key = keyOf(changes.definition());
        this.keys = DuckSql.names(key);
        this.pendingFiles = files(changes, ChangeTable.PENDING);
        this.versionFiles = files(changes, ChangeTable.MERGED);
        this.pending = context.scope().target(changes, pendingFiles).view();
        String stored = context.scope().target(changes, versionFiles).view();
        String hashed = new KeyHashes(context, changes).versionsFor(pending);
        this.versions = notRewound(hashed == null ? stored : "(FROM " + stored + " UNION ALL BY NAME " + hashed + ")");
    }

    private String versionsIn(List<DataFile> files) throws IOException {
        return notRewound(context.scope().target(changes, files).view());
    }

    private String notRewound(String versions) {
        return ChangeTable.rewinds(changes.definition()).stream()
                .map(rewind -> " AND (" + ChangeTable.MERGE + " BETWEEN " + (rewind.to() + 1) + " AND " + rewind.from()
                        + ") IS NOT TRUE")
                .collect(Collectors.joining("", "(FROM " + versions + " WHERE true", ")"));
    }

    public static boolean hasWork(Warehouse warehouse, TableName keyed) throws IOException {
        TableView changes = TableView.latest(warehouse.table(ChangeTable.of(keyed)));
        return changes.snapshot().head().exists()
                && !changes.snapshot().head().suspended()
                && ChangeTable.is(changes.definition())
                && !files(changes, ChangeTable.PENDING).isEmpty();
    }

    /** Returns null if the keyed table had nothing to take. */
    public static @Nullable Report run(Context context, TableName name, Consumer<Tally> onMerged) throws IOException {
        Table table = context.warehouse().table(name);
        // In this order, since DROP ends or suspends the change table first.
        boolean existed = table.head().exists();
        TableView landed = TableView.latest(context.warehouse().table(ChangeTable.of(name)));
        TableDefinition known = landed.snapshot().head().definition();
        if (known == null || landed.snapshot().head().suspended()) {
            return null;
        }
        if (!existed && !files(landed, ChangeTable.MERGED).isEmpty() && !context.exists(name)) {
            throw new WeirException(name
                    + " was dropped without its change table, and the changes that wait are not all of its rows; run DROP TABLE "
                    + name + " again, and then weir resume " + name + " --from-start");
        }
        if (!context.isDryRun() && !known.columns().names().containsAll(ChangeTable.COLUMNS.names())) {
            known = known.withColumns(Columns.addDeclared(known.columns(), ChangeTable.COLUMNS));
            addNewColumns(landed.table());
        }
        StructType columns = ChangeTable.rowColumns(known.columns());
        if (!columns.names().containsAll(keyOf(known)) || (context.isDryRun() && !context.exists(name))) {
            return null;
        }
        TableSettings settings = context.settings(name);
        if (!context.isDryRun()) {
            if (Widener.follow(context, name) != null) {
                throw new CommitRefusedException("the table first got the wider columns of its changes");
            }
            long tableBytes = Math.max(
                    DataFile.bytes(table.snapshot().files().toList()),
                    DataFile.bytes(files(landed, ChangeTable.PENDING)));
            List<String> key = keyOf(known);
            Table target = existed ? table : context.warehouse().toCreate(name, settings.iceberg());
            target.define(current -> current == null
                    ? (existed ? null : MergeLayout.of(settings.define(columns), key, tableBytes))
                    : MergeLayout.of(
                            settings.applyTo(current).withColumns(Columns.addChanged(current.columns(), columns)),
                            key,
                            tableBytes));
        }
        if (!context.exists(name)) {
            throw new CommitRefusedException("the table was dropped meanwhile");
        }
        // In this order, so that the changes include all that any merge has put in the table.
        TableView keyed = context.read(name);
        TableView changes = context.read(ChangeTable.of(name));
        if (!changes.definition().equals(known)) {
            throw new CommitRefusedException("the changes got new columns meanwhile");
        }
        return files(changes, ChangeTable.PENDING).isEmpty()
                ? null
                : new KeyedMerge(context, changes).mergeInto(keyed, onMerged);
    }

    /** Those that an earlier release's change table lacks. */
    private static void addNewColumns(Table changes) throws IOException {
        changes.define(current -> current == null
                ? null
                : current.withColumns(Columns.addDeclared(current.columns(), ChangeTable.COLUMNS)));
    }

    static void hashKeys(Context context, TableName name) throws IOException {
        addNewColumns(context.warehouse().table(ChangeTable.of(name)));
        new KeyHashes(context, context.read(ChangeTable.of(name))).hashAllBut(context.read(name));
    }

    static void recountUnknownValues(Context context, TableName name) throws IOException {
        TableView keyed = context.read(name);
        KeyedMerge next = new KeyedMerge(context, context.read(ChangeTable.of(name)));
        // Otherwise the versions lag the table, and the merge that tidies them counts.
        if (!context.isDryRun() && next.unconsumed(keyed.definition()).size() == next.pendingFiles.size()) {
            UnknownValues.recount(context, keyed, next.key, next.versions);
        }
    }

    static List<String> keyOf(TableDefinition changes) {
        return List.of(requireNonNull(changes.properties().get(ChangeTable.KEY)).split(","));
    }

    static List<DataFile> files(TableView changes, String state) {
        return List.copyOf(changes.snapshot()
                .partition(ChangeTable.partition(state))
                .files()
                .values());
    }

    private @Nullable Report mergeInto(TableView keyed, Consumer<Tally> onMerged) throws IOException {
        List<Integer> unconsumed = unconsumed(keyed.definition());
        History history = new History(engine, changes.definition(), key, pending, unconsumed, versions);
        Report report = unconsumed.isEmpty() ? null : apply(keyed, history.truncates(), history.values());
        if (!context.isDryRun()) {
            onMerged.accept(history.tally());
            try {
                keepVersions(history);
            } catch (CommitRefusedException | CancellationException e) {
                // Another merge has done it, or the next one will.
            }
        }
        return report;
    }

    /** The indexes of the pending files that came after the last merge. */
    private List<Integer> unconsumed(TableDefinition keyed) throws IOException {
        long through = Long.parseLong(keyed.properties().getOrDefault(ChangeTable.MERGED_THROUGH, "0"));
        List<Integer> all = IntStream.range(0, pendingFiles.size()).boxed().toList();
        if (through == 0 || through > changes.snapshot().version()) {
            return all;
        }
        try {
            Set<String> later =
                    changes.table().filesAdded(through, changes.snapshot().version());
            return all.stream()
                    .filter(i -> later.contains(pendingFiles.get(i).name()))
                    .toList();
        } catch (TrimmedException longAgo) {
            // Any that a merge took without tidying them away are merged again, to the same rows.
            return all;
        }
    }

    private Report apply(TableView keyed, boolean truncates, UnchangedValues values) throws IOException {
        engine.execute("CREATE TEMP VIEW weir_winners AS " + values.changedKeys());
        Scope.Target target = context.scope()
                .target(
                        keyed,
                        truncates
                                ? keyed.snapshot().files().toList()
                                : new KeyProbe(context, keyed, key, "weir_winners").filesThatMayMatch(),
                        values.any() ? Demand.ALL : new Demand(Set.copyOf(key), List.of()));
        Mutation mutation = new Mutation(context, target, "t");
        engine.execute("CREATE TEMP TABLE weir_hits AS SELECT t." + Scope.FILE + ", t." + Scope.ROW + ", " + OPERATION
                + " FROM " + mutation.table() + " JOIN weir_winners USING (" + keys + ")");
        mutation.delete("weir_hits t");
        if (truncates) {
            // The truncate may have arrived after later changes, from another Kafka partition. Their rows stay.
            mutation.delete(mutation.table() + " ANTI JOIN weir_history USING (" + keys + ")");
        }
        StructType columns = ChangeTable.rowColumns(changes.definition().columns());
        mutation.insert(columns.names(), values.latestRows(target.view()));
        long updated = engine.count("weir_hits WHERE " + OPERATION + " = 'UPSERT'");

        // Even a merge that changes no row commits, so that a slower one with fewer changes is refused.
        TableDefinition definition = keyed.definition();
        Map<String, String> properties = new HashMap<>(definition.properties());
        properties.put(
                ChangeTable.MERGED_THROUGH, Long.toString(changes.snapshot().version()));
        properties.put(ChangeTable.MERGED_AT, Long.toString(keyed.table().nowMillis()));
        properties.put(ChangeTable.MERGE_RETIRED_BYTES, Long.toString(mutation.hitBytes()));
        MissingRows.noteSnapshots(engine, properties);
        values.noteUnknown(properties);
        mutation.define(definition.withProperties(properties));
        Report report = mutation.commit(Rewrite.Operation.MERGE);
        return new Report(
                report.statement(),
                report.table(),
                Math.max(0, report.inserted() - updated),
                updated,
                report.deleted() - updated,
                report.filesAdded(),
                report.filesRetired(),
                report.dryRun());
    }

    private void keepVersions(History history) throws IOException {
        try (PendingRewrite rewrite = changes.rewrite(Rewrite.Operation.COMPACT);
                RowRouter router = new RowRouter(context, changes, changes.definition(), rewrite)) {
            pendingFiles.forEach(rewrite::retire);
            List<DataFile> folded = history.isWhole() ? versionFiles : VersionFiles.toFold(versionFiles);
            folded.forEach(rewrite::retire);
            String rows =
                    history.versionsToStore(changes.snapshot().version(), folded.isEmpty() ? null : versionsIn(folded));
            VersionFiles.write(context, router, key, rows);
            router.finish();
            context.commit(rewrite, CrossCheck.rows(router.rows()));
        }
    }
}
