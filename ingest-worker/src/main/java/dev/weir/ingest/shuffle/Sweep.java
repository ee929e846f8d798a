package dev.weir.ingest.shuffle;

import dev.weir.base.ServiceLoop;
import dev.weir.ingest.feed.Positions;
import dev.weir.ingest.intake.IngestMetrics;
import dev.weir.ingest.intake.Intake;
import dev.weir.ingest.intake.SharedClients;
import dev.weir.ingest.intake.SourceInflow;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;

/** Lands, straight from the table's topics, the offsets that the shuffle has passed and the ledger still lacks. */
record Sweep(Positions positions, SharedClients clients, IngestMetrics metrics) {
    /** After this long with no news, Kafka may be away or the topic gone. The next round finds out. */
    private static final long SILENCE_MILLIS = 30_000;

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
        Table table = positions.table();
        ServiceLoop steps = new ServiceLoop("the sweep of " + table, Intake.LONGEST_PAUSE);
        AtomicLong heardMillis = new AtomicLong(table.nowMillis());
        Runnable wake = () -> {
            heardMillis.set(table.nowMillis());
            steps.wake();
        };
        try (Intake intake = new Intake(
                positions,
                clients.settings(),
                metrics,
                wake,
                ready -> sweptRows(metrics).addAndGet(ready.rows()))) {
            intake.readFrom(SourceInflow.alone(positions, clients, intake, ends));
            while (!intake.advance()
                    && table.nowMillis() - heardMillis.get() < SILENCE_MILLIS
                    && goesOn.getAsBoolean()) {
                steps.rest(intake.rest());
            }
            intake.flush();
        }
    }
}
