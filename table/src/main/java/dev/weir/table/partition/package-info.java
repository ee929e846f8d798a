/** Hive partition paths, and the routing of rows to them. */
@NullMarked
package dev.weir.table.partition;

import org.jspecify.annotations.NullMarked;
