package dev.weir.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;

/** How rows are encoded in a topic. All but Avro take flat rows only. */
enum Wire {
    /** Behind a zero byte and a 4-byte id. */
    AVRO,
    JSON,
    /** Keys shuffled in each record, spaces between tokens, and escapes in text. */
    MESSY_JSON,
    PROTOBUF;

    String format() {
        return this == MESSY_JSON ? "json" : name().toLowerCase(Locale.ROOT);
    }

    byte[] encode(GenericRecord row, GenericDatumWriter<GenericRecord> avro, Random random) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try {
            switch (this) {
                case AVRO -> {
                    bytes.write(new byte[] {0, 0, 0, 0, 1});
                    avro.write(row, EncoderFactory.get().directBinaryEncoder(bytes, null));
                }
                case JSON, MESSY_JSON -> bytes.write(json(row, random).getBytes(UTF_8));
                case PROTOBUF -> protobuf(row, CodedOutputStream.newInstance(bytes, 256));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private String json(GenericRecord row, Random random) {
        List<String> members = new ArrayList<>();
        for (Schema.Field field : row.getSchema().getFields()) {
            Object value = field.schema().getLogicalType() == null
                    ? row.get(field.pos())
                    : LocalDate.ofEpochDay((Integer) row.get(field.pos()));
            String text = this == MESSY_JSON && field.name().equals("l_comment")
                    ? value.toString()
                            .replace(". ", ".\\n")
                            .replace("!", "\\u00a1")
                            .replace(", ", " \\\"")
                    : value.toString();
            members.add('"'
                    + field.name()
                    + (this == JSON ? "\":" : "\" : ")
                    + (value instanceof Number ? text : '"' + text + '"'));
        }
        if (this == MESSY_JSON) {
            Collections.shuffle(members, random);
        }
        return this == JSON ? "{" + String.join(",", members) + "}" : "{ " + String.join(", ", members) + " }";
    }

    private static void protobuf(GenericRecord row, CodedOutputStream out) throws IOException {
        for (Schema.Field field : row.getSchema().getFields()) {
            Object value = row.get(field.pos());
            switch (field.schema().getType()) {
                case LONG, INT -> out.writeInt64(field.pos() + 1, ((Number) value).longValue());
                case DOUBLE -> out.writeDouble(field.pos() + 1, (Double) value);
                default -> out.writeString(field.pos() + 1, value.toString());
            }
        }
        out.flush();
    }

    /** The lines of Weir's table section that say how to read this, with any schema file written beside the config. */
    String settings(Schema schema, Path directory) throws IOException {
        if (this == AVRO) {
            Files.writeString(directory.resolve("row.avsc"), schema.toString());
            return "format: avro\nschema: row.avsc\nframing: confluent\n";
        }
        String columns = schema.getFields().stream()
                .map(field -> field.name() + ": "
                        + (field.schema().getLogicalType() != null
                                ? "date"
                                : field.schema().getName()))
                .collect(joining(", ", "columns: {", "}\n"));
        if (this != PROTOBUF) {
            return "format: json\n" + columns;
        }
        Map<String, String> types = Map.of("long", "int64", "int", "int32");
        Files.writeString(
                directory.resolve("row.proto"),
                schema.getFields().stream()
                        .map(field -> "optional "
                                + types.getOrDefault(
                                        field.schema().getName(), field.schema().getName()) + " " + field.name() + " = "
                                + (field.pos() + 1) + ";")
                        .collect(joining("\n", "syntax = \"proto3\";\nmessage Row {\n", "\n}\n")));
        return "format: protobuf\nschema: row.proto\nframing: bare\n" + columns;
    }
}
