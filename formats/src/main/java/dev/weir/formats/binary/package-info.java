/** What Avro and Protobuf share: a cursor over variable-length numbers, and columns that follow a schema. */
@NullMarked
package dev.weir.formats.binary;

import org.jspecify.annotations.NullMarked;
