package dev.weir.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.ingest.TableWorker;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.intake.TableReport;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.kafka.TopicIds;
import dev.weir.table.HiveTable;
import dev.weir.table.Table;
import dev.weir.table.definition.CatalogLimits;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import dev.weir.table.store.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Brokers that give their topics no id. */
class TopicIdsTest {
    private static final int ROWS_OF_A_TOPIC = Worker.RECORDS - 1;

    private final Topics topics = new Topics(new Random(1), List.of(""));
    private Table table;
    private TableFeed feed;

    @BeforeEach
    void openTable(@TempDir Path directory) {
        topics.ids = topic -> TopicIds.of(new TopicDescription(topic, false, List.of(), Set.of(), Uuid.ZERO_UUID));
        table = new HiveTable(
                TableName.parse("db.t"),
                Stores.of(Map.of()).at(directory.toString()),
                directory + "/t",
                Environment.system(),
                CatalogLimits.NONE);
        feed = Worker.feed(table.name(), Duration.ZERO, Topics.NAMES);
    }

    private TableReport catchUp() throws IOException {
        try (SteppedWorker process = new SteppedWorker(topics, true, Clock.systemUTC())) {
            TableWorker worker = process.add(table, feed);
            for (int i = 0; i < 1000 && !worker.hasEnded(); i++) {
                process.step();
            }
            assertThat(worker.hasEnded()).isTrue();
            return worker.report();
        }
    }

    /** As the first release left the ledger after five records. */
    private void landedUnderNoId() throws IOException {
        new Positions(table, feed, topics)
                .note(
                        table.head(),
                        List.of(new Source("old", Uuid.ZERO_UUID.toString(), 0, OffsetSet.below(5), 0, false)));
    }

    @Test
    void eachTopicHasItsOwnOffsets() throws IOException {
        assertThat(catchUp().rows()).isEqualTo(2 * ROWS_OF_A_TOPIC);
        assertThat(catchUp().rows()).isZero();
    }

    @Test
    void anOldLedgerOfOneTopicGoesOn() throws IOException {
        feed = Worker.feed(table.name(), Duration.ZERO, List.of("old"));
        landedUnderNoId();
        assertThat(catchUp().rows()).isEqualTo(Worker.RECORDS - 5);
        assertThat(table.head().sources()).hasSize(1);
    }

    @Test
    void anOldLedgerThatMayMixTwoTopicsStopsUntilThatIsAccepted() throws IOException {
        landedUnderNoId();
        assertThat(catchUp().failure()).contains("topic new", "topic old", "weir resume db.t");

        table.reposition(feed.breaks(topics, table, Map.of()).acceptance(false));

        assertThat(catchUp().rows()).isEqualTo(Worker.RECORDS - 5 + ROWS_OF_A_TOPIC);
    }

    @Test
    void brokersThatGainIdsKeepTheOffsetsOnlyIfToldTo() throws IOException {
        catchUp();
        topics.ids = topic -> "id-of-" + topic;
        assertThat(catchUp().failure()).contains("--same-topics");

        table.reposition(feed.breaks(topics, table, Map.of()).acceptance(true));

        TableReport report = catchUp();
        assertThat(report.failure()).isNull();
        assertThat(report.rows()).isZero();
    }

    @Test
    void aTopicThatNoLongerFeedsTheTableHoldsBackNoCompletePartition() throws IOException {
        Positions positions = new Positions(table, feed, topics);
        List<LogRange> ranges = positions.prepare();
        positions.note(
                table.head(),
                List.of(
                        new Source("old", ranges.get(0).topicId(), 0, OffsetSet.below(1), 1000, false),
                        new Source("new", ranges.get(1).topicId(), 0, OffsetSet.below(1), 2000, false)));
        assertThat(table.head().watermarkMillis()).isEqualTo(1000);

        new Positions(table, Worker.feed(table.name(), Duration.ZERO, List.of("new")), topics).prepare();

        assertThat(table.head().watermarkMillis()).isEqualTo(2000);
    }
}
