package dev.weir.compactor;

import dev.weir.compactor.rewrite.Cancellation;
import dev.weir.table.definition.TableName;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs how far a long pass has come, and is where a cancelled one stops. */
final class Progress {
    private static final Logger LOG = LoggerFactory.getLogger(Progress.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final TableName table;
    private final long totalBytes;
    private final Cancellation cancellation;
    private long doneBytes;
    private long loggedNanos = System.nanoTime();

    Progress(TableName table, long totalBytes, Cancellation cancellation) {
        this.table = table;
        this.totalBytes = totalBytes;
        this.cancellation = cancellation;
    }

    synchronized void advance(long bytes) {
        cancellation.check();
        doneBytes += bytes;
        if (System.nanoTime() - loggedNanos >= INTERVAL.toNanos()) {
            loggedNanos = System.nanoTime();
            LOG.info(
                    "{}: read {} of {} MB ({}%)",
                    table, doneBytes >> 20, totalBytes >> 20, doneBytes * 100 / Math.max(1, totalBytes));
        }
    }
}
