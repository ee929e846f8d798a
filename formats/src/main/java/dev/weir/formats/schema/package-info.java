/** How the fields of records become columns: which are kept, what they are called, and where they are added. */
@NullMarked
package dev.weir.formats.schema;

import org.jspecify.annotations.NullMarked;
