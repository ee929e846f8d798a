package dev.weir.ingest.landing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.ingest.kafka.RecordPayload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A record that could not become a row, as one line of JSON. Bytes are base64.
 *
 * @param withheld whether it has only the record's place and timestamp, since the rest may hold an excluded value
 */
public record DeadLetter(ConsumerRecord<ByteBuffer, ByteBuffer> record, String cause, String reason, boolean withheld) {
    public DeadLetter(ConsumerRecord<ByteBuffer, ByteBuffer> record, String cause, String reason) {
        this(record, cause, reason, false);
    }

    DeadLetter withhold() {
        return new DeadLetter(
                RecordPayload.restore(
                        record.topic(),
                        record.partition(),
                        record.offset(),
                        record.timestamp(),
                        null,
                        null,
                        new RecordHeaders()),
                cause,
                reason,
                true);
    }

    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|([\"/\\\\]))");

    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(Integer.MAX_VALUE)
                        .build())
                .build());
    }

    public ObjectNode toJson() {
        ObjectNode line = Json.MAPPER
                .createObjectNode()
                .put("topic", record.topic())
                .put("partition", record.partition())
                .put("offset", record.offset())
                .put("timestamp", record.timestamp())
                .put("cause", cause)
                .put("reason", reason);
        if (withheld) {
            return line.put("withheld", true);
        }
        line.put("key", RecordPayload.bytes(record.key())).put("value", RecordPayload.bytes(record.value()));
        ArrayNode headers = line.putArray("headers");
        record.headers()
                .forEach(header -> headers.addObject().put("key", header.key()).put("value", header.value()));
        return line;
    }

    /** Whether the record has this text, in UTF-8 or escaped as JSON may have it, or the reason has. */
    public boolean contains(String text) {
        List<byte @Nullable []> parts = new ArrayList<>();
        parts.add(reason.getBytes(UTF_8));
        parts.add(RecordPayload.bytes(record.key()));
        parts.add(RecordPayload.bytes(record.value()));
        record.headers().forEach(header -> parts.add(header.value()));
        String asBytes = new String(text.getBytes(UTF_8), ISO_8859_1);
        return parts.stream()
                .filter(Objects::nonNull)
                .anyMatch(part -> new String(part, ISO_8859_1).contains(asBytes)
                        || unescape(new String(part, UTF_8)).contains(text));
    }

    private static String unescape(String json) {
        return ESCAPE.matcher(json)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) == null
                                ? escape.group(2)
                                : Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    byte[] toLine() throws IOException {
        return (Json.MAPPER.writeValueAsString(toJson()) + "\n").getBytes(UTF_8);
    }

    public static DeadLetter parse(String text) throws IOException {
        JsonNode line = Json.MAPPER.readTree(text);
        Headers headers = new RecordHeaders();
        for (JsonNode header : line.path("headers")) {
            headers.add(header.path("key").asText(), header.path("value").binaryValue());
        }
        return new DeadLetter(
                RecordPayload.restore(
                        line.path("topic").asText(),
                        line.path("partition").asInt(),
                        line.path("offset").asLong(),
                        line.path("timestamp").asLong(),
                        buffer(line.path("key")),
                        buffer(line.path("value")),
                        headers),
                line.path("cause").asText(),
                line.path("reason").asText(),
                line.path("withheld").asBoolean());
    }

    private static @Nullable ByteBuffer buffer(JsonNode base64) throws IOException {
        return !base64.isTextual() ? null : ByteBuffer.wrap(base64.binaryValue());
    }
}
