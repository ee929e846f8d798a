/** Kafka's clients, and what the ledger's offsets mean in the cluster as it is now. */
@NullMarked
package dev.weir.ingest.kafka;

import org.jspecify.annotations.NullMarked;
