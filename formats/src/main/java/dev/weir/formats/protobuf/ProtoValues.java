package dev.weir.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.binary.AsJsonReader;
import dev.weir.formats.binary.CommonReader;
import dev.weir.formats.binary.FieldReader;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.LeafWriter;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Builds the reader of one value of a field. Zero bytes encode every type's default, so it reads that too. */
final class ProtoValues {
    private ProtoValues() {}

    /** @param shape the value's Hive type, as {@link ProtoShape} gave it */
    static FieldReader of(ProtoField field, DataType shape, Target target) {
        ProtoMessage message = field.message();
        return message == null ? scalar(field, target) : delimited(body(message, shape, target));
    }

    static FieldReader delimited(FieldReader body) {
        return (in, position) -> {
            int outerEnd = ProtoWire.enter(in);
            body.read(in, position);
            in.end = outerEnd;
        };
    }

    private static FieldReader body(ProtoMessage message, DataType shape, Target target) {
        if (shape instanceof StructType fields && target.type() instanceof StructType) {
            return MessageReader.of(message, fields, target);
        }
        if (target.type() instanceof StructType && message.fullName.endsWith(".type.Decimal")) {
            // The column was made for the decimal's parts.
            return MessageReader.of(message, (StructType) new ProtoShape().fieldsOf(message, target.scope()), target);
        }
        return switch (message.meaning) {
            case DECIMAL -> {
                LeafWriter writer = target.writerOf(shape);
                yield (in, position) -> writer.decimal(position, message.readDecimal(in));
            }
            case FIELDS, JSON ->
                new AsJsonReader(target.writerOf(shape), (in, out) -> ProtoJson.print(in, message, out, 1));
            case WRAPPER ->
                new MessageReader(message, null, List.of(MessageReader.slot(message.fields.get(0), shape, target)));
            case TIMESTAMP, DURATION, DATE -> time(message, shape, target);
        };
    }

    private static FieldReader time(ProtoMessage message, DataType shape, Target target) {
        LeafWriter writer = target.writerOf(shape);
        boolean instant = shape == Primitive.TIMESTAMP && target.type() == Primitive.TIMESTAMP;
        long[] parts = new long[3];
        return (in, position) -> {
            message.readParts(in, parts);
            if (instant && parts[1] % 1000 == 0) {
                writer.epoch(position, parts[0] * 1_000_000 + parts[1] / 1000, TimeUnit.MICROSECONDS);
            } else if (instant && Math.abs(parts[0]) < Long.MAX_VALUE / 1_000_000_000 - 1) {
                writer.epoch(position, parts[0] * 1_000_000_000 + parts[1], TimeUnit.NANOSECONDS);
            } else {
                writer.text(position, message.spell(parts));
            }
        };
    }

    private static FieldReader scalar(ProtoField field, Target target) {
        ProtoKind kind = field.kind();
        LeafWriter writer = target.writerOf(kind.type);
        LeafVector vector = (LeafVector) target.vector();
        if (kind == ProtoKind.STRING || kind == ProtoKind.BYTES) {
            return new CommonReader(CommonReader.Kind.VARINT_BYTES, target, kind.type);
        }
        if (kind == ProtoKind.ENUM) {
            return symbol(field, writer);
        }
        if (kind.type == target.type() && kind.type instanceof Primitive) {
            return switch (kind) {
                case INT32 -> new CommonReader(CommonReader.Kind.VARINT_INT, target, kind.type);
                case INT64 -> new CommonReader(CommonReader.Kind.VARINT_LONG, target, kind.type);
                case DOUBLE -> new CommonReader(CommonReader.Kind.FIXED_64, target, kind.type);
                default -> (in, position) -> vector.set(position, kind.number(in));
            };
        }
        return switch (kind) {
            case BOOL -> (in, position) -> writer.bool(position, in.varint() != 0);
            case FLOAT -> (in, position) -> writer.floating(position, Float.intBitsToFloat(in.fixed32()));
            case DOUBLE -> (in, position) -> writer.floating(position, Double.longBitsToDouble(in.fixed64()));
            case UINT64, FIXED64 ->
                (in, position) -> {
                    long value = kind.number(in);
                    if (value >= 0) {
                        writer.decimal(position, value, 0);
                    } else {
                        writer.text(position, Long.toUnsignedString(value));
                    }
                };
            default -> (in, position) -> writer.integer(position, kind.number(in));
        };
    }

    private static FieldReader symbol(ProtoField field, LeafWriter writer) {
        byte[][] common = new byte[128][];
        Arrays.setAll(common, number -> field.symbol(number).getBytes(UTF_8));
        return (in, position) -> {
            int number = (int) in.varint();
            byte[] name = number >= 0 && number < common.length
                    ? common[number]
                    : field.symbol(number).getBytes(UTF_8);
            writer.validText(position, name, 0, name.length);
        };
    }
}
