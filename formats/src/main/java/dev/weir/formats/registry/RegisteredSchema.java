package dev.weir.formats.registry;

import java.util.List;

/**
 * A schema as a registry holds it.
 *
 * @param references every schema that it needs, directly or not, each after those that it needs itself
 */
public record RegisteredSchema(String text, List<Reference> references) {
    /** @param name an Avro type's full name, or the path in a Protobuf import */
    public record Reference(String name, String text) {}
}
