package dev.weir.table.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.weir.base.WeirException;
import dev.weir.columnar.page.Checksums;
import dev.weir.table.definition.TableDefinition;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.Function;

/** Ledger files: a line of JSON that starts with its format version, then a line with that line's CRC-32. */
public final class LedgerJson {
    /** What is written wherever it can say everything, so that older builds go on reading it. */
    public static final int FORMAT = 1;

    /** For an entry that a reader of format 1 would misread. */
    public static final int NEWEST_FORMAT = 2;

    private static final int TRAILER_BYTES = "\n\"12345678\"\n".length();

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Define.class, name = "define"),
        @JsonSubTypes.Type(value = Append.class, name = "append"),
        @JsonSubTypes.Type(value = Rewrite.class, name = "rewrite"),
        @JsonSubTypes.Type(value = Adopt.class, name = "adopt"),
        @JsonSubTypes.Type(value = Fence.class, name = "fence"),
        @JsonSubTypes.Type(value = Handover.class, name = "handover"),
        @JsonSubTypes.Type(value = Drop.class, name = "drop"),
        @JsonSubTypes.Type(value = Trim.class, name = "trim"),
        @JsonSubTypes.Type(value = Reposition.class, name = "reposition")
    })
    private interface ChangeKinds {}

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .addMixIn(Action.class, ChangeKinds.class)
            .addModule(asTree(TableDefinition.class, DefinitionJson::write, DefinitionJson::read))
            .addModule(asTree(
                    OffsetSet.class, set -> new TextNode(set.toString()), text -> OffsetSet.parse(text.asText())))
            .build();

    private LedgerJson() {}

    /** @param value a record whose first component is {@code int format} */
    public static byte[] write(Object value) throws IOException {
        byte[] json = MAPPER.writeValueAsBytes(value);
        return ByteBuffer.allocate(json.length + TRAILER_BYTES)
                .put(json)
                .put(trailer(json, json.length))
                .array();
    }

    /** @throws WeirException naming the file, if it is damaged or from a newer Weir */
    public static <T> T read(byte[] bytes, Class<T> type, String path) {
        try {
            checkFormat(bytes, path);
            int length = bytes.length - TRAILER_BYTES;
            if (length < 0
                    || !ByteBuffer.wrap(bytes, length, TRAILER_BYTES).equals(ByteBuffer.wrap(trailer(bytes, length)))) {
                throw new IOException("its checksum does not match");
            }
            return MAPPER.readValue(bytes, 0, length, type);
        } catch (IOException e) {
            throw new WeirException(
                    path + " is damaged ("
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
                            + "); restore it from a backup or from the store's earlier versions",
                    e);
        }
    }

    /** For a file that has a checksum of its own. */
    static void writeLine(OutputStream out, Object value) throws IOException {
        out.write(MAPPER.writeValueAsBytes(value));
        out.write('\n');
    }

    static <T> T readLine(byte[] line, Class<T> type) throws IOException {
        return MAPPER.readValue(line, type);
    }

    static void checkFormat(byte[] bytes, String path) throws IOException {
        try (JsonParser parser = MAPPER.createParser(bytes)) {
            if (parser.nextToken() != JsonToken.START_OBJECT || !"format".equals(parser.nextFieldName())) {
                throw new IOException("it does not start with a format version");
            }
            int format = parser.nextIntValue(0);
            if (format > NEWEST_FORMAT) {
                throw new WeirException(path + " has format version " + format + ", and this Weir reads up to "
                        + NEWEST_FORMAT + "; upgrade Weir");
            }
        }
    }

    private static byte[] trailer(byte[] json, int length) {
        String crc = HexFormat.of().toHexDigits(Checksums.of(json, 0, length));
        return ("\n\"" + crc + "\"\n").getBytes(StandardCharsets.US_ASCII);
    }

    private static <T> SimpleModule asTree(Class<T> type, Function<T, JsonNode> write, Function<JsonNode, T> read) {
        return new SimpleModule(type.getName())
                .addSerializer(type, new JsonSerializer<T>() {
                    @Override
                    public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                        write.apply(value).serialize(out, provider);
                    }
                })
                .addDeserializer(type, new JsonDeserializer<T>() {
                    @Override
                    public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                        return read.apply(context.readTree(in));
                    }
                });
    }
}
