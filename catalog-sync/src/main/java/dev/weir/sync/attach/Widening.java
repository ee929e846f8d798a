package dev.weir.sync.attach;

import dev.weir.columnar.WeirException;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.util.EnumSet;

/** One type for files of different ages. */
final class Widening {
    private Widening() {}

    /** @throws WeirException if no type holds the values of both */
    static DataType union(DataType seen, DataType found, String file, String column) {
        if (seen.equals(found)) {
            return seen;
        }
        if (seen instanceof StructType has && found instanceof StructType more) {
            StructType all = has;
            for (Field field : more.fields()) {
                int index = has.indexOf(field.name());
                String path = column.isEmpty() ? field.name() : column + "." + field.name();
                all = all.with(
                        index < 0
                                ? field
                                : field.withType(union(has.field(index).type(), field.type(), file, path)));
            }
            return all;
        }
        if (seen instanceof ArrayType has && found instanceof ArrayType more) {
            return new ArrayType(union(has.element(), more.element(), file, column));
        }
        if (seen instanceof MapType has
                && found instanceof MapType more
                && has.key().equals(more.key())) {
            return new MapType(has.key(), union(has.value(), more.value(), file, column));
        }
        if (seen instanceof Primitive one
                && found instanceof Primitive other
                && ((one.isInteger() && other.isInteger())
                        || EnumSet.of(one, other).equals(EnumSet.of(Primitive.FLOAT, Primitive.DOUBLE)))) {
            return one.compareTo(other) > 0 ? one : other;
        }
        if (seen instanceof DecimalType one && found instanceof DecimalType other && one.scale() == other.scale()) {
            return one.precision() > other.precision() ? one : other;
        }
        throw new WeirException("column " + column + " is " + found + " in " + file + " but " + seen
                + " in other files; rewrite or remove the odd files");
    }
}
