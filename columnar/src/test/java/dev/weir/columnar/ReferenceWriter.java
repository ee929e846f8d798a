package dev.weir.columnar;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;

/** Writes rows with parquet-avro. */
public final class ReferenceWriter {
    private ReferenceWriter() {}

    public static Path write(
            Path file,
            StructType columns,
            List<List<Object>> rows,
            UnaryOperator<AvroParquetWriter.Builder<Object>> settings)
            throws IOException {
        Schema schema = schema(columns, "r");
        Configuration conf = new Configuration(false);
        conf.setBoolean("parquet.avro.write-old-list-structure", false);
        try (ParquetWriter<Object> writer = settings.apply(AvroParquetWriter.builder(new LocalOutputFile(file))
                        .withSchema(schema)
                        .withDataModel(new GenericData())
                        .withConf(conf)
                        .withCompressionCodec(CompressionCodecName.SNAPPY))
                .build()) {
            for (List<Object> row : rows) {
                writer.write(datum(row, schema));
            }
        }
        return file;
    }

    private static Schema optional(DataType type, String name) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), schema(type, name));
    }

    private static Schema schema(DataType type, String name) {
        if (type instanceof StructType struct) {
            return Schema.createRecord(
                    name,
                    null,
                    null,
                    false,
                    struct.fields().stream()
                            .map(field -> new Schema.Field(field.name(), optional(field.type(), name + field.name())))
                            .toList());
        }
        if (type instanceof ArrayType array) {
            return Schema.createArray(optional(array.element(), name));
        }
        if (type instanceof MapType map) {
            return Schema.createMap(optional(map.value(), name));
        }
        if (type instanceof DecimalType decimal) {
            return LogicalTypes.decimal(decimal.precision(), decimal.scale())
                    .addToSchema(Schema.createFixed(name, null, null, decimal.byteLength()));
        }
        return switch ((Primitive) type) {
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP -> LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
            case BIGINT -> Schema.create(Schema.Type.LONG);
            case BINARY -> Schema.create(Schema.Type.BYTES);
            default -> Schema.create(Schema.Type.valueOf(((Primitive) type).name()));
        };
    }

    private static Object datum(Object value, Schema schema) {
        if (value == null) {
            return null;
        }
        return switch (schema.getType()) {
            case UNION -> datum(value, schema.getTypes().get(1));
            case RECORD -> {
                GenericRecord record = new GenericData.Record(schema);
                schema.getFields()
                        .forEach(field ->
                                record.put(field.pos(), datum(((List<?>) value).get(field.pos()), field.schema())));
                yield record;
            }
            case ARRAY ->
                ((List<?>) value)
                        .stream()
                                .map(element -> datum(element, schema.getElementType()))
                                .toList();
            case MAP -> {
                Map<Object, Object> map = new LinkedHashMap<>();
                ((Map<?, ?>) value).forEach((key, element) -> map.put(key, datum(element, schema.getValueType())));
                yield map;
            }
            case FIXED ->
                new Conversions.DecimalConversion().toFixed((BigDecimal) value, schema, schema.getLogicalType());
            case BYTES -> ByteBuffer.wrap((byte[]) value);
            case INT -> (int) (value instanceof LocalDate date ? date.toEpochDay() : (Long) value);
            case LONG ->
                value instanceof Instant time
                        ? time.getEpochSecond() * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND)
                        : value;
            default -> value;
        };
    }
}
