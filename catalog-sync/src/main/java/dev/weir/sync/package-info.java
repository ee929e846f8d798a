/** Makes the directories and the metastore show what the ledger holds. */
@NullMarked
package dev.weir.sync;

import org.jspecify.annotations.NullMarked;
