/** {@code weir sandbox} and {@code weir demo}. They run the product as a child process, as a user would. */
@NullMarked
package dev.weir.sandbox.command;

import org.jspecify.annotations.NullMarked;
