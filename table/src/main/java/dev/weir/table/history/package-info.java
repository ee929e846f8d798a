/** Which edits can be taken back and which earlier states read, and the taking back. */
@NullMarked
package dev.weir.table.history;

import org.jspecify.annotations.NullMarked;
