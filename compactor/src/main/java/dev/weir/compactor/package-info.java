/** Decides which partitions to pack, sort or drop, and does it. */
@NullMarked
package dev.weir.compactor;

import org.jspecify.annotations.NullMarked;
