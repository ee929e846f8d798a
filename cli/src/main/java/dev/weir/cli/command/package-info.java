/** One class for each subcommand. */
@NullMarked
package dev.weir.cli.command;

import org.jspecify.annotations.NullMarked;
