package dev.weir.dialect.function;

import dev.weir.base.WeirException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.duckdb.DuckDBDriver;

/** Starts DuckDBs that live in memory and fetch no extension. */
public final class DuckConnections {
    private DuckConnections() {}

    public static Connection open(Map<String, String> settings) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        try {
            return new DuckDBDriver().connect("jdbc:duckdb:", properties);
        } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
            throw new WeirException(
                    "DuckDB's library did not load; Weir's lib/ must hold libduckdb_java.so for this machine ("
                            + System.getProperty("os.name") + ", " + System.getProperty("os.arch")
                            + "), and Linux must have glibc and libstdc++",
                    e);
        }
    }
}
