/** The YAML config. Each setting is declared once, and that gives its parser, its JSON Schema and its reference. */
@NullMarked
package dev.weir.cli.config;

import org.jspecify.annotations.NullMarked;
