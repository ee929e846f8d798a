package dev.weir.formats.protobuf;

import com.squareup.wire.schema.internal.parser.ReservedElement;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.value.LogicalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import kotlin.ranges.IntRange;
import org.jspecify.annotations.Nullable;

/** A message type. Its fields are added after it is made, since they may refer to it. */
final class ProtoMessage {
    /** Messages that stand for one value. */
    enum Meaning {
        FIELDS,
        TIMESTAMP,
        DURATION,
        DATE,
        DECIMAL,
        WRAPPER,
        JSON
    }

    final String fullName;
    final Meaning meaning;
    final List<ProtoField> fields = new ArrayList<>();
    /** The messages declared inside this one, in order. As in protoc, the entry type of each map counts. */
    final List<ProtoMessage> nested = new ArrayList<>();
    /** Those of them that the text spells out, which are what a registry's own serializers count. */
    final List<ProtoMessage> written = new ArrayList<>();
    /** Whether it is the key and value of a map. */
    boolean isEntry;

    private final Map<Integer, ProtoField> byNumber = new HashMap<>();
    private final List<ReservedElement> reserved;

    ProtoMessage(String fullName, List<ReservedElement> reserved) {
        this.fullName = fullName;
        this.reserved = reserved;
        this.meaning = switch (fullName) {
            case "google.protobuf.Timestamp" -> Meaning.TIMESTAMP;
            case "google.protobuf.Duration" -> Meaning.DURATION;
            case "google.type.Date" -> Meaning.DATE;
            case "confluent.type.Decimal" -> Meaning.DECIMAL;
            case "google.type.Decimal" -> Meaning.WRAPPER;
            case "google.protobuf.Struct", "google.protobuf.Value", "google.protobuf.ListValue" -> Meaning.JSON;
            default ->
                fullName.matches("google\\.protobuf\\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value")
                        ? Meaning.WRAPPER
                        : Meaning.FIELDS;
        };
    }

    void add(ProtoField field) {
        if (fields.stream().anyMatch(other -> other.name().equals(field.name()))
                || byNumber.put(field.number(), field) != null) {
            throw new IllegalArgumentException(fullName + " has two fields with the name or number of " + field.name());
        }
        fields.add(field);
    }

    /** The field with this tag, or null if its number is reserved: the schema's author has given that one up. */
    @Nullable
    ProtoField field(int tag, BinaryCursor in) throws BadRecordException {
        int number = tag >>> 3;
        ProtoField field = byNumber.get(number);
        if (field == null && !isReserved(number)) {
            throw new BadRecordException(
                    BadRecordException.Kind.SCHEMA,
                    "the record has field " + number + " of " + fullName
                            + ", which the schema lacks; add it, or mark it `reserved`");
        }
        if (field != null
                && (tag & 7) != field.kind().wireType
                && !(field.isPackable() && (tag & 7) == ProtoWire.DELIMITED)) {
            throw in.malformed("field " + field.name() + " is not encoded as " + field.kind());
        }
        return field;
    }

    /** Steps past the fields up to the cursor's end, and checks their structure. */
    void skip(BinaryCursor in, int depth) throws BadRecordException {
        Limits.checkNesting(depth);
        while (in.at < in.end) {
            int tag = ProtoWire.tag(in);
            ProtoField field = field(tag, in);
            if (field == null || field.message() == null) {
                ProtoWire.skip(in, tag);
            } else {
                int outerEnd = ProtoWire.enter(in);
                field.messageType().skip(in, depth + 1);
                in.end = outerEnd;
            }
        }
    }

    /** Reads a timestamp, duration or date, whose fields are all numbers, into their places. */
    void readParts(BinaryCursor in, long[] parts) throws BadRecordException {
        Arrays.fill(parts, 0);
        while (in.at < in.end) {
            int tag = ProtoWire.tag(in);
            if ((tag & 7) != ProtoWire.VARINT || tag >>> 3 > Math.min(parts.length, fields.size())) {
                throw in.malformed("a " + fullName + " has an unknown field");
            }
            parts[(tag >>> 3) - 1] = in.varint();
        }
        boolean valid =
                meaning == Meaning.DATE || (Math.abs((double) parts[0]) < 4e11 && Math.abs((double) parts[1]) < 1e9);
        if (!valid) {
            throw in.malformed("a " + fullName + " is out of range");
        }
    }

    /** Reads a decimal's bytes and scale. Its precision adds nothing. */
    BigDecimal readDecimal(BinaryCursor in) throws BadRecordException {
        BigInteger unscaled = BigInteger.ZERO;
        int scale = 0;
        while (in.at < in.end) {
            int tag = ProtoWire.tag(in);
            field(tag, in);
            if (tag == (1 << 3 | ProtoWire.DELIMITED)) {
                int from = in.take(in.varint());
                unscaled = from == in.at ? BigInteger.ZERO : LogicalType.unscaled(in.bytes, from, in.at);
            } else if (tag == (3 << 3 | ProtoWire.VARINT)) {
                scale = (int) in.varint();
            } else {
                ProtoWire.skip(in, tag);
            }
        }
        return new BigDecimal(unscaled, scale);
    }

    /** The parts as ISO 8601, or a duration's as seconds. */
    String spell(long[] parts) {
        return switch (meaning) {
            case TIMESTAMP -> Instant.ofEpochSecond(parts[0], parts[1]).toString();
            case DURATION ->
                BigDecimal.valueOf(parts[0])
                        .add(BigDecimal.valueOf(parts[1], 9))
                        .toPlainString();
            default -> String.format(Locale.ROOT, "%04d-%02d-%02d", parts[0], parts[1], parts[2]);
        };
    }

    private boolean isReserved(int number) {
        return reserved.stream()
                .flatMap(each -> each.getValues().stream())
                .anyMatch(value -> value instanceof IntRange range ? range.contains(number) : value.equals(number));
    }
}
