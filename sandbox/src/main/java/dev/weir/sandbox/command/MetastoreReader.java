package dev.weir.sandbox.command;

import dev.weir.sandbox.Loopback;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** Reads a table as a query engine does, with none of Weir's code: locations from the metastore, rows by DuckDB. */
public final class MetastoreReader {
    record Totals(int partitions, long files, long rows, long ids, BigDecimal amount) {}

    private MetastoreReader() {}

    /** The directories of a local table's partitions; none while the table is not registered. */
    public static List<Path> locations(int port, String database, String table) throws IOException {
        try (TSocket socket = new TSocket(Loopback.HOST, port, 60_000)) {
            socket.open();
            return new ThriftHiveMetastore.Client(new TBinaryProtocol(socket))
                    .get_partitions(database, table, (short) -1).stream()
                            .map(partition ->
                                    Path.of(partition.getSd().getLocation().replaceFirst("^file:", "")))
                            .toList();
        } catch (NoSuchObjectException e) {
            return List.of();
        } catch (TException e) {
            throw new IOException(e);
        }
    }

    static Totals read(int port, String database, String table) throws IOException, SQLException {
        List<String> globs = locations(port, database, table).stream()
                .map(location -> "'" + location.toString().replace("'", "''") + "/*.parquet'")
                .toList();
        Properties offline = new Properties();
        offline.putAll(Map.of("autoinstall_known_extensions", "false", "autoload_known_extensions", "false"));
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline);
                Statement statement = duck.createStatement();
                ResultSet result = statement.executeQuery(
                        "SELECT count(DISTINCT filename), count(*), count(DISTINCT id), sum(amount) FROM read_parquet("
                                + globs + ", filename = true)")) {
            result.next();
            return new Totals(
                    globs.size(), result.getLong(1), result.getLong(2), result.getLong(3), result.getBigDecimal(4));
        }
    }
}
