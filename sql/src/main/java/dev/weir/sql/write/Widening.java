package dev.weir.sql.write;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which types hold every value of which. */
public final class Widening {
    private static final Map<DataType, Integer> DIGITS =
            Map.of(Primitive.TINYINT, 3, Primitive.SMALLINT, 5, Primitive.INT, 10, Primitive.BIGINT, 19);

    private Widening() {}

    public static boolean holds(DataType wide, DataType narrow) {
        return wide.equals(common(wide, narrow));
    }

    /** The narrowest type that holds both, or null. */
    public static @Nullable DataType common(DataType a, DataType b) {
        if (a.equals(b)) {
            return a;
        }
        if (a instanceof StructType first && b instanceof StructType second) {
            StructType union = first;
            for (Field field : second.fields()) {
                int index = first.indexOf(field.name());
                DataType type =
                        index < 0 ? field.type() : common(first.field(index).type(), field.type());
                if (type == null) {
                    return null;
                }
                union = union.with(index < 0 ? field : first.field(index).withType(type));
            }
            return union;
        }
        if (a instanceof ArrayType first && b instanceof ArrayType second) {
            DataType element = common(first.element(), second.element());
            return element == null ? null : new ArrayType(element);
        }
        if (a instanceof MapType first && b instanceof MapType second) {
            DataType value = common(first.value(), second.value());
            return value == null || !first.key().equals(second.key()) ? null : new MapType(first.key(), value);
        }
        if (a.isText() && b.isText()) {
            return a instanceof CharType first && b instanceof CharType second
                    ? new CharType(Math.max(first.length(), second.length()), true)
                    : Primitive.STRING;
        }
        if (fitsDouble(a) && fitsDouble(b) && !(DIGITS.containsKey(a) && DIGITS.containsKey(b))) {
            return Primitive.DOUBLE;
        }
        DecimalType first = asDecimal(a);
        DecimalType second = asDecimal(b);
        if (first == null || second == null) {
            return null;
        }
        if (DIGITS.containsKey(a) && DIGITS.containsKey(b)) {
            return first.precision() > second.precision() ? a : b;
        }
        int scale = Math.max(first.scale(), second.scale());
        int precision = scale + Math.max(first.precision() - first.scale(), second.precision() - second.scale());
        return precision > DecimalType.MAX_PRECISION ? null : new DecimalType(precision, scale);
    }

    private static boolean fitsDouble(DataType type) {
        return type == Primitive.FLOAT
                || type == Primitive.DOUBLE
                || (DIGITS.containsKey(type) && type != Primitive.BIGINT);
    }

    private static @Nullable DecimalType asDecimal(DataType type) {
        Integer digits = DIGITS.get(type);
        return digits != null ? new DecimalType(digits, 0) : type instanceof DecimalType decimal ? decimal : null;
    }
}
