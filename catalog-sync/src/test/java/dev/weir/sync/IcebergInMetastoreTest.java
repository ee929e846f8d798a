package dev.weir.sync;

import dev.weir.sandbox.MetastoreServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergInMetastoreTest extends IcebergCatalogContract {
    private static MetastoreServer server;
    private LossyProxy proxy;

    @BeforeAll
    static void startServer(@TempDir Path home) throws IOException {
        server = MetastoreServer.start(home, 0, Map.of());
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @BeforeEach
    void start() throws IOException {
        proxy = new LossyProxy(server.port());
    }

    @AfterEach
    void stop() throws IOException {
        proxy.close();
    }

    @Override
    MetastoreSettings settings() {
        return new MetastoreSettings(
                List.of(URI.create("thrift://127.0.0.1:" + proxy.port())), Duration.ofHours(1), Map.of());
    }

    /** The lock then stays behind, as that of a killed process does. */
    @Override
    void loseNextAnswer() {
        proxy.loseAnswerTo("alter_table");
    }

    @Test
    void onlyItsOwnHiveEntryIsReplaced() throws IOException {
        checkOnlyItsOwnHiveEntryIsReplaced();
    }

    @Test
    void racingWritersLoseNoCommit() throws IOException {
        checkRacingWritersLoseNoCommit();
    }
}
