/** Rows held column by column, with no object per row. Arrays are exposed so that hot loops stay plain. */
@NullMarked
package dev.weir.columnar.batch;

import org.jspecify.annotations.NullMarked;
