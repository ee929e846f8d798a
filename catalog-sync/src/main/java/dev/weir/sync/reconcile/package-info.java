/**
 * Moves each partition by two rules: point only at a directory that holds one whole generation, and change only a
 * directory that nobody has been pointed at for the grace period.
 */
@NullMarked
package dev.weir.sync.reconcile;

import org.jspecify.annotations.NullMarked;
