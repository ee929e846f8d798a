package dev.weir.table.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutingStoreTest {
    @Test
    void aCopyBetweenStoresCanBeRepeatedAndReplacesOneThatBrokeOff(@TempDir Path root) throws IOException {
        Store store = new RoutingStore(location -> new LocalStore());
        String source = Files.writeString(root.resolve("source"), "whole").toString();
        Path target = Files.writeString(root.resolve("target"), "wh");
        for (int turn = 0; turn < 2; turn++) {
            assertThat(store.copy(source, target.toString())).isTrue();
            assertThat(target).hasContent("whole");
        }
    }
}
