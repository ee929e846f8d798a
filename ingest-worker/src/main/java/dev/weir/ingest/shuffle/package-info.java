/** The stage that repartitions a table's records by table partition, through a topic of its own. */
@NullMarked
package dev.weir.ingest.shuffle;

import org.jspecify.annotations.NullMarked;
