package dev.weir.sync;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Metastore4Test extends MetastoreContract {
    private static MetastoreRig server;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        server = new MetastoreRig("metastore4", home, Map.of());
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
