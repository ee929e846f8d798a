package dev.weir.sync;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Metastore2Test extends MetastoreContract {
    private static MetastoreRig server;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        // Version 2 refuses a new struct field without this; the manual says so.
        server = new MetastoreRig(
                "metastore2", home, Map.of("hive.metastore.disallow.incompatible.col.type.changes", "false"));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Override
    int port() {
        return server.port;
    }

    @Test
    void sendsInsertEvents() throws Exception {
        checkInsertEvents(server.log);
    }
}
