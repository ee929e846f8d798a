package dev.weir.formats.registry;

import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import org.jspecify.annotations.Nullable;

/** Finds each record's schema, and where its encoding starts. One thread uses it at a time. */
public interface SchemaSelector<S extends WriterSchema> {
    /**
     * @throws BadRecordException if the record names no schema that exists
     * @throws dev.weir.formats.SchemaConflictException if it could be read in two ways
     * @throws dev.weir.formats.RegistryUnavailableException if the call should be repeated later
     */
    Reading<S> select(Payload payload) throws BadRecordException;

    /** Every record has this schema, whatever id it carries. */
    static <S extends WriterSchema> SchemaSelector<S> fixed(S schema, @Nullable Framing framing) {
        return new FileSelector<>(schema, framing);
    }

    static <S extends WriterSchema> SchemaSelector<S> byId(
            SchemaRegistry registry, @Nullable Framing framing, WriterSchema.Parser<S> parser) {
        return new RegistrySelector<>(registry, framing, parser);
    }
}
