package dev.weir.table.definition;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import java.util.Objects;
import java.util.function.BiPredicate;

/** The one way that columns change without a rewrite: by appending, at any depth. */
public final class Columns {
    private Columns() {}

    public static boolean onlyAppends(DataType older, DataType newer) {
        // As text, since it does not matter from which of a record's fields a column comes.
        return String.valueOf(Widening.union(older, newer, "", (path, before, after) -> null))
                .equals(newer.toString());
    }

    /**
     * The table's columns, then those declared that it lacks. Nothing is removed, so an old config cannot undo a new.
     *
     * @throws WeirException if a declared type differs from the table's
     */
    public static StructType addDeclared(StructType table, StructType declared) {
        return add(table, declared, (has, wanted) -> false);
    }

    /** The same for the columns of a keyed table's changes. Another engine may have widened the table's own. */
    public static StructType addChanged(StructType table, StructType changes) {
        return add(table, changes, Widening::holds);
    }

    private static StructType add(StructType table, StructType more, BiPredicate<DataType, DataType> serves) {
        return (StructType) Objects.requireNonNull(Widening.union(table, more, "", (path, has, wanted) -> {
            if (serves.test(has, wanted)) {
                return has;
            }
            throw new WeirException(
                    "column " + path + " is " + has + " in the table but " + wanted
                            + " in the config; correct the config, or widen the column with ALTER TABLE ... CHANGE in weir sql");
        }));
    }

    /** The table's columns, in which those that Weir once inferred and the config now declares count as declared. */
    static DataType markDeclared(DataType table, DataType declared) {
        if (table instanceof ArrayType array && declared instanceof ArrayType other) {
            return new ArrayType(markDeclared(array.element(), other.element()));
        }
        if (table instanceof MapType map && declared instanceof MapType other) {
            return new MapType(map.key(), markDeclared(map.value(), other.value()));
        }
        if (!(table instanceof StructType struct && declared instanceof StructType other)) {
            return table;
        }
        return new StructType(struct.fields().stream()
                .map(field -> {
                    Field named = other.find(field.name());
                    return named == null
                            ? field
                            : new Field(field.name(), markDeclared(field.type(), named.type()), field.spelling());
                })
                .toList());
    }
}
