package dev.weir.sql.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.base.Parallel;
import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.sql.engine.Assignment;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Engine;
import dev.weir.sql.engine.Scope;
import dev.weir.table.CrossCheck;
import dev.weir.table.FileIndex;
import dev.weir.table.PendingRewrite;
import dev.weir.table.TableView;
import dev.weir.table.change.CopiedOffsets;
import dev.weir.table.change.Report;
import dev.weir.table.change.RowRouter;
import dev.weir.table.change.UnplacedFiles;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The row changes of one UPDATE, DELETE or MERGE. DuckDB reads only the columns that decide them, and lists the rows that are hit by file and
 * row number. Only those files are rewritten, or, where the table takes deletes and few rows are hit, only those rows. A row whose partition may change is deleted and inserted.
 */
public final class Mutation {
    private static final double MAX_DELETED_SHARE = 0.25;

    private final Context context;
    private final Engine engine;
    private final Scope.Target target;
    private final String alias;
    private final TableDefinition definition;
    private final StructType columns;
    private final Edits edits;
    private final String inserts;
    private final Set<String> setColumns = new LinkedHashSet<>();
    private List<String> key = List.of();
    private @Nullable TableDefinition nextDefinition;
    private @Nullable Edit edit;
    private long inserted;
    private long updated;
    private long deleted;
    private long moved;

    /** @param alias what every {@code from} below calls the target's view */
    public Mutation(Context context, Scope.Target target, String alias) throws IOException {
        this.context = context;
        this.engine = context.engine();
        this.target = target;
        this.alias = DuckSql.name(alias);
        this.definition = target.table().definition();
        this.columns = definition.queryColumns();
        this.edits = new Edits(engine, target);
        this.inserts = engine.newName();
        engine.execute("CREATE TEMP TABLE " + inserts + " (" + DuckSql.declare(columns.fields()) + ")");
    }

    /** The target as an item of a FROM clause. */
    public String table() {
        return target.view() + " AS " + alias;
    }

    /** Says which columns identify a row, in the message about one that is matched twice. */
    public void matchBy(Collection<String> names) {
        key = columns.names().stream().filter(names::contains).toList();
    }

    /** Announces every column that any {@link #update} will set. */
    public void willSet(Collection<String> names) throws IOException {
        for (String name : names) {
            Field field = field(columns, name);
            for (PartitionKey partition : definition.partitionBy()) {
                if (partition.name().equals(name) && definition.isComputed(partition)) {
                    throw new WeirException("partition " + name + " is " + partition.expression() + "; set "
                            + partition.column() + " instead");
                }
            }
            if (!movesRows(definition, List.of(name)) && setColumns.add(name)) {
                engine.execute("ALTER TABLE " + edits.name + " ADD COLUMN " + DuckSql.declare(List.of(field)));
            }
        }
    }

    /** The commit also changes the table's properties, or appends columns. */
    public void define(TableDefinition next) {
        nextDefinition = next;
    }

    /** Makes the commit one that can be taken back. */
    public Mutation asEdit(Edit kind) {
        edit = kind;
        return this;
    }

    /** The columns that must be read to set these: those of a row that moves to another partition, and else themselves. */
    public static Collection<String> carried(TableDefinition definition, Collection<String> set) {
        return movesRows(definition, set) ? definition.queryColumns().names() : set;
    }

    public static Field field(StructType columns, String name) {
        if (!columns.has(name)) {
            throw new WeirException("the table has no column " + name + "; it has " + columns.names());
        }
        return columns.field(columns.indexOf(name));
    }

    /** @param from tables and a WHERE clause, which give the rows to change */
    public void update(Map<String, String> values, String from) throws IOException {
        boolean moves = movesRows(definition, values.keySet());
        List<Field> fields = new ArrayList<>(List.of(Edits.FILE, Edits.ROW));
        for (Field field : columns.fields()) {
            if (moves ? !isComputed(field.name()) : setColumns.contains(field.name())) {
                fields.add(field);
            }
        }
        String select = fields.stream()
                .map(field -> values.getOrDefault(field.name(), alias + "." + DuckSql.name(field.name())))
                .collect(joining(", "));
        String rows = Assignment.of(
                engine, "SELECT * FROM (SELECT " + select + " FROM " + from + ") WHERE #1 IS NOT NULL", fields);
        if (!moves) {
            updated += engine.execute("INSERT INTO " + edits.name + " BY NAME " + rows);
            return;
        }
        String held = engine.newName();
        engine.execute("CREATE TEMP TABLE " + held + " AS " + rows);
        engine.execute("INSERT INTO " + inserts + " BY NAME SELECT * EXCLUDE (" + Scope.FILE + ", " + Scope.ROW
                + ") FROM " + held);
        long count = edits.remove(held, held);
        updated += count;
        moved += count;
    }

