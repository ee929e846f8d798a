/** What the writer and the reader share: Parquet's physical types, encodings and codecs. */
@NullMarked
package dev.weir.columnar.page;

import org.jspecify.annotations.NullMarked;
