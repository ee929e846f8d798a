/** How services keep up with many tables, at a cost that does not grow with the idle ones. */
@NullMarked
package dev.weir.table.watch;

import org.jspecify.annotations.NullMarked;
