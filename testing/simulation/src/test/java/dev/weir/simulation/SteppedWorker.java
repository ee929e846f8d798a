package dev.weir.simulation;

import dev.weir.ingest.TableWorker;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.SharedClients;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.ClientLoop;
import dev.weir.table.Table;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** All of the product's worker but its threads: the shared clients and the tables take their steps on the caller's. */
final class SteppedWorker implements AutoCloseable {
    private final SharedClients clients;
    private final Clock clock;
    final List<TableWorker> tables = new ArrayList<>();

    SteppedWorker(WorkerSettings settings, Clock clock) {
        this.clients = SharedClients.of(settings, "/w", clock);
        this.clock = clock;
    }

    /** One that commits on the caller's thread too. */
    SteppedWorker(Topics topics, boolean untilCaughtUp, Clock clock) {
        this(
                new WorkerSettings(
                        topics,
                        Rows.BUDGET,
                        new CompositeMeterRegistry(),
                        () -> {},
                        1,
                        untilCaughtUp,
                        Runnable::run,
                        1,
                        null),
                clock);
    }

    TableWorker add(Table table, TableFeed feed) {
        IngestMetrics metrics =
                new IngestMetrics(table.name(), clock, clients.settings().meters());
        if (!(clients.settings().meters() instanceof CompositeMeterRegistry)) {
            metrics.serve(feed.maxAge(), tables.size(), clients.watch()::isKafkaDown, () -> false);
        }
        tables.add(new TableWorker(() -> table, feed, clients, metrics, () -> {}));
        return tables.get(tables.size() - 1);
    }

    void stepClients() {
        clients.watch().step();
        clients.loops().forEach(ClientLoop::step);
    }

    /** Returns the shortest rest that a table asks for. */
    Duration step() {
        stepClients();
        return tables.stream()
                .map(TableWorker::step)
                .reduce(Duration.ofSeconds(1), (a, b) -> a.compareTo(b) < 0 ? a : b);
    }

    @Override
    public void close() {
        tables.forEach(TableWorker::close);
        clients.loops().forEach(ClientLoop::close);
    }
}
