package dev.weir.ingest.shuffle;

import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.intake.Inflow;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SourceAssignment;
import dev.weir.ingest.intake.WorkerSettings;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/** Lands, straight from the table's topics, the offsets that the shuffle has passed and the ledger still lacks. */
record Sweep(
        Positions positions, WorkerSettings settings, IngestMetrics metrics, Map<String, String> consumerDefaults) {
    private static final long POLL_MILLIS = 200;
    /** Kafka may be away, or the topic gone. The next round finds out. */
    private static final int MAX_EMPTY_POLLS = 150;

    Sweep {
        sweptRows(metrics);
    }

    private static AtomicLong sweptRows(IngestMetrics metrics) {
        return metrics.counter(
                "weir.shuffle.swept.rows", "Rows that the shuffle did not bring, read from the table's topics");
    }

    /** @param passed by Kafka partition, the offset below which no record is on its way to a writer */
    void run(List<LogRange> ranges, Map<String, Long> passed, BooleanSupplier goesOn) throws IOException {
        Head head = positions.table().head();
        Map<TopicPartition, Long> ends = new HashMap<>();
        for (LogRange range : ranges) {
            OffsetSet missing =
                    range.landed(head).missing(0, Math.min(range.end(), passed.getOrDefault(range.key(), 0L)));
            if (!missing.isEmpty() && range.in(head) != null) {
                ends.put(range.partition(), missing.end());
            }
        }
        if (ends.isEmpty()) {
            return;
        }
        try (Inflow assigned = SourceAssignment.alone(positions, consumerDefaults, ends);
                Intake intake = new Intake(
                        positions,
                        settings,
                        metrics,
                        ready -> sweptRows(metrics).addAndGet(ready.rows()))) {
            intake.take(ConsumerRecords.empty(), assigned);
            for (int empty = 0; !assigned.isAtGoal() && empty < MAX_EMPTY_POLLS && goesOn.getAsBoolean(); ) {
                assigned.read(!intake.isBehind());
                ConsumerRecords<ByteBuffer, ByteBuffer> records = assigned.poll(POLL_MILLIS);
                empty = records.nextOffsets().isEmpty() ? empty + 1 : 0;
                intake.take(records, assigned);
                intake.decode(false);
            }
            intake.commitDecoded();
        } catch (OffsetOutOfRangeException e) {
            positions.explain(e);
        }
    }
}
