/** Protobuf records, decoded by readers that are built from the text of a schema and the table's columns. */
@NullMarked
package dev.weir.formats.protobuf;

import org.jspecify.annotations.NullMarked;
