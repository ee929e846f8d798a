package dev.weir.ingest.landing;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.weir.base.Failures;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.formats.schema.FieldScope;
import dev.weir.ingest.feed.Shaping;
import dev.weir.table.definition.TableDefinition;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * The columns of a table's records of which some part is decoded for an expression, and not stored. The ledger keeps their names
 * and types, so that an expression means the same in every worker, and after a restart too.
 */
final class HiddenColumns {
    /** A JSON array: the struct's type, then the source of each field, depth first. */
    static final String PROPERTY = "hidden_columns";

    private HiddenColumns() {}

    /** The columns of the records, given the table's own without those from Kafka. */
    static StructType restore(StructType ofTable, TableDefinition definition, Shaping shaping) {
        StructType kept = of(definition);
        FieldScope scope = FieldScope.root(shaping.rules());
        StructType columns = StructType.EMPTY;
        for (Field column : ofTable.fields()) {
            Field whole = kept.find(column.name());
            if (shaping.computed(column.name()) == null) {
                columns = columns.with(whole == null ? column : union(whole, column));
            } else if (whole == null && !column.isDeclared()) {
                // The field fed it until now.
                columns = columns.with(column);
            }
        }
        for (Field column : kept.fields()) {
            if (!columns.has(column.name()) && scope.keeps(scope.fieldOf(column))) {
                columns = columns.with(column);
            }
        }
        for (Field column : shaping.declared().fields()) {
            Shaping.Formula formula = shaping.computed(column.name());
            Field had = columns.find(column.name());
            if (formula == null ? scope.keeps(scope.fieldOf(column)) : formula.rewritesField()) {
                columns = columns.with(had == null ? column : union(had, column));
            }
        }
        return columns;
    }

    /** The first, with the fields that only the second has, and with the second's type wherever they differ. */
    static Field union(Field first, Field second) {
        return first.withType(requireNonNull(Widening.union(first.type(), second.type(), "", (path, a, b) -> b)));
    }

    /** Whether the table has these columns, with all their fields. */
    static boolean hasRoom(StructType table, List<Field> columns) {
        return union(new Field("", table), new Field("", new StructType(columns)))
                .type()
                .equals(table);
    }

    static StructType of(TableDefinition definition) {
        String text = definition.properties().get(PROPERTY);
        if (text == null) {
            return StructType.EMPTY;
        }
        Iterator<JsonNode> parts =
                Failures.unchecked(() -> new ObjectMapper().readTree(text)).elements();
        return (StructType) withSources(
                DataType.parse(parts.next().asText()), field -> parts.next().asText());
    }

    static TableDefinition keep(TableDefinition definition, StructType hidden) {
        if (hidden.size() == 0) {
            return definition.withProperty(PROPERTY, null);
        }
        ArrayNode parts = JsonNodeFactory.instance.arrayNode().add(hidden.toString());
        withSources(hidden, field -> {
            parts.add(field.source());
            return field.source();
        });
        return definition.withProperty(PROPERTY, parts.toString());
    }

    private static DataType withSources(DataType type, Function<Field, String> source) {
        if (type instanceof ArrayType array) {
            return new ArrayType(withSources(array.element(), source));
        }
        if (type instanceof MapType map) {
            return new MapType(map.key(), withSources(map.value(), source));
        }
        return type instanceof StructType struct
                ? new StructType(struct.fields().stream()
                        .map(field -> new Field(field.name(), withSources(field.type(), source), source.apply(field)))
                        .toList())
                : type;
    }
}
