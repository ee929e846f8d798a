package dev.weir.table.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.ServiceLoop;
import dev.weir.columnar.type.StructType;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyTablesTest {
    private static final List<TableName> NAMES =
            IntStream.range(0, 1000).mapToObj(i -> TableName.parse("t" + i)).toList();

    @TempDir
    Path directory;

    private Instant now = Instant.EPOCH;

    private Warehouse open() {
        InstantSource time = () -> now;
        return new Warehouse(
                Stores.of(Map.of()),
                directory.toString(),
                new Environment(time.withZone(ZoneOffset.UTC), new Random(1), pause -> {}));
    }

    private static void create(Warehouse warehouse, TableName name) throws IOException {
        warehouse.table(name).define(none -> new TableDefinition(StructType.parse("id:int"), List.of()));
    }

    private List<TableName> nextRound(Rota rota) {
        now = now.plusSeconds(1);
        List<TableName> visited = new ArrayList<>();
        rota.round(new ServiceLoop("test", Duration.ZERO), NAMES, visited::add);
        return visited;
    }

    @Test
    void idleTablesShareAFixedRateAndACommitJumpsTheQueue() throws IOException {
        Warehouse warehouse = open();
        Rota rota = new Rota(warehouse, Duration.ofSeconds(1), Duration.ofMillis(250));
        assertThat(nextRound(rota)).isEqualTo(NAMES);
        create(warehouse, NAMES.get(7));
        assertThat(nextRound(rota)).containsExactly(NAMES.get(7));
        List<TableName> visits = new ArrayList<>();
        for (int second = 0; second < 376; second++) {
            visits.addAll(nextRound(rota));
        }
        assertThat(visits).containsAll(NAMES).hasSizeLessThan(376 * 5);
    }

    @Test
    void aNoticeNamesOnlyTheTablesWithCommitsThatTheReaderLacks() throws IOException {
        Warehouse worker = open();
        Warehouse service = open();
        CommitNotices posted = new CommitNotices(worker);
        CommitNotices collected = new CommitNotices(service);
        posted.post();
        assertThat(directory).isEmptyDirectory();
        create(worker, NAMES.get(0));
        create(worker, NAMES.get(1));
        service.table(NAMES.get(0)).head();
        posted.post();
        assertThat(collected.collect()).containsExactly(NAMES.get(1));
        assertThat(collected.collect()).isEmpty();
        try (Stream<Path> files = Files.list(directory.resolve("_weir/notices"))) {
            Files.writeString(files.findFirst().orElseThrow(), "a.b.c 1\n../x 2\ndefault.t9 x\n");
        }
        assertThat(new CommitNotices(service).collect()).isEmpty();
    }
}
