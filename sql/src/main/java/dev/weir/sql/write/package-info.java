/** From DuckDB's results to a table's files. */
@NullMarked
package dev.weir.sql.write;

import org.jspecify.annotations.NullMarked;
