package dev.weir.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.store.FileInfo;
import dev.weir.table.store.Locations;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tables under one root, at {@code <database>.db/<table>} or wherever a pointer there leads. */
public final class Warehouse {
    private static final String DATABASE_SUFFIX = ".db";

    private record Opened(HiveTable hive, Table table) {}

    private final Stores stores;
    private final String root;
    private final Environment environment;
    private final CatalogLimits limits;
    private final Function<HiveTable, Table> formats;
    private final Function<TableName, Duration> keepHistory;
    private final Map<TableName, Opened> tables = new ConcurrentHashMap<>();

    /** @param root an absolute path or a URI */
    public Warehouse(Stores stores, String root, Environment environment) {
        this(stores, root, environment, CatalogLimits.NONE, hive -> hive);
    }

    /** One whose tables keep no history. */
    public Warehouse(
            Stores stores,
            String root,
            Environment environment,
            CatalogLimits limits,
            Function<HiveTable, Table> formats) {
        this(stores, root, environment, limits, formats, name -> Duration.ZERO);
    }

    /** @param formats from a name's ledger to its table, in whichever format the ledger says */
    public Warehouse(
            Stores stores,
            String root,
            Environment environment,
            CatalogLimits limits,
            Function<HiveTable, Table> formats,
            Function<TableName, Duration> keepHistory) {
        this.keepHistory = keepHistory;
        this.formats = formats;
        this.limits = limits;
        this.stores = stores;
        this.root = Stores.normalize(root);
        this.environment = environment;
    }

    public String root() {
        return root;
    }

    public Environment environment() {
        return environment;
    }

    public Stores stores() {
        return stores;
    }

    /** Tries what commits need of the store, and says that it works. */
    public String probe() throws IOException {
        String probe = root + "/_weir/check-" + UUID.randomUUID();
        try {
            if (!store().createIfAbsent(probe, new byte[] {1}) || store().createIfAbsent(probe, new byte[] {2})) {
                throw new WeirException(root
                        + " cannot create a file only if it is absent, which commits depend on; use another store");
            }
        } finally {
            store().delete(probe);
        }
        return root + " takes writes and atomic creates";
    }

    public String databaseLocation(String database) {
        return root + "/" + database + DATABASE_SUFFIX;
    }

    /** The table of this name, whether or not it exists. All users in a process share it. */
    public Table table(TableName name) throws IOException {
        return open(name).table;
    }

    /** The name's ledger and directories, which are the table unless that is an Iceberg table. */
    public HiveTable hiveTable(TableName name) throws IOException {
        return open(name).hive;
    }

    private Opened open(TableName name) throws IOException {
        Opened known = tables.get(name);
        if (known != null && known.table.lastSeen().exists()) {
            return known;
        }
        byte[] pointer = store().read(pointer(name));
        String location = pointer == null ? defaultLocation(name) : new String(pointer, UTF_8).strip();
        return tables.compute(name, (same, opened) -> {
            if (opened != null && opened.hive.location().equals(location)) {
                return opened;
            }
            HiveTable hive = at(name, location);
            return new Opened(hive, formats.apply(hive));
        });
    }

    /** The table in which the changes of a keyed table of this name land or once landed, or null. */
    public @Nullable Table changesOf(TableName name) throws IOException {
        Table changes = ChangeTable.canServe(name) ? table(ChangeTable.of(name)) : null;
        return changes == null || changes.head().version() == 0 ? null : changes;
    }

    /** Gives a table that does not exist yet a location of its own; its work directory goes beside that. */
    public Table place(TableName name, String location) throws IOException {
        Table table = table(name);
        String wanted = Stores.normalize(location);
        Head ended = table.head();
        if (!ended.exists() && ended.isIceberg()) {
            // Another engine dropped it. The name goes back to its ledger.
            table.reposition(Reposition.to(List.of(), true, ended));
        }
        if (table.location().equals(wanted)) {
            return table;
        }
        if (table.head().exists()) {
            throw new WeirException(name + " already exists at " + table.location() + "; choose another name");
        }
        Head there = at(name, wanted).head();
        if (there.exists() || there.isIceberg()) {
            throw new WeirException(wanted + " already holds another Weir table; use that table, or another location");
        }
        Head left = table.lastSeen();
        if (left.isFed()) {
            // The new ledger has no offsets, and a worker would land the topic from its start.
            HiveTable moved = at(name, wanted);
            moved.reposition(Reposition.to(left.sources().values(), true, moved.head()));
        }
        if (left.version() > 0) {
            // The dropped table's history has yet to expire.
            stores.at(wanted)
                    .put(new Layout(wanted).former(), table.layout().location().getBytes(UTF_8));
        }
        store().put(pointer(name), (wanted + "\n").getBytes(UTF_8));
        return table(name);
    }

