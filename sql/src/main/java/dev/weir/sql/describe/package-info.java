/** Tells people and other engines what a table or a file holds. */
@NullMarked
package dev.weir.sql.describe;

import org.jspecify.annotations.NullMarked;
