/** The worker: Kafka records to column batches, to block-sized files, to a commit. */
@NullMarked
package dev.weir.ingest;

import org.jspecify.annotations.NullMarked;
