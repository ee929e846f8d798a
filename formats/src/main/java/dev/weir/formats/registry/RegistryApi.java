package dev.weir.formats.registry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One registry's REST dialect. Null means that the registry itself says it has no such schema. */
interface RegistryApi {
    @Nullable
    Entry find(SchemaId id);

    @Nullable
    Entry find(Version version);

    /** Makes a request that only a registry of this kind answers, and only to a client that it lets in. */
    void probe();

    record Entry(String text, List<Link> links) {}

    record Link(String name, Version target) {}

    /** @param subject a Confluent subject, or an Apicurio artifact */
    record Version(@Nullable String group, String subject, String version) {}
}
