package dev.weir.ingest;

import dev.weir.columnar.write.MemoryBudget;
import dev.weir.ingest.kafka.KafkaAccess;
import io.micrometer.core.instrument.MeterRegistry;

/**
 * What all of a worker's tables share.
 *
 * @param onCommit told after each commit has been published
 */
public record WorkerSettings(KafkaAccess kafka, MemoryBudget budget, MeterRegistry meters, Runnable onCommit) {}
