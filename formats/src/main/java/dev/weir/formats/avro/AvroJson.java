package dev.weir.formats.avro;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.binary.AsJsonReader;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.value.LogicalType;
import java.io.IOException;
import java.util.UUID;
import org.apache.avro.Schema;

/** Writes an Avro value as JSON. A union with several branches is an object with one member, as its struct would be. */
final class AvroJson {
    private AvroJson() {}

    static void print(BinaryCursor in, Schema schema, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        AsJsonReader.checkLength(out);
        Limits.checkNesting(depth);
        LogicalType logical = AvroMeaning.logical(schema);
        if (logical != null) {
            printLogical(in, schema, logical, out);
            return;
        }
        switch (schema.getType()) {
            case NULL -> out.writeNull();
            case BOOLEAN -> out.writeBoolean(AvroValues.bool(in));
            case INT, LONG -> out.writeNumber(AvroValues.integer(in, schema));
            case FLOAT -> out.writeNumber(Float.intBitsToFloat(in.fixed32()));
            case DOUBLE -> out.writeNumber(Double.longBitsToDouble(in.fixed64()));
            case STRING -> out.writeString(AsJsonReader.string(in, in.zigzag()));
            case ENUM -> out.writeString(AvroValues.symbol(in, schema));
            case BYTES, FIXED -> printBytes(in, schema, out);
            case RECORD -> {
                out.writeStartObject();
                for (Schema.Field field : schema.getFields()) {
                    out.writeFieldName(field.name());
                    print(in, field.schema(), out, depth + 1);
                }
                out.writeEndObject();
            }
            case ARRAY -> {
                out.writeStartArray();
                printElements(in, schema, out, depth);
                out.writeEndArray();
            }
            case MAP -> {
                out.writeStartObject();
                printElements(in, schema, out, depth);
                out.writeEndObject();
            }
            case UNION -> printUnion(in, schema, out, depth);
        }
    }

    private static void printBytes(BinaryCursor in, Schema schema, JsonGenerator out)
            throws BadRecordException, IOException {
        switch (AvroMeaning.ofBytes(schema)) {
            case BIG_DECIMAL -> out.writeNumber(AvroValues.decimal(in, schema, null));
            case UUID -> out.writeString(AvroValues.uuid(in));
            case PLAIN -> {
                int from = in.take(AvroValues.length(in, schema));
                out.writeBinary(in.bytes, from, in.at - from);
            }
            case DURATION -> {
                out.writeStartObject();
                for (String part : AvroShape.DURATION.names()) {
                    out.writeNumberField(part, Integer.toUnsignedLong(in.fixed32()));
                }
                out.writeEndObject();
            }
        }
    }

    private static void printLogical(BinaryCursor in, Schema schema, LogicalType logical, JsonGenerator out)
            throws BadRecordException, IOException {
        if (logical.kind().carrier == LogicalType.Carrier.COUNT) {
            out.writeString(logical.spell(AvroValues.integer(in, schema)));
        } else if (logical.kind().carrier == LogicalType.Carrier.TEXT) {
            out.writeString(AsJsonReader.string(in, in.zigzag()));
        } else if (logical.kind() == LogicalType.Kind.BITS) {
            out.writeString(logical.spellBits(in.bytes, in.take(AvroValues.length(in, schema)), in.at));
        } else {
            out.writeNumber(AvroValues.decimal(in, schema, logical));
        }
    }

    private static void printElements(BinaryCursor in, Schema schema, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        boolean map = schema.getType() == Schema.Type.MAP;
        for (long count = AvroValues.block(in, 1); count > 0; count = count > 1 ? count - 1 : AvroValues.block(in, 1)) {
            if (map) {
                out.writeFieldName(AsJsonReader.string(in, in.zigzag()));
            }
            print(in, map ? schema.getValueType() : schema.getElementType(), out, depth + 1);
        }
    }

    private static void printUnion(BinaryCursor in, Schema union, JsonGenerator out, int depth)
            throws BadRecordException, IOException {
        Schema branch = AvroValues.branch(in, union);
        if (branch.getType() == Schema.Type.NULL || AvroShape.branches(union).size() == 1) {
            print(in, branch, out, depth);
            return;
        }
        out.writeStartObject();
        out.writeFieldName(AvroShape.branchName(union, branch));
        print(in, branch, out, depth + 1);
        out.writeEndObject();
    }
}
