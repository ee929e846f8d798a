/** One class for each kind of statement. */
@NullMarked
package dev.weir.sql.statement;

import org.jspecify.annotations.NullMarked;
