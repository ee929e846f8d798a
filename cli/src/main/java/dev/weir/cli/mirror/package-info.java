/** The tables that the config and Kafka's topics come to together. */
@NullMarked
package dev.weir.cli.mirror;

import org.jspecify.annotations.NullMarked;
