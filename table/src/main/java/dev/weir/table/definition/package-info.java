/** What a table is: its name, columns and partitioning. */
@NullMarked
package dev.weir.table.definition;

import org.jspecify.annotations.NullMarked;
