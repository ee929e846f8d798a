/** Times Weir and its peers as whole processes, on the same inputs, and checks that their outputs agree. */
@NullMarked
package dev.weir.benchmarks;

import org.jspecify.annotations.NullMarked;
