package dev.weir.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.type.StructType;
import dev.weir.table.HiveTable;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Trim;
import dev.weir.table.store.Stores;
import dev.weir.testkit.Checkout;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a table that was written in format 1, with a rewrite and an append still to be shown. If this fails, users'
 * tables would fail too: change the code, never the fixture.
 */
class FormatOneTest {
    @TempDir
    Path directory;

    @Test
    void opensItAndGoesOn() throws IOException {
        unpack();
        Files.setLastModifiedTime(directory.resolve("db.db/t/dt=2020-01-02/000000_0"), FileTime.fromMillis(0));
        Warehouse warehouse = new Warehouse(Stores.of(Map.of()), directory.toString(), Environment.system());
        HiveTable table = warehouse.hiveTable(TableName.parse("db.t"));
        Head head = table.head();
        assertThat(head.version()).isEqualTo(81);
        assertThat(head.requireDefinition().columns())
                .isEqualTo(StructType.parse("id:bigint,ts:timestamp,m:map<string,array<struct<a:decimal(9,2)>>>"));
        assertThat(LongStream.range(0, 100)
                        .filter(head.offsets("topic-id", 0)::contains)
                        .skip(68))
                .containsExactly(68L, 69L, 80L, 82L);
        assertThat(head.offsets("topic-id", 1).floor()).isEqualTo(500);
        assertThat(List.of(head.deadLetterCount(), head.tombstones(), head.fence()))
                .containsExactly(2L, 1L, 5L);
        assertThat(table.snapshot().partitions())
                .isEqualTo(table.ledger().replay(81).partitions());

        try (CatalogSync sync = new CatalogSync(warehouse, null, new SimpleMeterRegistry())) {
            assertThat(sync.state(table).version()).isEqualTo(79);
            new Writer(table).append("dt=2020-01-04", 7, 8);
            sync.pass();
            assertThat(sync.verify(table).differences()).isEmpty();
        }
        table.ledger().trimmer().trim(82, Long.MAX_VALUE);
        assertThat(table.history(82, table.head().version()))
                .as("nothing was adopted or lost")
                .singleElement()
                .matches(entry -> entry.change() instanceof Trim);
        assertThat(warehouse
                        .at(table.name(), table.location())
                        .ledger()
                        .replay(83)
                        .partitions())
                .isEqualTo(table.snapshot().partitions());
        List<String> days = new ArrayList<>();
        for (int day = 1; day <= 4; day++) {
            days.add(Writer.read(table.layout().home("dt=2020-01-0" + day)));
        }
        assertThat(days).containsExactly("70|2415", "2|201", "4|1303", "1|7");
    }

    private void unpack() throws IOException {
        try (var zip = FileSystems.newFileSystem(Checkout.path("catalog-sync/src/test/resources/format-1.zip"));
                Stream<Path> paths = Files.walk(zip.getPath("db.db"))) {
            for (Path path : paths.toList()) {
                Files.copy(path, directory.resolve(path.toString()));
            }
        }
    }
}
