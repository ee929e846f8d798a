/** The one Parquet writer: batches in, encoded and compressed pages held, one row group out. */
@NullMarked
package dev.weir.columnar.write;

import org.jspecify.annotations.NullMarked;
