package dev.weir.formats.protobuf;

import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.BinaryCursor;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The type of a field, and its encoding. */
enum ProtoKind {
    DOUBLE(ProtoWire.FIXED64, Primitive.DOUBLE),
    FLOAT(ProtoWire.FIXED32, Primitive.FLOAT),
    INT32(ProtoWire.VARINT, Primitive.INT),
    INT64(ProtoWire.VARINT, Primitive.BIGINT),
    UINT32(ProtoWire.VARINT, Primitive.BIGINT),
    UINT64(ProtoWire.VARINT, new DecimalType(20, 0)),
    SINT32(ProtoWire.VARINT, Primitive.INT),
    SINT64(ProtoWire.VARINT, Primitive.BIGINT),
    FIXED32(ProtoWire.FIXED32, Primitive.BIGINT),
    FIXED64(ProtoWire.FIXED64, new DecimalType(20, 0)),
    SFIXED32(ProtoWire.FIXED32, Primitive.INT),
    SFIXED64(ProtoWire.FIXED64, Primitive.BIGINT),
    BOOL(ProtoWire.VARINT, Primitive.BOOLEAN),
    STRING(ProtoWire.DELIMITED, Primitive.STRING),
    BYTES(ProtoWire.DELIMITED, Primitive.BINARY),
    ENUM(ProtoWire.VARINT, Primitive.STRING),
    MESSAGE(ProtoWire.DELIMITED, Primitive.STRING);

    final int wireType;

    @SuppressWarnings("ImmutableEnumChecker") // every DataType is immutable
    final DataType type;

    ProtoKind(int wireType, DataType type) {
        this.wireType = wireType;
        this.type = type;
    }

    static @Nullable ProtoKind ofScalar(String name) {
        return Arrays.stream(values())
                .filter(kind ->
                        kind != ENUM && kind != MESSAGE && kind.toString().equals(name))
                .findAny()
                .orElse(null);
    }

    /** The number here; a float or double as its bits, and an unsigned 64-bit number as the long with its bits. */
    long number(BinaryCursor in) throws BadRecordException {
        return switch (this) {
            case INT32, ENUM -> (int) in.varint();
            case UINT32 -> in.varint() & 0xFFFFFFFFL;
            case SINT32 -> (int) in.zigzag();
            case SINT64 -> in.zigzag();
            case BOOL -> in.varint() == 0 ? 0 : 1;
            case FIXED32 -> Integer.toUnsignedLong(in.fixed32());
            case SFIXED32, FLOAT -> in.fixed32();
            case FIXED64, SFIXED64, DOUBLE -> in.fixed64();
            default -> in.varint();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
