/** Which worker lands which Kafka partitions of a table. */
@NullMarked
package dev.weir.ingest.group;

import org.jspecify.annotations.NullMarked;
