package dev.weir.columnar.read;

import dev.weir.columnar.page.Physical;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** What a leaf of a file holds, from its physical type and either generation of annotations. */
final class LeafTypes {
    private LeafTypes() {}

    static Physical physical(SchemaElement leaf) {
        return switch (leaf.type) {
            case BOOLEAN -> Physical.of(Physical.Kind.BOOLEAN);
            case INT32 -> Physical.of(Physical.Kind.INT32);
            case INT64 -> Physical.of(Physical.Kind.INT64);
            case INT96 -> Physical.of(Physical.Kind.INT96);
            case FLOAT -> Physical.of(Physical.Kind.FLOAT);
            case DOUBLE -> Physical.of(Physical.Kind.DOUBLE);
            case BYTE_ARRAY -> Physical.of(Physical.Kind.BYTES);
            case FIXED_LEN_BYTE_ARRAY ->
                new Physical(
                        isDecimal(leaf) && leaf.type_length <= Long.BYTES
                                ? Physical.Kind.FIXED_LONG
                                : Physical.Kind.FIXED_BYTES,
                        leaf.type_length);
        };
    }

    static DataType hiveType(SchemaElement leaf) throws IOException {
        LogicalType logical = logical(leaf);
        if (isDecimal(leaf)) {
            return logical.isSetDECIMAL()
                    ? new DecimalType(logical.getDECIMAL().precision, logical.getDECIMAL().scale)
                    : new DecimalType(leaf.precision, leaf.scale);
        }
        if (leaf.type == Type.INT96 || timestampUnit(leaf) != null) {
            return Primitive.TIMESTAMP;
        }
        if (logical.isSetDATE() || leaf.converted_type == ConvertedType.DATE) {
            return Primitive.DATE;
        }
        if (logical.isSetSTRING()
                || logical.isSetENUM()
                || logical.isSetJSON()
                || isAny(leaf, ConvertedType.UTF8, ConvertedType.ENUM, ConvertedType.JSON)) {
            return Primitive.STRING;
        }
        if (logical.isSetTIME()
                || logical.isSetFLOAT16()
                || isAny(leaf, ConvertedType.TIME_MILLIS, ConvertedType.TIME_MICROS, ConvertedType.INTERVAL)) {
            throw new IOException("column " + leaf.name
                    + " is a time of day, an interval or a half float, for which Hive has no type");
        }
        return switch (leaf.type) {
            case BOOLEAN -> Primitive.BOOLEAN;
            case INT32 ->
                leaf.converted_type == ConvertedType.INT_8
                        ? Primitive.TINYINT
                        : isAny(leaf, ConvertedType.INT_16, ConvertedType.UINT_8)
                                ? Primitive.SMALLINT
                                : isUnsigned(leaf) ? Primitive.BIGINT : Primitive.INT;
            case INT64 -> isUnsigned(leaf) ? new DecimalType(20, 0) : Primitive.BIGINT;
            case FLOAT -> Primitive.FLOAT;
            case DOUBLE -> Primitive.DOUBLE;
            default -> Primitive.BINARY;
        };
    }

    /** Whether the top bit of the physical type is part of the magnitude. */
    static boolean isUnsigned(SchemaElement leaf) {
        LogicalType logical = logical(leaf);
        return isAny(leaf, ConvertedType.UINT_32, ConvertedType.UINT_64)
                || (logical.isSetINTEGER()
                        && !logical.getINTEGER().isSigned
                        && logical.getINTEGER().bitWidth >= Integer.SIZE);
    }

    static @Nullable TimeUnit timestampUnit(SchemaElement leaf) {
        if (logical(leaf).isSetTIMESTAMP()) {
            var unit = leaf.logicalType.getTIMESTAMP().unit;
            return unit.isSetMILLIS()
                    ? TimeUnit.MILLISECONDS
                    : unit.isSetMICROS() ? TimeUnit.MICROSECONDS : TimeUnit.NANOSECONDS;
        }
        return leaf.converted_type == ConvertedType.TIMESTAMP_MILLIS
                ? TimeUnit.MILLISECONDS
                : leaf.converted_type == ConvertedType.TIMESTAMP_MICROS ? TimeUnit.MICROSECONDS : null;
    }

    private static boolean isDecimal(SchemaElement leaf) {
        return logical(leaf).isSetDECIMAL() || leaf.converted_type == ConvertedType.DECIMAL;
    }

    private static boolean isAny(SchemaElement leaf, ConvertedType... types) {
        return Arrays.asList(types).contains(leaf.converted_type);
    }

    private static LogicalType logical(SchemaElement leaf) {
        return leaf.isSetLogicalType() ? leaf.logicalType : new LogicalType();
    }
}
