/** Metrics and health over HTTP. */
@NullMarked
package dev.weir.cli.monitor;

import org.jspecify.annotations.NullMarked;
