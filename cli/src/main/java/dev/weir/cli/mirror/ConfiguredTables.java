package dev.weir.cli.mirror;

import dev.weir.base.Parallel;
import dev.weir.base.WeirException;
import dev.weir.cli.config.Binding;
import dev.weir.cli.config.Config;
import dev.weir.cli.config.ConfiguredTable;
import dev.weir.cli.config.TableEntries;
import dev.weir.cli.config.UsageException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.keyed.MergePace;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The config's tables, with those that its templates have given. It never asks Kafka. Safe for many threads. */
public final class ConfiguredTables {
    private static final int READERS = 8;

    private final Config config;
    private final TableEntries entries;
    private final Warehouse warehouse;
    private final Bindings stored;
    private final Map<TableName, Binding> bindings = new ConcurrentHashMap<>();
    private final Map<TableName, ConfiguredTable> bound = new ConcurrentHashMap<>();
    private final Map<TableName, MergePace> keyed = new ConcurrentHashMap<>();

    public ConfiguredTables(Config config, Warehouse warehouse) {
        this.config = config;
        this.entries = config.tables();
        this.warehouse = warehouse;
        this.stored = new Bindings(warehouse);
        entries.declared().forEach(this::noteKeyed);
    }

    private void noteKeyed(TableName name, ConfiguredTable table) {
        if (table.pace() != null) {
            keyed.put(name, table.pace());
        }
    }

    /** Null for a table that the config does not cover. */
    public @Nullable ConfiguredTable find(TableName name) {
        try {
            ConfiguredTable table = entries.couldBind(name) ? bound(name) : null;
            return table == null ? entries.declared().get(name) : table;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public TableSettings settings(TableName name) {
        ConfiguredTable table = find(name);
        return table == null ? entries.unlisted(name) : table.settings();
    }

    /** The feed that lands in this table. A keyed table has none: see {@link #landingOf}. */
    public @Nullable TableFeed feed(TableName landing) {
        TableName keyedTable = ChangeTable.keyedTableOf(landing);
        ConfiguredTable table = find(keyedTable != null && paceOf(keyedTable) != null ? keyedTable : landing);
        TableFeed feed = table == null ? null : table.feed();
        return feed != null && feed.table().name().equals(landing) ? feed : null;
    }

    public TableFeed requireFeed(TableName name) {
        TableFeed feed = feed(paceOf(name) == null ? name : ChangeTable.of(name));
        if (feed == null) {
            throw new UsageException(config.file() + " gives " + name + " no topic; "
                    + (entries.couldBind(name)
                            ? "no worker has found one for it yet, so run weir ingest"
                            : "add the table under tables")
                    + ", or correct its name");
        }
        return feed;
    }

    /** Null unless the config makes the table keyed. */
    public @Nullable MergePace paceOf(TableName name) {
        ConfiguredTable table = find(name);
        return table == null ? null : table.pace();
    }

    /** Whether the config makes it keyed, or an earlier config did. */
    public boolean isKeyed(TableName name) throws IOException {
        if (paceOf(name) != null) {
            return true;
        }
        Table changes = warehouse.changesOf(name);
        TableDefinition definition = changes == null ? null : changes.lastSeen().definition();
        return definition != null && ChangeTable.is(definition);
    }

    /** Where a table's records land: in itself, or in its change table if it is keyed. */
    public TableName landingOf(TableName name) throws IOException {
        return isKeyed(name) ? ChangeTable.of(name) : name;
    }

    /** Those that the file names, in its order, and then the others by name. */
    public List<TableFeed> feeds() throws IOException {
        load();
        Map<TableName, ConfiguredTable> all = new LinkedHashMap<>(entries.declared());
        all.putAll(new TreeMap<>(bound));
        return all.values().stream()
                .map(ConfiguredTable::feed)
                .filter(Objects::nonNull)
                .toList();
    }

    /** A view, which grows as this process learns of more tables. */
    public Map<TableName, MergePace> keyedTables() {
        return Collections.unmodifiableMap(keyed);
    }

    /** Learns of every table that a worker has found. */
    public ConfiguredTables load() throws IOException {
        if (!entries.open().isEmpty()) {
            Parallel.forEach(stored.names().stream().filter(entries::couldBind).toList(), READERS, name -> {
                try {
                    bound(name);
                } catch (WeirException e) {
                    // Whoever asks for that table is told.
                    LoggerFactory.getLogger(ConfiguredTables.class).debug("{} is left out", name, e);
                }
            });
        }
        return this;
    }

    @Nullable
    ConfiguredTable bound(TableName name) throws IOException {
        ConfiguredTable table = bound.get(name);
        Binding binding = table == null ? binding(name) : null;
        table = binding == null ? table : entries.bind(name, binding);
        if (binding != null && table != null) {
            noteKeyed(name, table);
            bound.put(name, table);
        }
        return table;
    }

    @Nullable
    Binding binding(TableName name) throws IOException {
        Binding binding = bindings.containsKey(name) ? bindings.get(name) : stored.read(name);
        if (binding != null) {
            bindings.put(name, binding);
        }
        return binding;
    }

    /** With no I/O. */
    @Nullable
    Binding knownBinding(TableName name) {
        return bindings.get(name);
    }

    /** Whether the entry has given a table before. */
    boolean hasBound(TableEntries.Open entry) {
        return bindings.entrySet().stream()
                .anyMatch(table -> entry.gives(table.getValue().topic(), table.getKey()));
    }

    /**
     * Returns the binding that holds.
     *
     * @param lasting false to tell no other process
     */
    Binding bind(TableName name, Binding binding, boolean lasting) throws IOException {
        // One that the entry does not suit is not kept.
        entries.bind(name, binding);
        Binding holding = binding;
        if (lasting && bindings.containsKey(name)) {
            stored.replace(name, binding);
        } else if (lasting) {
            holding = stored.create(name, binding);
        }
        bindings.put(name, holding);
        return holding;
    }
}
