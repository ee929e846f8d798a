/** Reads records as changes of a keyed table. */
@NullMarked
package dev.weir.ingest.keyed;

import org.jspecify.annotations.NullMarked;
