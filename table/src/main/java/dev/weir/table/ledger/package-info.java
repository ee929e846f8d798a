/** The truth about a table: numbered commits, and the state that they add up to. docs/ledger.md has the format. */
@NullMarked
package dev.weir.table.ledger;

import org.jspecify.annotations.NullMarked;
