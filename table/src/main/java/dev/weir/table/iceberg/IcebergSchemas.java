package dev.weir.table.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A table's definition as Iceberg's schema and partition spec, and back. */
final class IcebergSchemas {
    private int lastId;

    private IcebergSchemas() {}

    /** @param existing its types are kept where Weir reads them as the ones wanted, as it does a timestamp with no zone */
    static Schema schema(StructType columns, @Nullable Schema existing) {
        return new Schema(new IcebergSchemas()
                .type(columns, existing == null ? null : existing.asStruct())
                .asStructType()
                .fields());
    }

    private Type type(DataType type, @Nullable Type existing) {
        if (type instanceof StructType struct) {
            List<Types.NestedField> fields = new ArrayList<>();
            for (Field field : struct.fields()) {
                Types.NestedField was =
                        existing instanceof Types.StructType old ? old.caseInsensitiveField(field.name()) : null;
                int id = ++lastId;
                fields.add(Types.NestedField.optional(
                        id,
                        was == null ? field.name() : was.name(),
                        type(field.type(), was == null ? null : was.type()),
                        was == null ? null : was.doc()));
            }
            return Types.StructType.of(fields);
        }
        if (type instanceof ArrayType array) {
            int id = ++lastId;
            return Types.ListType.ofOptional(
                    id, type(array.element(), existing instanceof Types.ListType old ? old.elementType() : null));
        }
        if (type instanceof MapType map) {
            int id = lastId += 2;
            return Types.MapType.ofOptional(
                    id - 1,
                    id,
                    leaf(map.key()),
                    type(map.value(), existing instanceof Types.MapType old ? old.valueType() : null));
        }
        return type == Primitive.TIMESTAMP && existing instanceof Types.TimestampType ? existing : leaf(type);
    }

    /** Whether a column can go from the one type to the other and keep its id. */
    static boolean promotes(DataType from, DataType to) {
        return Widening.union(
                        from,
                        to,
                        "",
                        (path, a, b) -> !a.isNested()
                                        && !b.isNested()
                                        && TypeUtil.isPromotionAllowed(leaf(a), leaf(b).asPrimitiveType())
                                ? b
                                : null)
                != null;
    }

    private static Type leaf(DataType type) {
        if (type instanceof DecimalType decimal) {
            return Types.DecimalType.of(decimal.precision(), decimal.scale());
        }
        return switch (type instanceof Primitive primitive ? primitive : Primitive.STRING) {
            case BOOLEAN -> Types.BooleanType.get();
            case TINYINT, SMALLINT, INT -> Types.IntegerType.get();
            case BIGINT -> Types.LongType.get();
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DATE -> Types.DateType.get();
            case TIMESTAMP -> Types.TimestampType.withZone();
            case STRING -> Types.StringType.get();
            case BINARY -> Types.BinaryType.get();
        };
    }

    static PartitionSpec spec(TableDefinition definition, Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        for (PartitionKey key : definition.partitionBy()) {
            switch (key.transform()) {
                case IDENTITY -> spec.identity(key.column(), key.name());
                case YEAR -> spec.year(key.column(), key.name());
                case MONTH -> spec.month(key.column(), key.name());
                case DAY -> spec.day(key.column(), key.name());
                case HOUR -> spec.hour(key.column(), key.name());
                case BUCKET -> spec.bucket(key.column(), Integer.parseInt(key.argument()), key.name());
                case FORMAT -> throw new IllegalArgumentException(key + " has no transform");
            }
        }
        return spec.build();
    }

    /**
     * @param known the definition that Weir last committed. It says what Iceberg cannot, such as a varchar's length.
     * @throws WeirException naming a type or a transform that Weir lacks
     */
    static TableDefinition definition(TableMetadata metadata, TableDefinition known) {
        List<PartitionKey> keys = new ArrayList<>();
        for (PartitionField field : metadata.spec().fields()) {
            String column = metadata.schema().findColumnName(field.sourceId());
            String transform = field.transform().toString();
            if (!transform.matches("identity|year|month|day|hour|bucket.*")) {
                throw new WeirException("it is partitioned by the transform " + transform);
            }
            keys.add(PartitionKey.parse(
                    field.name(),
                    transform.equals("identity")
                            ? column
                            : (transform.replace("[", "(").replace("]", ",") + "(" + column + ")").replace(",(", ",")));
        }
        return new TableDefinition(
                (StructType) weirType(metadata.schema().asStruct(), known.columns(), ""),
                keys,
                known.timeZone(),
                known.properties());
    }

    static StructType columns(Types.StructType struct) {
        return (StructType) weirType(struct, null, "");
    }

    private static DataType weirType(Type type, @Nullable DataType known, String column) {
        if (type instanceof Types.StructType struct) {
            List<Field> fields = new ArrayList<>();
            for (Types.NestedField field : struct.fields()) {
                String name = field.name().toLowerCase(Locale.ROOT);
                Field was = known instanceof StructType old ? old.find(name) : null;
                fields.add(new Field(
                        name,
                        weirType(field.type(), was == null ? null : was.type(), name),
                        was == null ? name : was.source()));
            }
            return new StructType(fields);
        }
        if (type instanceof Types.ListType list) {
            return new ArrayType(
                    weirType(list.elementType(), known instanceof ArrayType old ? old.element() : null, column));
        }
        if (type instanceof Types.MapType map && map.keyType().isPrimitiveType()) {
            MapType was = known instanceof MapType old ? old : null;
            return new MapType(
                    weirType(map.keyType(), was == null ? null : was.key(), column),
                    weirType(map.valueType(), was == null ? null : was.value(), column));
        }
        if (known != null && !known.isNested() && leaf(known).equals(type)) {
            return known;
        }
        return switch (type.typeId()) {
            case INTEGER -> Primitive.INT;
            case LONG -> Primitive.BIGINT;
            case TIMESTAMP -> Primitive.TIMESTAMP;
            case BOOLEAN, FLOAT, DOUBLE, DATE, STRING, BINARY, DECIMAL ->
                DataType.parse(type.toString().replace(" ", ""));
            default -> throw new WeirException("its column " + column + " has the type " + type);
        };
    }

    /** A column that takes no null, and of which a file's counts do not show that it has none; or null. */
    static @Nullable String requiredColumn(Schema schema, Metrics file) {
        Map<Integer, Long> nulls = requireNonNullElse(file.nullValueCounts(), Map.of());
        return schema.idToName().entrySet().stream()
                .filter(column -> schema.findField(column.getKey()).isRequired()
                        && !column.getValue().endsWith(".key")
                        && nulls.getOrDefault(column.getKey(), 1L) != 0)
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }
}
