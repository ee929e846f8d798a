/** What statements report, and its printed forms. */
@NullMarked
package dev.weir.sql.output;

import org.jspecify.annotations.NullMarked;
