/** Compares the ledger, the files and the metastore, and changes none of them. */
@NullMarked
package dev.weir.sync.verify;

import org.jspecify.annotations.NullMarked;
