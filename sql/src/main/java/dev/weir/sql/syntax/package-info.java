/** Cuts Impala's statements into clauses. What is inside a clause is for DuckDB's parser. */
@NullMarked
package dev.weir.sql.syntax;

import org.jspecify.annotations.NullMarked;
