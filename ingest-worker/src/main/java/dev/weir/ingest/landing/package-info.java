/** From records to sealed files and dead letters, each with the offsets that it stands for. */
@NullMarked
package dev.weir.ingest.landing;

import org.jspecify.annotations.NullMarked;
