package dev.weir.formats.registry;

/**
 * A way to read a record: skip a prefix, then follow a schema.
 *
 * @param setting what a user writes to choose this reading
 */
public record Reading<S extends WriterSchema>(S schema, int prefixBytes, String setting) {}
