package dev.weir.columnar.page;

import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Columns as every engine reads them alike: all optional, three-level lists, decimals in the fewest fixed bytes. */
public record ParquetSchema(StructType columns, MessageType message, List<Leaf> leaves) {
    /** @param column the position of the top-level column above it */
    public record Leaf(int column, ColumnDescriptor descriptor, Physical physical) {}

    public static ParquetSchema of(StructType columns, TimestampEncoding timestamps) {
        List<Type> fields = new ArrayList<>();
        List<Physical> physicals = new ArrayList<>();
        List<Integer> owners = new ArrayList<>();
        for (Field field : columns.fields()) {
            owners.addAll(Collections.nCopies(field.type().leafCount(), fields.size()));
            fields.add(convert(field.name(), field.type(), OPTIONAL, timestamps, physicals));
        }
        MessageType message = new MessageType("schema", fields);
        List<Leaf> leaves = new ArrayList<>();
        for (ColumnDescriptor descriptor : message.getColumns()) {
            leaves.add(new Leaf(owners.get(leaves.size()), descriptor, physicals.get(leaves.size())));
        }
        return new ParquetSchema(columns, message, List.copyOf(leaves));
    }

    private static Type convert(
            String name,
            DataType type,
            Type.Repetition repetition,
            TimestampEncoding timestamps,
            List<Physical> physicals) {
        if (type instanceof StructType struct) {
            Types.GroupBuilder<GroupType> group = Types.optionalGroup();
            struct.fields()
                    .forEach(field ->
                            group.addField(convert(field.name(), field.type(), OPTIONAL, timestamps, physicals)));
            return group.named(name);
        }
        if (type instanceof ArrayType array) {
            return Types.optionalList()
                    .element(convert("element", array.element(), OPTIONAL, timestamps, physicals))
                    .named(name);
        }
        if (type instanceof MapType map) {
            return Types.optionalMap()
                    .key(convert("key", map.key(), REQUIRED, timestamps, physicals))
                    .value(convert("value", map.value(), OPTIONAL, timestamps, physicals))
                    .named(name);
        }
        Physical physical = Physical.of(type, timestamps);
        physicals.add(physical);
        Types.PrimitiveBuilder<PrimitiveType> leaf =
                Types.primitive(typeName(physical), repetition).as(annotation(type, physical));
        if (type instanceof DecimalType) {
            leaf.length(physical.width());
        }
        if (type == Primitive.FLOAT || type == Primitive.DOUBLE) {
            // Readers older than IEEE total order ignore the statistics of a column that has it.
            leaf.columnOrder(ColumnOrder.typeDefined());
        }
        return leaf.named(name);
    }

    public static PrimitiveTypeName typeName(Physical physical) {
        return switch (physical.kind()) {
            case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
            case INT32 -> PrimitiveTypeName.INT32;
            case INT64 -> PrimitiveTypeName.INT64;
            case FLOAT -> PrimitiveTypeName.FLOAT;
            case DOUBLE -> PrimitiveTypeName.DOUBLE;
            case INT96 -> PrimitiveTypeName.INT96;
            case FIXED_LONG, FIXED_BYTES -> PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
            case BYTES -> PrimitiveTypeName.BINARY;
        };
    }

    private static @Nullable LogicalTypeAnnotation annotation(DataType type, Physical physical) {
        if (type instanceof DecimalType decimal) {
            return LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision());
        }
        return switch (type instanceof Primitive primitive ? primitive : Primitive.STRING) {
            case STRING -> LogicalTypeAnnotation.stringType();
            case DATE -> LogicalTypeAnnotation.dateType();
            case TINYINT -> LogicalTypeAnnotation.intType(8, true);
            case SMALLINT -> LogicalTypeAnnotation.intType(16, true);
            case TIMESTAMP ->
                physical.kind() == Physical.Kind.INT96
                        ? null
                        : LogicalTypeAnnotation.timestampType(false, LogicalTypeAnnotation.TimeUnit.MICROS);
            default -> null;
        };
    }
}
