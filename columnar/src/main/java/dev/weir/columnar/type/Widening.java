package dev.weir.columnar.type;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which types hold every value of which. */
public final class Widening {
    private static final Map<DataType, Integer> DIGITS =
            Map.of(Primitive.TINYINT, 3, Primitive.SMALLINT, 5, Primitive.INT, 10, Primitive.BIGINT, 19);

    /** What a field becomes that has two types. */
    public interface Clash {
        @Nullable
        DataType settle(String path, DataType a, DataType b);
    }

    private Widening() {}

    public static boolean holds(DataType wide, DataType narrow) {
        return wide.equals(common(wide, narrow));
    }

    /** Whether it does so, or differs only in numbers that it may hold: a rewrite then finds out, value by value. */
    public static boolean mayHold(DataType wide, DataType narrow) {
        Clash numbers = (path, a, b) -> (a == Primitive.DOUBLE && isNumber(b))
                        || (a instanceof DecimalType decimal
                                && decimal.precision() == DecimalType.MAX_PRECISION
                                && isNumber(b)
                                && !(b instanceof DecimalType from && from.scale() > decimal.scale()))
                ? a
                : commonLeaf(a, b);
        return wide.equals(union(wide, narrow, "", numbers));
    }

    public static boolean isNumber(DataType type) {
        return fitsDouble(type) || asDecimal(type) != null;
    }

    /** The narrowest type that holds both, or null. */
    public static @Nullable DataType common(DataType a, DataType b) {
        return union(a, b, "", (path, first, second) -> commonLeaf(first, second));
    }

    /** The same for files that stay as they are, of which engines read only a narrower type of the same kind. */
    public static @Nullable DataType commonInPlace(DataType a, DataType b) {
        return union(a, b, "", (path, first, second) -> isSameKind(first, second) ? commonLeaf(first, second) : null);
    }

    /** The fields of {@code a}, then those that only {@code b} has, at any depth. Null if a clash is not settled. */
    public static @Nullable DataType union(DataType a, DataType b, String path, Clash clash) {
        if (a.equals(b)) {
            return a;
        }
        if (a instanceof StructType first && b instanceof StructType second) {
            StructType union = first;
            for (Field field : second.fields()) {
                Field had = first.find(field.name());
                String below = path.isEmpty() ? field.name() : path + "." + field.name();
                DataType type = had == null ? field.type() : union(had.type(), field.type(), below, clash);
                if (type == null) {
                    return null;
                }
                union = union.with(had == null ? field : had.withType(type));
            }
            return union;
        }
        if (a instanceof ArrayType first && b instanceof ArrayType second) {
            DataType element = union(first.element(), second.element(), path, clash);
            return element == null ? null : new ArrayType(element);
        }
        if (a instanceof MapType first
                && b instanceof MapType second
                && first.key().equals(second.key())) {
            DataType value = union(first.value(), second.value(), path, clash);
            return value == null ? null : new MapType(first.key(), value);
        }
        return clash.settle(path, a, b);
    }

    private static boolean isSameKind(DataType a, DataType b) {
        return (DIGITS.containsKey(a) && DIGITS.containsKey(b))
                || Set.of(a, b).equals(Set.of(Primitive.FLOAT, Primitive.DOUBLE))
                || (a instanceof DecimalType first
                        && b instanceof DecimalType second
                        && first.scale() == second.scale());
    }

    private static @Nullable DataType commonLeaf(DataType a, DataType b) {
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

    public static @Nullable DecimalType asDecimal(DataType type) {
        Integer digits = DIGITS.get(type);
        return digits != null ? new DecimalType(digits, 0) : type instanceof DecimalType decimal ? decimal : null;
    }
}
