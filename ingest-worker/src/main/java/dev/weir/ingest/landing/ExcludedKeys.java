package dev.weir.ingest.landing;

import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException.Kind;
import dev.weir.formats.FieldRules;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.formats.schema.FieldScope;
import dev.weir.ingest.landing.RowMaker.Failure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the rows in which an excluded path names a map's key. A path passes through a map to the fields of its values, so only
 * a record can show that it was meant for a key.
 */
final class ExcludedKeys {
    private interface Search {
        /** The excluded path that a key at this position has, or null. */
        @Nullable
        String in(Vector vector, int position);
    }

    private record Column(int slot, Search search) {}

    private final List<Column> columns = new ArrayList<>();

    /** @param stored the part of the record's columns that the table takes */
    ExcludedKeys(StructType ofRecords, StructType stored, FieldRules rules) {
        FieldScope root = FieldScope.root(rules);
        for (Field column : rules.exclude().isEmpty() ? List.<Field>of() : stored.fields()) {
            Search search = search(column.type(), root.child(root.fieldOf(column)));
            if (search != null) {
                columns.add(new Column(ofRecords.indexOf(column.name()), search));
            }
        }
    }

    /** Takes those rows out of the selection. */
    void refuse(Vector[] values, Selection rows, Map<Integer, Failure> failures) {
        for (Column column : columns) {
            rows.retain(row -> {
                String path = column.search.in(values[column.slot], row);
                if (path != null) {
                    String why = "exclude names " + path + ", which is a key of a map, and a map is stored with all"
                            + " its keys; exclude the map, or declare it as a struct under columns";
                    failures.put(row, new Failure(Kind.VALUE, why, ""));
                }
                return path == null;
            });
        }
    }

    /** Null if the type has no map that an excluded path enters. */
    private static @Nullable Search search(DataType type, FieldScope scope) {
        List<String> excluded = scope.excluded();
        if (excluded.isEmpty()) {
            return null;
        }
        if (type instanceof ArrayType array) {
            Search element = search(array.element(), scope);
            return element == null ? null : inElements(element);
        }
        if (type instanceof MapType map) {
            Search key = (keys, position) -> {
                String name = String.valueOf(JavaValues.get(keys, position));
                return excluded.stream()
                        .filter(path ->
                                FieldScope.isWithin(path, name) || FieldScope.isWithin(path, ColumnNames.legal(name)))
                        .findFirst()
                        .map(scope::path)
                        .orElse(null);
            };
            Search value = search(map.value(), scope);
            List<String> entry = map.entry().names();
            return inElements(inFields(
                    value == null ? Map.of(entry.get(0), key) : Map.of(entry.get(0), key, entry.get(1), value)));
        }
        Map<String, Search> fields = new LinkedHashMap<>();
        for (Field field : type instanceof StructType struct ? struct.fields() : List.<Field>of()) {
            Search below = search(field.type(), scope.child(scope.fieldOf(field)));
            if (below != null) {
                fields.put(field.name(), below);
            }
        }
        return fields.isEmpty() ? null : inFields(fields);
    }

    private static Search inElements(Search element) {
        return (vector, position) -> {
            ListVector list = (ListVector) vector;
            String found = null;
            for (int i = 0; found == null && list.present[position] && i < list.lengths[position]; i++) {
                found = element.in(list.elements, list.starts[position] + i);
            }
            return found;
        };
    }

    private static Search inFields(Map<String, Search> fields) {
        return (vector, position) -> {
            StructVector struct = (StructVector) vector;
            for (Map.Entry<String, Search> field : fields.entrySet()) {
                Vector values = struct.fields[((StructType) struct.type).indexOf(field.getKey())];
                String found = struct.present[position] ? field.getValue().in(values, position) : null;
                if (found != null) {
                    return found;
                }
            }
            return null;
        };
    }
}