    public void delete(String from) throws IOException {
        deleted += edits.remove(alias, from);
    }

    public void insert(List<String> names, String query) throws IOException {
        List<Field> fields = names.stream().map(name -> field(columns, name)).toList();
        inserted += engine.execute("INSERT INTO " + inserts + " BY NAME " + Assignment.of(engine, query, fields));
    }

    private boolean isComputed(String name) {
        return definition.partitionBy().stream()
                .anyMatch(partition -> partition.name().equals(name) && definition.isComputed(partition));
    }

    static boolean movesRows(TableDefinition definition, Collection<String> names) {
        return definition.partitionBy().stream()
                .anyMatch(partition -> names.contains(partition.name())
                        || names.contains(partition.columnPath().get(0)));
    }

    /** The size of the files in which rows change. No row may be changed afterwards. */
    public long hitBytes() throws IOException {
        return DataFile.bytes(edits.ranges().stream().map(Edits.Range::file).toList());
    }

    public Report commit(Rewrite.Operation operation) throws IOException {
        if (!key.isEmpty()) {
            requireOneMatchEach();
        }
        List<Edits.Range> hits = edits.ranges();
        TableView view = target.table();
        new UnplacedFiles(context, view)
                .requirePlaced(hits.stream().map(Edits.Range::file).toList());
        Map<Boolean, List<Edits.Range>> few =
                hits.stream().collect(Collectors.partitioningBy(hit -> hitsFew(hit, view.index())));
        List<Edits.Range> marked = requireNonNull(few.get(true));
        List<Edits.Range> rewritten = requireNonNull(few.get(false));
        long files = 0;
        try (PendingRewrite rewrite = view.rewrite(operation)) {
            rewritten.forEach(hit -> rewrite.retire(hit.file()));
            FileEdit editor = context.isDryRun() || hits.isEmpty()
                    ? null
                    : new FileEdit(context, rewrite, edits.drain(), setColumns);
            if (editor == null) {
                files = rewritten.stream()
                        .filter(hit -> hit.deletions() < hit.file().rows())
                        .count();
            } else {
                Parallel.forEach(rewritten, context.threads(), editor::apply);
            }
            if (inserted + moved > 0 || !marked.isEmpty()) {
                try (RowRouter router = new RowRouter(context, view, definition, rewrite)) {
                    if (editor != null) {
                        Parallel.forEach(marked, 1, hit -> editor.applyBeside(hit, router));
                    }
                    if (inserted + moved > 0) {
                        context.addRows(router, "SELECT * FROM " + inserts);
                    }
                    router.finish();
                    files += context.isDryRun() ? router.files() : 0;
                }
            }
            TableDefinition filled =
                    inserted == 0 ? definition : CopiedOffsets.afterFill(context, view, definition, false);
            if (nextDefinition == null && !filled.equals(definition)) {
                nextDefinition = filled;
            }
            if (nextDefinition != null) {
                rewrite.define(nextDefinition);
            }
            if (edit != null) {
                rewrite.asEdit(edit);
            }
            long before =
                    view.liveRows(rewritten.stream().map(Edits.Range::file).toList())
                            + marked.stream().mapToLong(Edits.Range::count).sum();
            context.commit(rewrite, CrossCheck.rows(before - deleted + inserted));
            files += rewrite.added().size();
            TableName name = view.table().name();
            return new Report(
                    operation.name(), name, inserted, updated, deleted, files, rewritten.size(), context.isDryRun());
        }
    }

    /** Whether its rows are better marked as deleted, which every reader then pays for, than its file rewritten. */
    private static boolean hitsFew(Edits.Range hit, FileIndex index) {
        return index.takesDeletes()
                && hit.count() + index.deletesFor(hit.file()) <= hit.file().rows() * MAX_DELETED_SHARE;
    }

    private void requireOneMatchEach() throws IOException {
        String place = Scope.FILE + ", " + Scope.ROW;
        for (List<String> twice : engine.rows("SELECT " + place + ", count(*) FROM " + edits.name
                + " GROUP BY ALL HAVING count(*) > 1 ORDER BY 1, 2 LIMIT 1")) {
            List<String> values = engine.rows("SELECT COLUMNS(*)::VARCHAR FROM (SELECT " + DuckSql.names(key) + " FROM "
                            + target.view() + " WHERE " + Scope.FILE + " = " + twice.get(0) + " AND " + Scope.ROW
                            + " = " + twice.get(1) + ")")
                    .get(0);
            throw new WeirException(
                    twice.get(2) + " source rows match the row of "
                            + target.table().table().name() + " with "
                            + IntStream.range(0, key.size())
                                    .mapToObj(i -> key.get(i) + " = " + values.get(i))
                                    .collect(joining(", "))
                            + "; keep one source row for each key, for example with QUALIFY row_number() OVER (PARTITION BY key ORDER BY ...) = 1");
        }
    }
}
