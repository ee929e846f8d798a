/** Runs statements: DuckDB evaluates them, and Weir writes the files and commits. */
@NullMarked
package dev.weir.sql;

import org.jspecify.annotations.NullMarked;
