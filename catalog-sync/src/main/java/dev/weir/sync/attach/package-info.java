/** Takes over tables that other engines wrote, in place. */
@NullMarked
package dev.weir.sync.attach;

import org.jspecify.annotations.NullMarked;
