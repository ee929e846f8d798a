package dev.weir.formats.registry;

import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;

/** A parsed schema that records may have been written with. */
public interface WriterSchema {
    /** Whether the bytes after the prefix are one whole record, with nothing that this schema does not explain. */
    boolean explains(Payload payload, int prefixBytes);

    interface Parser<S extends WriterSchema> {
        /** @throws BadRecordException if the text is not a schema of this format */
        S parse(RegisteredSchema schema) throws BadRecordException;
    }
}
