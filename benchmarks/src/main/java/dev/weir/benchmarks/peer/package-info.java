/** The peers that need no framework. Each is a program of its own. */
@NullMarked
package dev.weir.benchmarks.peer;

import org.jspecify.annotations.NullMarked;
