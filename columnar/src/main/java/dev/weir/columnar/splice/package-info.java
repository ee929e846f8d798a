/** Moves columns from one file to another with as little decoding and encoding as leaves a good file. */
@NullMarked
package dev.weir.columnar.splice;

import org.jspecify.annotations.NullMarked;
