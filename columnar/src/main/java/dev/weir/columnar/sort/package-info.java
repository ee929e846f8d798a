/** Sorts more rows than memory holds. */
@NullMarked
package dev.weir.columnar.sort;

import org.jspecify.annotations.NullMarked;
