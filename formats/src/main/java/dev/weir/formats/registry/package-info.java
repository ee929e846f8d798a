/** Finds the schema that a record was written with: its framing, and the registry that knows its id. */
@NullMarked
package dev.weir.formats.registry;

import org.jspecify.annotations.NullMarked;
