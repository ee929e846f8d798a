/** Decodes records into column batches, and works out the columns that they need. Knows no Kafka client or ledger. */
@NullMarked
package dev.weir.formats;

import org.jspecify.annotations.NullMarked;
