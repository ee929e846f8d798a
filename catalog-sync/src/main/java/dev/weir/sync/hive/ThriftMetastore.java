package dev.weir.sync.hive;

import dev.weir.base.WeirException;
import dev.weir.sync.catalog.CatalogUnreachableException;
import dev.weir.sync.catalog.Placement;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.ColumnStatistics;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsDesc;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsObj;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** A Hive Metastore's calls on tables, limited to those that every version has. */
public final class ThriftMetastore implements Metastore {
    private static final int READ_PER_CALL = 250;
    private static final String ICEBERG_METADATA = "metadata_location";

    private final MetastoreClient client;
    private final Environment environment;

    public ThriftMetastore(List<URI> uris, ClientOptions options, Environment environment) {
        this.environment = environment;
        this.client = new MetastoreClient(uris, options);
    }

    /** Stops the server from listing the directory and replacing exact statistics. */
    private static EnvironmentContext keepStatistics() {
        return new EnvironmentContext(new HashMap<>(Map.of("DO_NOT_UPDATE_STATS", "true")));
    }

    @Override
    public URI probe() throws IOException {
        client.read("list databases", thrift -> thrift.get_databases("default"));
        return client.server();
    }

    @Override
    public @Nullable Table find(TableName name) throws IOException {
        GetTableRequest request = new GetTableRequest(name.database(), name.table());
        if (!client.isVersion2()) {
            // Else an insert-only ACID table is an error, and cannot be refused by name.
            request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
        }
        return client.find(
                "read table " + name, thrift -> thrift.get_table_req(request).getTable());
    }

    @Override
    public boolean createIfAbsent(Table table, String databaseLocation) throws IOException {
        table.setOwner(client.options().user());
        String database = table.getDbName();
        if (client.find("read database " + database, thrift -> thrift.get_database(database)) == null) {
            client.create(
                    "database " + database,
                    thrift -> thrift.create_database(new Database(database, null, databaseLocation, Map.of())));
        }
        return client.create("table " + HiveSchema.nameOf(table), thrift -> thrift.create_table(table));
    }

    @Override
    public boolean swap(TableName name, boolean locks, Function<Table, @Nullable Table> change) throws IOException {
        TableLock lock = locks ? TableLock.take(client, name, environment) : null;
        boolean inFlight = false;
        try {
            Table listed = find(name);
            Table next = listed == null ? null : change.apply(listed);
            return listed != null && next != null && (lock == null || lock.renew()) && replace(listed, next);
        } catch (IOException e) {
            inFlight = !(e instanceof CatalogUnreachableException);
            throw e;
        } finally {
            // An alter that may yet land must stay behind its lock, which the next writer then waits out.
            if (lock != null && !inFlight) {
                lock.release();
            }
        }
    }

