/** Avro records, decoded by readers that are built from the writer's schema and the table's columns. */
@NullMarked
package dev.weir.formats.avro;

import org.jspecify.annotations.NullMarked;
