/** Hive's column types. */
@NullMarked
package dev.weir.columnar.type;

import org.jspecify.annotations.NullMarked;
