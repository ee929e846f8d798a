/** JSON records, scanned straight into batches, and the columns that a sample of them calls for. */
@NullMarked
package dev.weir.formats.json;

import org.jspecify.annotations.NullMarked;
