package dev.weir.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.Words;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.ColumnMatcher;
import dev.weir.formats.schema.Target;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the object of {@code schema} and {@code payload} that Kafka Connect's JSON converter puts around a value.
 * Every record repeats its schema, which is mostly the larger part; one that has been seen is only compared.
 */
final class ConnectWrapper {
    private static final String SCHEMA = "schema";
    private static final String PAYLOAD = "payload";
    private static final byte[] SCHEMA_NAME = "\"schema\"".getBytes(UTF_8);
    private static final byte[] PAYLOAD_NAME = "\"payload\"".getBytes(UTF_8);
    private static final long SCHEMA_WORD = Words.getLong(SCHEMA_NAME, 0);
    private static final long PAYLOAD_WORD = Words.getLong(PAYLOAD_NAME, 0);
    private static final int MAX_KNOWN_BYTES = 8 << 20;

    @SuppressWarnings("ArrayRecordComponent")
    private record Known(
            byte[] text, byte[] spare, @Nullable ConnectSchema schema) {}

    private final Map<ByteBuffer, Known> known = new HashMap<>();
    private long knownBytes;
    private @Nullable Known last;

    /** Whether the object here starts as a wrapper does. */
    static boolean mayBeAt(JsonCursor in) {
        int start = in.at++;
        in.peek();
        long word = Words.getLong(in.bytes, in.at);
        in.at = start;
        return word == SCHEMA_WORD || word == PAYLOAD_WORD;
    }

    /**
     * Whether a table has the wrapper's own members as its columns, and so goes on taking them.
     *
     * @param inner the payload, whose fields may have the same names
     */
    static boolean isLandedWhole(Target row, JsonDocument inner) throws BadRecordException {
        Target payload = row.find(PAYLOAD) < 0 ? null : row.field(PAYLOAD);
        if (payload == null) {
            return false;
        }
        List<String> names = inner.names();
        return names.contains(PAYLOAD)
                ? row.find(SCHEMA) >= 0 && !names.contains(SCHEMA) && payload.type() instanceof StructType
                : row.find(SCHEMA) != ColumnMatcher.MISSING || payload.type() instanceof StructType;
    }

    /** The payload of the record here, or null, without moving, if the record is no wrapper. */
    @Nullable
    JsonDocument open(JsonCursor in) throws BadRecordException {
        int start = in.at;
        JsonDocument payload = in.bytes[start] == '{' && mayBeAt(in) ? payload(in) : null;
        in.moveTo(start);
        return payload;
    }

    private @Nullable JsonDocument payload(JsonCursor in) throws BadRecordException {
        int start = in.at;
        int schemaFrom = -1;
        int schemaTo = -1;
        int payloadAt = -1;
        Known found = null;
        Members members = null;
        for (boolean more = in.enter('}'); more; more = in.next('}')) {
            if (schemaFrom < 0 && in.skip(SCHEMA_NAME)) {
                in.colon();
                schemaFrom = in.at;
                if (last != null && in.skipLong(last.text, last.spare)) {
                    found = last;
                } else if (in.bytes[in.at] == '{' || in.bytes[in.at] == 'n') {
                    in.skipValue();
                } else {
                    return null;
                }
                schemaTo = in.at;
            } else if (payloadAt < 0 && in.skip(PAYLOAD_NAME)) {
                in.colon();
                payloadAt = in.at;
                members = Members.scan(in);
            } else {
                return null;
            }
        }
        in.finish();
        if (schemaFrom < 0 || payloadAt < 0) {
            return null;
        }
        ConnectSchema schema = null;
        if (in.bytes[schemaFrom] == '{') {
            last = found != null ? found : lookUp(in.bytes, schemaFrom, schemaTo);
            schema = last.schema;
            boolean describesObject = schema != null && (schema.type.isNested() || !schema.fields.isEmpty());
            if (schema == null || (in.bytes[payloadAt] == '{' && !describesObject)) {
                return null;
            }
        }
        // The keys of a row that is a map are not known beforehand.
        boolean stated = schema != null && !(schema.type instanceof MapType);
        return JsonDocument.payload(in, payloadAt, stated ? schema : null, members, start);
    }

    private Known lookUp(byte[] bytes, int from, int to) {
        Known found = known.get(ByteBuffer.wrap(bytes, from, to - from));
        if (found == null) {
            if (knownBytes > MAX_KNOWN_BYTES) {
                known.clear();
                knownBytes = 0;
            }
            byte[] text = Arrays.copyOfRange(bytes, from, to);
            found = new Known(text, new byte[text.length], ConnectSchema.parse(text));
            known.put(ByteBuffer.wrap(text), found);
            knownBytes += 2L * text.length;
        }
        return found;
    }
}
