/** A table as the services meet it: its directories, its ledger, and the publishing of files. */
@NullMarked
package dev.weir.table;

import org.jspecify.annotations.NullMarked;
