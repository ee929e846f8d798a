/** Reads Parquet files of any writer, as pages or as batches of a table's columns. */
@NullMarked
package dev.weir.columnar.read;

import org.jspecify.annotations.NullMarked;
