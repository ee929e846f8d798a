/** The few file operations that Weir needs, with the same meaning on every store. */
@NullMarked
package dev.weir.table.store;

import org.jspecify.annotations.NullMarked;
