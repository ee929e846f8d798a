package dev.weir.sync;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IcebergInGlueTest extends IcebergCatalogContract {
    private FakeGlue glue;

    @BeforeEach
    void start() throws IOException {
        glue = new FakeGlue();
    }

    @AfterEach
    void stop() {
        glue.close();
    }

    @Override
    MetastoreSettings settings() {
        return glue.settings(Duration.ofHours(1));
    }

    @Override
    void loseNextAnswer() {
        glue.nextErrors.put("UpdateTable", "InternalServiceException");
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
