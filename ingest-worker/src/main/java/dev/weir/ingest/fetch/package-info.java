/** The few consumers that read for all of a worker's tables. */
@NullMarked
package dev.weir.ingest.fetch;

import org.jspecify.annotations.NullMarked;
