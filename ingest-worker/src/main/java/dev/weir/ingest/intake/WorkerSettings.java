package dev.weir.ingest.intake;

import dev.weir.columnar.write.MemoryBudget;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.table.change.Widener;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What all of a worker's tables share.
 *
 * @param onCommit told after each commit has been published
 * @param tables how many there are
 * @param untilCaughtUp whether a table stops once the ledger has all that its topics hold at the start
 * @param threads for decoding and committing
 * @param uploads how many files of one commit are stored at once
 * @param widener null to leave every column as it is
 */
public record WorkerSettings(
        KafkaAccess kafka,
        MemoryBudget budget,
        MeterRegistry meters,
        Runnable onCommit,
        int tables,
        boolean untilCaughtUp,
        Executor threads,
        int uploads,
        @Nullable Widener widener) {
    public static final int UPLOADS = 8;

    public WorkerSettings on(Executor others) {
        return new WorkerSettings(kafka, budget, meters, onCommit, tables, untilCaughtUp, others, uploads, widener);
    }

    /** A record ends a table's rest at once, so a longer one only spares a worker with many idle tables. */
    long idleMillis() {
        return Math.max(2000, Math.min(30_000, 30L * tables));
    }
}
