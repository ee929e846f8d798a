/** Reads change events and record keys, whose layout Kafka Connect describes, as trees. */
@NullMarked
package dev.weir.formats.change;

import org.jspecify.annotations.NullMarked;
