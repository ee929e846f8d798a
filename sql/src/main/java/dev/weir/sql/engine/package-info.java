/** Embedded DuckDB, and tables as it sees them. */
@NullMarked
package dev.weir.sql.engine;

import org.jspecify.annotations.NullMarked;
