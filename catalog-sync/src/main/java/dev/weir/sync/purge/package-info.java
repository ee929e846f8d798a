/** Erasure: deleting every copy of what a table no longer has. */
@NullMarked
package dev.weir.sync.purge;

import org.jspecify.annotations.NullMarked;
