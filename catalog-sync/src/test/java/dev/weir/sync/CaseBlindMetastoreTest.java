package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.sandbox.MetastoreServer;
import dev.weir.table.Warehouse;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Stores;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Derby with a collation that ignores case, as MySQL's default does. */
class CaseBlindMetastoreTest {
    @Test
    void valuesThatDifferOnlyByCaseAreReportedAndNeverMerged(@TempDir Path directory) throws IOException {
        Warehouse warehouse = new Warehouse(
                Stores.of(Map.of()), directory.resolve("warehouse").toString(), Environment.system());
        Writer writer = Writer.create(warehouse, "db.t", "id:bigint,p:string", "p");
        writer.append("p=EU", 0, 1);
        writer.append("p=eu", 0, 2);
        writer.append("p=us", 0, 3);
        String database = "jdbc:derby:memory:hms;create=true;territory=en_US;collation=TERRITORY_BASED:SECONDARY";
        try (MetastoreServer server = MetastoreServer.start(
                        directory.resolve("server"), 0, Map.of("javax.jdo.option.ConnectionURL", database));
                CatalogSync sync = new CatalogSync(
                        warehouse,
                        new MetastoreSettings(List.of(URI.create(server.uri())), Duration.ofHours(1), Map.of()),
                        new SimpleMeterRegistry())) {
            for (int pass = 0; pass < 2; pass++) {
                assertThatThrownBy(sync::pass).hasMessageContainingAll("partition p=eu:", "differs only by case");
            }
            assertThat(sync.verify(writer.table).differences())
                    .singleElement()
                    .asString()
                    .startsWith("p=eu: not in the metastore");
        }
        assertThat(Writer.read(writer.home("p=eu").toString())).isEqualTo("2|1");
    }
}
