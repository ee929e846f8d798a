/** The one way that files are replaced: write beside the table, cross-check, commit. */
@NullMarked
package dev.weir.compactor.rewrite;

import org.jspecify.annotations.NullMarked;
