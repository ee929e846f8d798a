package dev.weir.sync.attach;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.sync.catalog.Listing;
import dev.weir.sync.hive.ListedTables;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.adopt.TableDirectory;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.directory.Directory;
import dev.weir.table.iceberg.AnyFormatTable;
import dev.weir.table.iceberg.Unattached;
import dev.weir.table.partition.PartitionPath;
import dev.weir.table.store.Locations;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts a ledger for files that exist. It copies nothing, and goes on where an interrupted run stopped. */
public record Attacher(Warehouse warehouse, @Nullable ListedTables metastore) {

    /** @param given null to take the metastore's location, or else the table's place in the warehouse */
    public Table attach(TableName name, @Nullable String given) throws IOException {
        Table iceberg = attachIceberg(name, given);
        return iceberg != null ? iceberg : attachHive(name, given);
    }

    /** Null unless the catalog, or with none the directory, has an Iceberg table. */
    private @Nullable Table attachIceberg(TableName name, @Nullable String given) throws IOException {
        Table known = warehouse.table(name);
        if (known.head().exists()) {
            return known.lastSeen().isIceberg()
                    ? warehouse.place(name, given == null ? known.location() : given)
                    : null;
        }
        String asked = Stores.normalize(given == null ? known.location() : given);
        Unattached found = warehouse.tableAt(name, asked) instanceof AnyFormatTable table ? table.find() : null;
        if (found == null) {
            return null;
        }
        if (given != null && !Locations.same(asked, found.location())) {
            throw new WeirException(
                    name + " is at " + found.location() + "; leave out --location, or choose another name");
        }
        warehouse.requireNoOverlap(found.location());
        Table table = found.placedByCatalog() ? known : warehouse.place(name, found.location());
        table.define(current -> current == null ? found.definition() : null);
        return table;
    }

    private HiveTable attachHive(TableName name, @Nullable String given) throws IOException {
        Listing listed = metastore == null ? null : metastore.read(name);
        HiveTable known = warehouse.hiveTable(name);
        if (known.head().exists()) {
            if (given != null) {
                warehouse.place(name, given);
            }
            if (listed != null && Directory.generationAt(known, "", listed.location()) == null) {
                throw new WeirException("the metastore has " + name + " at " + listed.location()
                        + ", but Weir has it at " + known.location() + "; rename one of them");
            }
            known.requirePlain();
            return claim(known);
        }
        String location =
                Stores.normalize(given != null ? given : listed != null ? listed.location() : known.location());

        Store store = warehouse.stores().at(location);
        TableDirectory directory = warehouse.survey(location);
        if (listed != null) {
            requireInPlace(name, listed, store.uri(location));
            directory.keepOnly(listed.partitions().keySet());
        }
        List<TableDirectory.Found> files = directory.read(listed == null);
        TableDefinition shape = listed == null ? directory.infer(files) : definitionOf(listed);
        TableDefinition definition = shape.withProperties(
                listed == null
                        ? Map.of(TableDefinition.ATTACHED, "true")
                        : Map.of(TableDefinition.ATTACHED, "true", TableDefinition.LISTED_ONLY, "true"));
        definition.validate();
        warehouse.place(name, location);
        HiveTable table = warehouse.hiveTable(name);
        table.define(current -> current == null ? definition : null);
        table.adopt(files);
        return claim(table);
    }

    /** Comes last, since sync drops a table that is marked as a ledger's and does not exist in it. */
    private HiveTable claim(HiveTable table) throws IOException {
        if (metastore != null) {
            metastore.claim(table.name(), table.head());
        }
        return table;
    }

    private static TableDefinition definitionOf(Listing listed) {
        StructType columns = listed.columns();
        for (Field key : listed.partitionColumns().fields()) {
            columns = columns.with(key);
        }
        return new TableDefinition(
                columns,
                listed.partitionColumns().names().stream()
                        .map(PartitionKey::identity)
                        .toList());
    }

    private static void requireInPlace(TableName name, Listing listed, String location) {
        if (!Locations.same(location, listed.location())) {
            throw new WeirException("the metastore has " + name + " at " + listed.location()
                    + "; leave out --location, or choose another name");
        }
        listed.partitions().forEach((path, partition) -> {
            String home = PartitionPath.join(location, path);
            if (!Locations.same(home, partition.location())) {
                throw new WeirException("partition " + path + " of " + name + " is at " + partition.location()
                        + "; move it to " + home + " first");
            }
        });
    }
}
