package dev.weir.ingest.landing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.value.EditDistance;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.formats.schema.FieldScope;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Closes the ways by which an excluded value could be kept as part of something else. */
final class ExcludedParts {
    private ExcludedParts() {}

    /** @throws SchemaConflictException if an excluded field would be inside a column of JSON text, or a key of a map */
    static void requireSeparable(StructType stored, FieldRules rules) {
        if (!rules.exclude().isEmpty()) {
            requireSeparable(stored, FieldScope.root(rules), false);
        }
    }

    private static void requireSeparable(DataType type, FieldScope scope, boolean inMap) {
        if (scope.excluded().isEmpty()) {
            return;
        }
        if (type instanceof StructType struct) {
            for (Field column : struct.fields()) {
                String field = scope.fieldOf(column);
                if (scope.stores(field)) {
                    requireSeparable(column.type(), scope.child(field), false);
                }
            }
        } else if (type instanceof ArrayType array) {
            requireSeparable(array.element(), scope, inMap);
        } else if (type instanceof MapType map) {
            requireSeparable(map.value(), scope, true);
        } else if (inMap || type.isText()) {
            throw new SchemaConflictException("exclude names "
                    + scope.path(scope.excluded().get(0)) + ", but "
                    + scope.path() + " is " + (inMap ? "a map" : "text") + ", which is stored whole; exclude all of "
                    + scope.path() + ", or declare it as a struct under columns");
        }
    }

    /** @throws SchemaConflictException if a new column has an excluded name, since another field is renamed to it */
    static void requireUnambiguous(StructType before, StructType after, FieldRules rules) {
        rules.rename().forEach((field, name) -> {
            String column =
                    (field.substring(0, field.lastIndexOf('.') + 1) + ColumnNames.legal(name)).toLowerCase(Locale.ROOT);
            if (rules.exclude().stream().anyMatch(column::equalsIgnoreCase)
                    && rules.rename().keySet().stream().noneMatch(column::equalsIgnoreCase)
                    && paths(after, "").anyMatch(column::equals)
                    && paths(before, "").noneMatch(column::equals)) {
                throw new SchemaConflictException("exclude names " + column + ", which rename makes the column of "
                        + field + "; to leave that out, exclude " + field + ", or to put it in the place of a field "
                        + column + ", give that field another name under rename too");
            }
        });
    }

    /** A misspelt exclude leaves nothing out, and looks like one whose field has not come yet. */
    static List<String> nearMisses(StructType columns, FieldRules rules) {
        return rules.exclude().stream()
                .flatMap(excluded -> paths(columns, "")
                        .distinct()
                        .filter(path -> isOneSlipFrom(excluded.toLowerCase(Locale.ROOT), path))
                        .map(path -> path + " is stored, though exclude has " + excluded))
                .toList();
    }

    private static boolean isOneSlipFrom(String typed, String path) {
        return typed.length() > 3
                && !typed.equals(path)
                && (path.endsWith("." + typed)
                        || EditDistance.withSwaps(typed.getBytes(UTF_8), path.getBytes(UTF_8)) == 1);
    }

    /** Why a record was not decoded, in words that cannot come from it. The decoder's own may quote any part of it. */
    static String reason(BadRecordException failure, StructType columns) {
        String message = String.valueOf(failure.getMessage());
        String column = paths(columns, "")
                .filter(path -> message.startsWith("field " + path + ":"))
                .map(path -> "field " + path)
                .findFirst()
                .orElse("a value");
        return switch (failure.kind()) {
            case MALFORMED -> "the record is not of the table's format";
            case SCHEMA -> "the record names no schema, or one that the registry does not have";
            case LIMIT -> "the record is too large, or nested too deeply";
            case PARTITION -> "the row can have no partition";
            case VALUE, EXPRESSION -> column + " does not fit its column, or is missing";
        };
    }

    private static Stream<String> paths(DataType type, String path) {
        if (type instanceof ArrayType array) {
            return paths(array.element(), path);
        }
        if (type instanceof MapType map) {
            return paths(map.value(), path);
        }
        return Stream.concat(
                Stream.of(path),
                type instanceof StructType struct
                        ? struct.fields().stream()
                                .flatMap(field ->
                                        paths(field.type(), path.isEmpty() ? field.name() : path + "." + field.name()))
                        : Stream.empty());
    }
}
