/** Exact conversions of text and numbers into column values. What would lose information is refused. */
@NullMarked
package dev.weir.formats.value;

import org.jspecify.annotations.NullMarked;
