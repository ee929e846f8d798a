/** What the reconciler needs of a metastore. */
@NullMarked
package dev.weir.sync.catalog;

import org.jspecify.annotations.NullMarked;