    /** A table that the config is about to make. After a drop, it first leaves a directory that holds another format's or an owner's files. */
    public Table toCreate(TableName name, boolean iceberg) throws IOException {
        Table table = table(name);
        Head head = table.head();
        boolean stays =
                head.exists() || head.definedAt() == 0 || !hiveTable(name).holdsOthersFiles(iceberg);
        return stays ? table : place(name, vacantLocation(name, iceberg));
    }

    /** Likewise for a worker, which makes no table while ingest is suspended. */
    public Table toFeed(TableName name, boolean iceberg) throws IOException {
        Table table = table(name);
        return table.head().suspended() ? table : toCreate(name, iceberg);
    }

    /** The table that this name would have at a location, in any format. Nothing is written. */
    public Table tableAt(TableName name, String location) {
        return formats.apply(at(name, location));
    }

    /** The Hive table that this name would have at a location. Nothing is written. */
    public HiveTable at(TableName name, String location) {
        return new HiveTable(
                name,
                stores.at(location),
                location,
                environment,
                limits,
                () -> keepHistory.apply(Objects.requireNonNullElse(ChangeTable.keyedTableOf(name), name)));
    }

    /** The name's default directory or, if another's files lie there, the first of {@code t-2}, {@code t-3}... with none. */
    public String vacantLocation(TableName name, boolean iceberg) throws IOException {
        String location = defaultLocation(name);
        for (int suffix = 2; at(name, location).holdsOthersFiles(iceberg); suffix++) {
            location = defaultLocation(name) + "-" + suffix;
        }
        return location;
    }

    /**
     * The check that every directory passes before a table takes it over.
     *
     * @throws WeirException if it is in another table's way, or is another format's
     */
    public TableDirectory survey(String location) throws IOException {
        requireNoOverlap(location);
        return new TableDirectory(stores.at(location), location);
    }

    /** Two ledgers over one file would each take the other's files for foreign ones. */
    public void requireNoOverlap(String location) throws IOException {
        if (location.matches("/|[a-z0-9]+://[^/]*/?") || Locations.below(location, root) != null) {
            throw new WeirException(location
                    + " is the root of a store or holds the warehouse; move the table into a directory of its own");
        }
        for (Table other : tables()) {
            String taken = other.location();
            if (Locations.below(taken, location) != null
                    || Locations.below(location, taken) != null
                    || Locations.below(new Layout(taken).work(), location) != null) {
                throw new WeirException(location + " overlaps the table " + other + " at " + taken
                        + "; use that table, or another location");
            }
        }
    }

    /** Every name that has a ledger, in order. Some may have been dropped, or not created yet. */
    public List<TableName> names() throws IOException {
        List<TableName> names = new ArrayList<>();
        for (String database : databases()) {
            for (String table : children(databaseLocation(database), Layout.WORK_SUFFIX)) {
                names.add(new TableName(database, table));
            }
        }
        return names;
    }

    /** The tables that exist, in order. */
    public List<Table> tables() throws IOException {
        List<Table> existing = new ArrayList<>();
        for (TableName name : names()) {
            Table table = table(name);
            if (table.head().exists()) {
                existing.add(table);
            }
        }
        return existing;
    }

    /** The tables that this process has asked for, with no I/O. */
    public List<HiveTable> opened() {
        return tables.values().stream().map(Opened::hive).toList();
    }

    /** Their names, as a view. */
    public Set<TableName> known() {
        return Collections.unmodifiableSet(tables.keySet());
    }

    /** With no I/O; 0 for a table that this process has not read. */
    public long lastSeenVersion(TableName name) {
        Opened opened = tables.get(name);
        return opened == null ? 0 : opened.table.lastSeen().version();
    }

    public SavedViews views() {
        return new SavedViews(store(), this::databaseLocation);
    }

    /** Those that have a directory, in order. Some may be empty. */
    public List<String> databases() throws IOException {
        return children(root, DATABASE_SUFFIX);
    }

    public String defaultLocation(TableName name) {
        return databaseLocation(name.database()) + "/" + name.table();
    }

    private List<String> children(String directory, String suffix) throws IOException {
        return store().list(directory).stream()
                .filter(child -> child.isDirectory() && child.name().endsWith(suffix))
                .map(FileInfo::name)
                .map(name -> name.substring(0, name.length() - suffix.length()))
                .filter(TableName::isLegal)
                .toList();
    }

    private String pointer(TableName name) {
        return new Layout(defaultLocation(name)).work() + "/location";
    }

    public Store store() {
        return stores.at(root);
    }
}
