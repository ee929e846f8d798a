package dev.weir.formats.schema;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Limits;
import dev.weir.formats.SchemaConflictException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Appends to a table's columns, at any depth, the fields of a <em>shape</em> that they lack. A shape is a struct whose
 * field names are spelt as in the records.
 *
 * <p>A column that exists keeps its type, whatever the shape says: whether the values fit is for the format to judge.
 * A struct that has no field to keep gets no column.
 */
public final class ColumnMerger {
    private ColumnMerger() {}

    /**
     * @param reserved names that a new top-level column must not take
     * @throws SchemaConflictException past a limit, or if the rules send two fields to one column
     */
    public static StructType merge(StructType columns, Set<String> reserved, StructType shape, FieldRules rules) {
        StructType merged = mergeStruct(columns, reserved, shape, FieldScope.root(rules), 1);
        if (merged.leafCount() > Limits.COLUMNS && merged.leafCount() > columns.leafCount()) {
            throw tooManyColumns();
        }
        return merged;
    }

    /** The type of a new column for values of this shape, or null if the rules keep no part of them. */
    public static @Nullable DataType keptPart(DataType shape, FieldScope scope) {
        return mergeType(null, shape, scope, 1);
    }

    public static SchemaConflictException tooManyColumns() {
        return new SchemaConflictException("the records need more than " + Limits.COLUMNS
                + " columns, nested ones included; choose the fields to keep with `include` or `exclude`");
    }

    public static SchemaConflictException tooDeep(String path) {
        return new SchemaConflictException("field " + path + " nests more than " + Limits.NESTING
                + " deep; leave it out with `exclude`, or declare its column as string to keep it as JSON text");
    }

    private static StructType mergeStruct(
            StructType columns, Set<String> reserved, StructType shape, FieldScope scope, int depth) {
        List<Field> merged = new ArrayList<>(columns.fields());
        Map<String, Integer> positions = match(columns, shape, scope);
        List<Field> added = new ArrayList<>();
        for (Field field : shape.fields()) {
            int position = positions.getOrDefault(field.name(), ColumnMatcher.MISSING);
            if (position == ColumnMatcher.EXCLUDED) {
                continue;
            }
            Field column = position >= 0 ? columns.field(position) : null;
            DataType type =
                    mergeType(column == null ? null : column.type(), field.type(), scope.child(field.name()), depth);
            if (type != null && column != null) {
                merged.set(position, column.withType(type));
            } else if (type != null) {
                added.add(field.withType(type));
            }
        }
        merged.addAll(name(added, columns, reserved, scope));
        return new StructType(merged);
    }

    /** Where two fields find one declared column, the one spelt like it keeps it, or else the first. */
    private static Map<String, Integer> match(StructType columns, StructType shape, FieldScope scope) {
        ColumnMatcher matcher = new ColumnMatcher(columns, scope);
        Map<String, Integer> positions = new HashMap<>();
        Map<Integer, String> owners = new HashMap<>();
        for (String field : shape.names()) {
            int position = matcher.find(field);
            positions.put(field, position);
            String rival = position < 0 ? null : owners.putIfAbsent(position, field);
            if (rival == null) {
                continue;
            }
            Field column = columns.field(position);
            if (scope.renamed(field) != null || scope.renamed(rival) != null) {
                throw sharedColumn(scope, rival, field, column.name());
            }
            boolean takesOver = field.equals(column.spelling());
            positions.remove(takesOver ? rival : field);
            owners.put(position, takesOver ? field : rival);
        }
        return positions;
    }

    /** A field that is spelt as a legal name has first claim to it, so field order does not decide who gets it. */
    private static List<Field> name(List<Field> fields, StructType columns, Set<String> reserved, FieldScope scope) {
        Set<String> taken = new HashSet<>(reserved);
        taken.addAll(columns.names());
        taken.addAll(scope.renameTargets());
        Map<String, String> names = new HashMap<>();
        Map<String, String> renamedFields = new HashMap<>();
        for (Field field : fields) {
            String source = field.name();
            String renamed = scope.renamed(source);
            if (renamed != null) {
                if (reserved.contains(renamed)) {
                    throw new SchemaConflictException("field " + scope.path(source) + " cannot be renamed to " + renamed
                            + ", which is a partition or Kafka column; choose another name under `rename`");
                }
                String rival = renamedFields.put(renamed, source);
                if (rival != null) {
                    throw sharedColumn(scope, rival, source, renamed);
                }
                names.put(source, renamed);
            } else if (source.equals(ColumnNames.legal(source)) && taken.add(source)) {
                names.put(source, source);
            }
        }
        List<Field> named = new ArrayList<>();
        for (Field field : fields) {
            String name = names.computeIfAbsent(field.name(), source -> ColumnNames.unique(source, taken::contains));
            taken.add(name);
            named.add(new Field(name, field.type(), ColumnMatcher.exactSource(field.name())));
        }
        return named;
    }

    private static @Nullable DataType mergeType(
            @Nullable DataType column, DataType shape, FieldScope scope, int depth) {
        if (column != null && (!shape.isNested() || column.getClass() != shape.getClass())) {
            return column;
        }
        if (column == null && shape.isNested() && depth >= Limits.NESTING) {
            throw tooDeep(scope.path());
        }
        if (shape instanceof StructType struct) {
            StructType known = column == null ? StructType.EMPTY : (StructType) column;
            StructType merged = mergeStruct(known, Set.of(), struct, scope, depth + 1);
            return merged.size() == 0 ? null : merged;
        }
        if (shape instanceof ArrayType array) {
            DataType known = column == null ? null : ((ArrayType) column).element();
            DataType element = mergeType(known, array.element(), scope, depth + 1);
            return element == null ? null : new ArrayType(element);
        }
        if (shape instanceof MapType map) {
            MapType known = (MapType) column;
            DataType value = mergeType(known == null ? null : known.value(), map.value(), scope, depth + 1);
            return value == null ? null : new MapType(known == null ? map.key() : known.key(), value);
        }
        return shape;
    }

    private static SchemaConflictException sharedColumn(FieldScope scope, String first, String second, String column) {
        return new SchemaConflictException("fields " + scope.path(first) + " and " + scope.path(second)
                + " would share column " + column + "; give each a name of its own under `rename`");
    }
}
