package dev.weir.formats.protobuf;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.binary.AsJsonReader;
import dev.weir.formats.binary.BinaryCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes a message as JSON, with the fields that it has, under their names in the schema. */
final class ProtoJson {
    private ProtoJson() {}

    /** The message is all that is left before the cursor's end. */
    static void print(BinaryCursor in, ProtoMessage message, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        Limits.checkNesting(depth);
        int end = in.end;
        switch (message.meaning) {
            case TIMESTAMP, DURATION, DATE -> {
                long[] parts = new long[3];
                message.readParts(in, parts);
                out.writeString(message.spell(parts));
            }
            case DECIMAL -> out.writeNumber(message.readDecimal(in));
            case WRAPPER, JSON -> printOnlyField(in, message, out, depth);
            case FIELDS -> {
                out.writeStartObject();
                for (Map.Entry<ProtoField, List<Integer>> found :
                        locate(in, message).entrySet()) {
                    out.writeFieldName(found.getKey().name());
                    printField(in, found.getKey(), found.getValue(), out, depth);
                }
                out.writeEndObject();
            }
        }
        in.at = end;
    }

    private static void printOnlyField(BinaryCursor in, ProtoMessage message, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        Map<ProtoField, List<Integer>> found = locate(in, message);
        ProtoField field = found.keySet().stream().reduce(message.fields.get(0), (first, last) -> last);
        if (field.name().equals("null_value")) {
            out.writeNull();
        } else {
            printField(in, field, found.getOrDefault(field, List.of()), out, depth);
        }
    }

    /** Where each value of each field starts. */
    static Map<ProtoField, List<Integer>> locate(BinaryCursor in, ProtoMessage message) throws BadRecordException {
        Map<ProtoField, List<Integer>> found = new LinkedHashMap<>();
        while (in.at < in.end) {
            int tag = ProtoWire.tag(in);
            ProtoField field = message.field(tag, in);
            if (field == null) {
                ProtoWire.skip(in, tag);
                continue;
            }
            List<Integer> starts = found.computeIfAbsent(field, unused -> new ArrayList<>());
            boolean packed = field.isPackable() && (tag & 7) == ProtoWire.DELIMITED;
            int outerEnd = packed ? ProtoWire.enter(in) : in.end;
            for (boolean more = !packed || in.at < in.end; more; more = packed && in.at < in.end) {
                in.countElements(1, 1);
                starts.add(in.at);
                ProtoWire.skip(in, field.kind().wireType);
            }
            in.end = outerEnd;
        }
        return found;
    }

    private static void printField(
            BinaryCursor in, ProtoField field, List<Integer> starts, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        switch (field.label()) {
            case IMPLICIT, OPTIONAL -> printValue(atLast(in, starts), field, out, depth);
            case REPEATED -> {
                out.writeStartArray();
                for (int start : starts) {
                    in.at = start;
                    printValue(in, field, out, depth);
                }
                out.writeEndArray();
            }
            case MAP -> {
                out.writeStartObject();
                for (int start : starts) {
                    in.at = start;
                    printEntry(in, field.messageType(), out, depth);
                }
                out.writeEndObject();
            }
        }
    }

    private static void printEntry(BinaryCursor in, ProtoMessage entry, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        int outerEnd = ProtoWire.enter(in);
        Map<ProtoField, List<Integer>> found = locate(in, entry);
        ProtoField key = entry.fields.get(0);
        ProtoField value = entry.fields.get(1);
        out.writeFieldName(spell(atLast(in, found.getOrDefault(key, List.of())), key));
        printField(in, value, found.getOrDefault(value, List.of()), out, depth);
        in.end = outerEnd;
    }

    static BinaryCursor atLast(BinaryCursor in, List<Integer> starts) {
        if (starts.isEmpty()) {
            return BinaryCursor.zeros();
        }
        in.at = starts.get(starts.size() - 1);
        return in;
    }

    private static void printValue(BinaryCursor in, ProtoField field, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        AsJsonReader.checkLength(out);
        switch (field.kind()) {
            case MESSAGE -> {
                int outerEnd = ProtoWire.enter(in);
                print(in, field.messageType(), out, depth + 1);
                in.end = outerEnd;
            }
            case BYTES -> {
                int from = in.take(in.varint());
                out.writeBinary(in.bytes, from, in.at - from);
            }
            case FLOAT -> out.writeNumber(Float.intBitsToFloat(in.fixed32()));
            case DOUBLE -> out.writeNumber(Double.longBitsToDouble(in.fixed64()));
            case STRING, ENUM -> out.writeString(spell(in, field));
            default -> out.writeRawValue(spell(in, field));
        }
    }

    static String spell(BinaryCursor in, ProtoField field) throws BadRecordException {
        return switch (field.kind()) {
            case STRING -> AsJsonReader.string(in, in.varint());
            case ENUM -> field.symbol(field.kind().number(in));
            case BOOL -> Boolean.toString(in.varint() != 0);
            case UINT64, FIXED64 -> Long.toUnsignedString(field.kind().number(in));
            default -> Long.toString(field.kind().number(in));
        };
    }
}
