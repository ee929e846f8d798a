/**
 * The commonest expressions as loops over vectors, which cost a few nanoseconds a row and need no DuckDB. They settle only the
 * plain cases. DuckDB defines every result, and gets each row that they decline.
 */
@NullMarked
package dev.weir.dialect.batch.kernel;

import org.jspecify.annotations.NullMarked;
