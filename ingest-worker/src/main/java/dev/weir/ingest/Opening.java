package dev.weir.ingest;

import static java.util.Objects.requireNonNull;

import dev.weir.base.Task;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.group.Seat;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SharedClients;
import dev.weir.ingest.intake.SourceInflow;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.shuffle.LaneInflow;
import dev.weir.ingest.shuffle.Shuffle;
import dev.weir.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds and defines a table, checks its offsets, and connects its intake to Kafka. It can be opened again. */
final class Opening {
    private final Task.Call<Table> finder;
    private final TableFeed feed;
    private final SharedClients clients;
    private final WorkerSettings settings;
    private final IngestMetrics metrics;
    private final Runnable wake;
    private final Seat seat;
    private @Nullable Positions positions;
    private @Nullable Intake intake;
    /** What the topics held at the start. */
    private List<LogRange> goal = List.of();

    Opening(Task.Call<Table> finder, TableFeed feed, SharedClients clients, IngestMetrics metrics, Runnable wake) {
        this.finder = finder;
        this.feed = feed;
        this.clients = clients;
        this.settings = clients.settings();
        this.metrics = metrics;
        this.wake = wake;
        this.seat = clients.membership().reserve(wake);
    }

    /** Returns false if it is to catch up, and has. */
    boolean open() throws IOException {
        ifBegun(Intake::close);
        Table table = finder.run();
        Positions found = new Positions(table, feed, settings.kafka());
        Intake begun = new Intake(found, settings, metrics, wake, ready -> {});
        intake = begun;
        metrics.follow(table, begun);
        if (settings.untilCaughtUp()) {
            found.requireTopics();
        }
        // The id names the table in the group.
        table.id();
        begun.landing();
        goal = found.prepare();
        found.warnOfMissingTopics(goal);
        if (goal.isEmpty() && feed.startFrom().equals(StartFrom.LATEST)) {
            // All that a topic will hold when it appears is later than now.
            found = new Positions(table, feed.with(StartFrom.EARLIEST, feed.maxDeadLetterShare()), settings.kafka());
        }
        positions = found;
        metrics.setFailure(null);
        if (isCaughtUp()) {
            return false;
        }
        if (feed.shuffles()) {
            seat.vacate();
            begun.readFrom(new LaneInflow(found, settings, new Shuffle(found, clients, metrics, goal), begun));
        } else {
            begun.readFrom(SourceInflow.join(found, clients, begun, seat, goal));
        }
        return true;
    }

    boolean isCaughtUp() throws IOException {
        return settings.untilCaughtUp() && requireNonNull(positions).hasLanded(goal);
    }

    Intake intake() {
        return requireNonNull(intake);
    }

    /** There is no intake until the table has been found. */
    void ifBegun(Consumer<Intake> action) {
        if (intake != null) {
            action.accept(intake);
        }
    }

    long nowMillis() {
        return requireNonNull(positions).table().nowMillis();
    }

    void close() {
        seat.vacate();
        ifBegun(Intake::close);
    }
}