    private boolean replace(Table listed, Table next) throws IOException {
        TableName name = HiveSchema.nameOf(listed);
        if (!listed.getPartitionKeys().equals(next.getPartitionKeys())) {
            // No alter can change those. The database exists.
            drop(name);
            return createIfAbsent(next, "");
        }
        next.setOwner(listed.getOwner());
        EnvironmentContext context = keepStatistics();
        String expected = listed.getParameters().get(ICEBERG_METADATA);
        if (expected != null) {
            // Servers from 2.3.10 and 4.0 on compare it as they write. Others pass it over.
            context.putToProperties("expected_parameter_key", ICEBERG_METADATA);
            context.putToProperties("expected_parameter_value", expected);
        }
        List<FieldSchema> before = listed.getSd().getCols();
        List<FieldSchema> after = next.getSd().getCols();
        boolean retyped = IntStream.range(0, Math.min(before.size(), after.size()))
                .anyMatch(i -> !before.get(i).getType().equals(after.get(i).getType()));
        try {
            if (retyped && !client.isVersion2()) {
                alterUnchecked(next, context);
            } else {
                // Version 2 could refuse the new types. Engines take them from the metadata file.
                next.getSd().setCols(retyped ? before : after);
                alter(next, context);
            }
            return true;
        } catch (WeirException e) {
            if (String.valueOf(e.getMessage()).contains("The table has been modified")) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void alter(Table table) throws IOException {
        alter(table, keepStatistics());
    }

    /** The server compares types by position, and would refuse. From version 3 on, a connection can turn that off. */
    @Override
    public void alterMovingColumns(Table table) throws IOException {
        if (client.isVersion2()) {
            Table bare = table.deepCopy();
            bare.getSd().setCols(List.of());
            bare.putToParameters(Parameters.COLUMNS, HiveSchema.fingerprint(List.of()));
            alter(bare);
            alter(table);
            return;
        }
        alterUnchecked(table, keepStatistics());
    }

    private void alterUnchecked(Table table, EnvironmentContext context) throws IOException {
        client.write("alter table " + HiveSchema.nameOf(table), thrift -> {
            thrift.setMetaConf("hive.metastore.disallow.incompatible.col.type.changes", "false");
            thrift.alter_table_with_environment_context(table.getDbName(), table.getTableName(), table, context);
        });
    }

    private void alter(Table table, EnvironmentContext context) throws IOException {
        client.write(
                "alter table " + HiveSchema.nameOf(table),
                thrift -> thrift.alter_table_with_environment_context(
                        table.getDbName(), table.getTableName(), table, context));
    }

    @Override
    public void drop(TableName name) throws IOException {
        client.write("drop table " + name, thrift -> thrift.drop_table(name.database(), name.table(), false));
    }

    @Override
    public List<String> partitionNames(Table table) throws IOException {
        return client.read(
                "list the partitions of " + HiveSchema.nameOf(table),
                thrift -> thrift.get_partition_names(table.getDbName(), table.getTableName(), (short) -1));
    }

    @Override
    public List<Partition> partitions(Table table, List<String> names) throws IOException {
        List<Partition> found = new ArrayList<>();
        for (int i = 0; i < names.size(); i += READ_PER_CALL) {
            List<String> batch = names.subList(i, Math.min(names.size(), i + READ_PER_CALL));
            found.addAll(client.read(
                    "read partitions of " + HiveSchema.nameOf(table),
                    thrift -> thrift.get_partitions_by_names(table.getDbName(), table.getTableName(), batch)));
        }
        return found;
    }

    @Override
    public int largestBatch() {
        return Integer.MAX_VALUE;
    }

    @Override
    public List<Partition> addPartitions(TableName table, List<Partition> partitions) throws IOException {
        AddPartitionsRequest request = new AddPartitionsRequest(table.database(), table.table(), partitions, true);
        Set<List<String>> made = new HashSet<>();
        client.write(
                "add partitions to " + table,
                thrift -> Objects.requireNonNullElse(
                                thrift.add_partitions_req(request).getPartitions(), List.<Partition>of())
                        .forEach(partition -> made.add(partition.getValues())));
        return partitions.stream()
                .filter(partition -> !made.contains(partition.getValues()))
                .toList();
    }

    @Override
    public void alterPartitions(TableName table, List<Partition> partitions) throws IOException {
        client.write(
                "alter partitions of " + table,
                thrift -> thrift.alter_partitions_with_environment_context(
                        table.database(), table.table(), partitions, keepStatistics()));
    }

    @Override
    public void dropPartition(TableName table, List<String> values) throws IOException {
        client.write(
                "drop partition " + values + " of " + table,
                thrift -> thrift.drop_partition(table.database(), table.table(), values, false));
    }

    @Override
    public void putStatistics(TableName table, List<ColumnStatisticsObj> columns) throws IOException {
        ColumnStatisticsDesc description = new ColumnStatisticsDesc(true, table.database(), table.table());
        description.setLastAnalyzed(Instant.now().getEpochSecond());
        ColumnStatistics statistics = new ColumnStatistics(description, columns);
        statistics.setEngine("hive");
        Table listed = find(table);
        // The server writes the table's parameters back, and could undo an Iceberg commit that came in between.
        boolean locks = listed != null
                && listed.getParameters().containsKey(ICEBERG_METADATA)
                && !"false".equalsIgnoreCase(listed.getParameters().get(TableProperties.HIVE_LOCK_ENABLED));
        TableLock lock = locks ? TableLock.take(client, table, environment) : null;
        try {
            client.write(
                    "store the statistics of " + table, thrift -> thrift.update_table_column_statistics(statistics));
        } finally {
            if (lock != null) {
                lock.release();
            }
        }
    }

    @Override
    public void announce(TableName table, Placement placement, Map<String, String> listed, Map<String, String> wanted) {
        InsertEvents.fire(client, table, placement, listed, wanted);
    }

    @Override
    public void close() {
        client.close();
    }
}
