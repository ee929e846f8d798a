/** The {@code weir} command: its entry point, and what all its subcommands share. */
@NullMarked
package dev.weir.cli;

import org.jspecify.annotations.NullMarked;
