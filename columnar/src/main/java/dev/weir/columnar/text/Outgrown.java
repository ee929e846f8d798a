package dev.weir.columnar.text;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A number column that a record needs wider. Each answer is further along integer, double, decimal and a larger scale, so workers
 * that widen one column for different values come to an end.
 *
 * @param path column names joined by dots, through arrays and maps
 * @param value the digits of a number that does not fit; null if a schema or an expression has {@code stated} a type
 */
public record Outgrown(
        String path,
        DataType type,
        @Nullable String value,
        @Nullable DataType stated) {

    /** Null unless a column of the first type can follow a source of the second. */
    public static @Nullable Outgrown byType(String path, DataType type, DataType source) {
        if (!Widening.isNumber(type) || !Widening.isNumber(source)) {
            return null;
        }
        DataType common = Widening.common(type, source);
        boolean reachable = type == Primitive.BIGINT
                || (type instanceof DecimalType from && source instanceof DecimalType to && to.scale() > from.scale());
        DataType wider =
                common != null ? common : !reachable ? type : source == Primitive.FLOAT ? Primitive.DOUBLE : source;
        return wider.equals(type) ? null : new Outgrown(path, type, null, wider);
    }

    public String column() {
        return path.split("\\.", 2)[0];
    }

    /** The type that holds it beside the numbers that the column has, or null if no number type does. */
    public @Nullable DataType wider(TypeGuess stored) {
        if (value == null) {
            return Widening.holds(requireNonNull(stated), type) || stored.fits(stated) ? stated : null;
        }
        TypeGuess all = new TypeGuess();
        all.absorb(stored);
        all.addNumber(value);
        DataType wider =
                type.isInteger() ? all.type() : all.decimal(type instanceof DecimalType decimal ? decimal.scale() : 0);
        return wider != null && Widening.isNumber(wider) && !wider.equals(type) ? wider : null;
    }

    /** Whether these columns have it, at the type that was outgrown. */
    public boolean isIn(StructType columns) {
        return !retyped(columns, Primitive.STRING).equals(columns);
    }

    public StructType retyped(StructType columns, DataType wider) {
        return (StructType) rebuild(columns, List.of(path.split("\\.")), wider, true);
    }

    /** The columns without any field that does not lead to it. */
    public StructType alone(StructType columns) {
        return (StructType) rebuild(columns, List.of(path.split("\\.")), type, false);
    }

    private DataType rebuild(DataType in, List<String> names, DataType leaf, boolean keepsOthers) {
        if (in instanceof ArrayType array) {
            return new ArrayType(rebuild(array.element(), names, leaf, keepsOthers));
        }
        if (in instanceof MapType map) {
            return new MapType(map.key(), rebuild(map.value(), names, leaf, keepsOthers));
        }
        Field field = in instanceof StructType struct && !names.isEmpty() ? struct.find(names.get(0)) : null;
        if (field == null) {
            return names.isEmpty() && in.equals(type) ? leaf : in;
        }
        Field next = field.withType(rebuild(field.type(), names.subList(1, names.size()), leaf, keepsOthers));
        return keepsOthers ? ((StructType) in).with(next) : StructType.of(next);
    }
}
