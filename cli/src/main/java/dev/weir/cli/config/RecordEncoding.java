package dev.weir.cli.config;

import dev.weir.formats.FieldRules;
import dev.weir.formats.avro.AvroFormat;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.protobuf.ProtobufFormat;
import dev.weir.formats.registry.Framing;
import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.formats.schema.DocumentFormat;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a table's records are encoded. */
public record RecordEncoding(
        Format format,
        @Nullable Path schema,
        @Nullable String message,
        @Nullable Framing framing,
        FieldRules rules) {
    public enum Format {
        JSON,
        AVRO,
        PROTOBUF
    }

    /** Those that can be read with no schema file. */
    public static List<Format> formatsToTry(@Nullable SchemaRegistry registry) {
        return registry == null ? List.of(Format.JSON) : List.of(Format.values());
    }

    public DocumentFormat open(@Nullable SchemaRegistry registry) {
        return switch (format) {
            case JSON -> JsonFormat.of(rules);
            case AVRO -> AvroFormat.of(schema, registry, framing, rules);
            case PROTOBUF -> ProtobufFormat.of(schema, message, registry, framing, rules);
        };
    }
}
