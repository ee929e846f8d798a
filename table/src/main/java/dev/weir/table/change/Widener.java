package dev.weir.table.change;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Failures;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.text.TypeGuess;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.Columns;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.DataFile;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Widens the columns that Weir chose, when a record needs it. Any number of workers may try at once, and any may die at it. */
public final class Widener {
    /** A worker reads nothing while it rewrites a table. */
    public static final long MAX_TABLE_BYTES = 1L << 30;

    private static final Logger LOG = LoggerFactory.getLogger(Widener.class);

    /** Only a person starts so large a rewrite. */
    public static final class TooLargeException extends WeirException {
        private TooLargeException(String message) {
            super(message);
        }
    }

    private record Place(TableName table, long layout, String path) {}

    private final Supplier<WriteContext> contexts;
    private final long maxTableBytes;

    /** The numbers of columns that could not be widened, so that the next such value costs no reading. */
    private final Map<Place, TypeGuess> obstacles = new ConcurrentHashMap<>();

    /** Those that a partition reads. */
    private final Set<Place> pinned = ConcurrentHashMap.newKeySet();

    public Widener(Supplier<WriteContext> contexts, long maxTableBytes) {
        this.contexts = contexts;
        this.maxTableBytes = maxTableBytes;
    }

    /**
     * Unless no type will do, the table has another layout afterwards.
     *
     * @param fed the table in which records land
     */
    public void widen(Table fed, Outgrown column) throws IOException {
        Head head = fed.lastSeen();
        Place place = new Place(fed.name(), head.layout(), column.path());
        DataType hoped = column.wider(obstacles.getOrDefault(place, new TypeGuess()));
        if (pinned.contains(place)
                || hoped == null
                || !head.exists()
                || !mayChange(head.requireDefinition(), column, hoped)) {
            return;
        }
        WriteContext context = contexts.get();
        TableName name = ChangeTable.is(head.requireDefinition())
                ? requireNonNull(ChangeTable.keyedTableOf(fed.name()))
                : fed.name();
        TableDefinition rows = context.warehouse().table(name).head().definition();
        if ((rows == null ? context.settings(name).partitionBy() : rows.partitionBy())
                .stream().anyMatch(key -> key.columnPath().get(0).equals(column.column()))) {
            pinned.add(place);
            return;
        }
        if (context.attempt(attempt -> rewrite(attempt, place, name, column)) != null) {
            if (!name.equals(fed.name())) {
                context.attempt(attempt -> follow(attempt, name));
            }
            show(context, name);
        }
    }

    /** A key or a version becomes at most a bigint. */
    private static boolean mayChange(TableDefinition table, Outgrown column, DataType wider) {
        boolean orders =
                List.of(table.properties().getOrDefault(ChangeTable.KEY, "").split(","))
                                .contains(column.column())
                        || (ChangeTable.BY_COLUMN + column.column())
                                .equals(table.properties().get(ChangeTable.ORDER));
        return column.isIn(table.columns()) && (!orders || wider.isInteger());
    }

    private @Nullable Report rewrite(WriteContext context, Place place, TableName name, Outgrown column)
            throws IOException {
        Head head = context.warehouse().table(place.table).head();
        if (head.layout() != place.layout) {
            return null;
        }
        // The changes come first, since a merge moves values from them to the keyed table.
        TableView view = context.target(place.table);
        List<TableView> views =
                name.equals(place.table) || !context.exists(name) ? List.of(view) : List.of(view, context.read(name));
        if (view.snapshot().head().layout() != place.layout) {
            return null;
        }
        if (views.size() > 1 && follow(context, name) != null) {
            throw new CommitRefusedException("an earlier widening was first finished");
        }
        long bytes =
                views.stream().mapToLong(each -> DataFile.bytes(each.files())).sum();
        TypeGuess stored = new TypeGuess();
        if (bytes > maxTableBytes && column.type().isInteger() && column.value() != null) {
            // A type that holds any integer spares the reading of a large table.
            stored.addNumber(Long.toString(Fit.max(column.type())));
        } else if (column.stated() == null || !Widening.holds(column.stated(), column.type())) {
            for (TableView each : views) {
                StoredNumbers.addTo(stored, each, column);
            }
        }
        DataType wider = column.wider(stored);
        if (wider == null) {
            obstacles.put(place, stored);
            return null;
        }
        StructType columns = column.retyped(view.definition().columns(), wider);
        if (bytes > maxTableBytes) {
            throw tooLarge(name, bytes, column, requireNonNull(columns.find(column.column())), wider);
        }
        LOG.info(
                "{}: widening {} from {} to {}, which rewrites {}",
                name,
                column.path(),
                column.type(),
                wider,
                Text.bytes(bytes));
        return retype(context, view, columns);
    }

    /** It is no edit: there is nothing to undo. */
    private static Report retype(WriteContext context, TableView view, StructType columns) throws IOException {
        TableDefinition next = view.definition().withColumns(columns);
        try (ColumnRewrite rewrite = new ColumnRewrite(context, view, next)) {
            return rewrite.commit(next.dataColumns(), next.dataColumns());
        }
    }

    private TooLargeException tooLarge(TableName name, long bytes, Outgrown column, Field wanted, DataType wider) {
        String quoted = "`" + wanted.name() + "`";
        return new TooLargeException("column " + column.path() + " is " + column.type() + ", and a record needs "
                + wider + ". That rewrites "
                + Text.bytes(bytes) + ", and a worker rewrites at most " + Text.bytes(maxTableBytes)
                + ". The records wait in Kafka; run weir sql 'ALTER TABLE "
                + name + " CHANGE " + quoted + " " + quoted + " " + spelled(wanted.type())
                + "', and start the worker again");
    }

    /** Gives a keyed table the types of its changes. Returns null if it has them. */
    public static @Nullable Report follow(WriteContext context, TableName keyed) throws IOException {
        TableDefinition rows = context.warehouse().table(keyed).head().definition();
        TableDefinition changes =
                context.warehouse().table(ChangeTable.of(keyed)).head().definition();
        if (rows == null
                || changes == null
                || widened(rows.columns(), changes.columns()).equals(rows.columns())) {
            return null;
        }
        TableView view = context.target(keyed);
        return retype(context, view, widened(view.definition().columns(), changes.columns()));
    }

    private static StructType widened(StructType columns, StructType source) {
        return new StructType(columns.fields().stream()
                .map(column -> {
                    Field fed = source.find(column.name());
                    DataType both = fed == null
                            ? null
                            : Widening.union(
                                    column.type(),
                                    fed.type(),
                                    "",
                                    (path, has, comes) -> Widening.mayHold(comes, has) ? comes : has);
                    return both == null || Columns.onlyAppends(column.type(), both) ? column : column.withType(both);
                })
                .toList());
    }

    /** Rows of the new type follow at once, so readers should have it first. */
    private static void show(WriteContext context, TableName name) {
        try {
            context.show(context.report("ALTER TABLE", name));
        } catch (IOException | WeirException e) {
            LOG.warn("{}: the next sync shows the wider column: {}", name, Failures.describe(e));
        }
    }

    /** A field may have a keyword's name. */
    private static String spelled(DataType type) {
        return type.toString().replaceAll("(\\w+):", "`$1`:");
    }
}
