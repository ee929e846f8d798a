/** Types, column batches and Parquet files. Knows no table, Kafka or metastore. */
@NullMarked
package dev.weir.columnar;

import org.jspecify.annotations.NullMarked;
