package dev.weir.formats.change;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * A value, with its schema if it has one.
 *
 * @param schema as Kafka Connect's JSON converter writes it, or a missing node
 */
public record Document(JsonNode value, JsonNode schema) {
    public interface Reader {
        Document read(Payload payload) throws BadRecordException;
    }

    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .configure(com.fasterxml.jackson.databind.cfg.JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    /** With or without the wrapper of {@code schema} and {@code payload}. */
    public static Document ofJson(Payload payload) throws BadRecordException {
        try {
            JsonNode root = JSON.readTree(payload.array(), payload.offset(), payload.length());
            return root.size() == 2 && root.has("schema") && root.has("payload")
                    ? new Document(root.get("payload"), root.get("schema"))
                    : new Document(root, MissingNode.getInstance());
        } catch (IOException | NumberFormatException e) {
            throw new BadRecordException(
                    BadRecordException.Kind.MALFORMED,
                    "it is not JSON: "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    public Document field(String name) {
        for (JsonNode field : schema.path("fields")) {
            if (field.path("field").asText().equals(name)) {
                return new Document(value.path(name), field);
            }
        }
        return new Document(value.path(name), MissingNode.getInstance());
    }

    public boolean isNull() {
        return value.isNull() || value.isMissingNode();
    }

    public static Payload toPayload(JsonNode value) {
        try {
            return Payload.of(JSON.writeValueAsBytes(value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
