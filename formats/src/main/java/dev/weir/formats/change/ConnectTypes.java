package dev.weir.formats.change;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.schema.ColumnNames;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;

/** Kafka Connect's and Debezium's types as Hive's, and their values in the spelling that the JSON format reads. */
final class ConnectTypes {
    static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
    static final String PRECISION = "connect.decimal.precision";
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final int MAX_SCALE = 1000;

    private ConnectTypes() {}

    private static String logicalName(JsonNode schema) {
        String name = schema.path("name").asText();
        return name.startsWith("io.debezium.") || name.startsWith("org.apache.kafka.connect.data.")
                ? name.substring(name.lastIndexOf('.') + 1)
                : "";
    }

    static DataType type(JsonNode schema) {
        return switch (logicalName(schema)) {
            case "Date", "IsoDate" -> Primitive.DATE;
            case "Timestamp", "MicroTimestamp", "NanoTimestamp", "ZonedTimestamp", "IsoTimestamp" ->
                Primitive.TIMESTAMP;
            // Hive has no time of day, and no decimal whose scale varies.
            case "Time", "MicroTime", "NanoTime", "VariableScaleDecimal" -> Primitive.STRING;
            case "Decimal" -> {
                int scale = schema.path("parameters").path("scale").asInt();
                int precision = schema.path("parameters").path(PRECISION).asInt(DecimalType.MAX_PRECISION);
                yield precision < 1 || precision > DecimalType.MAX_PRECISION || scale < 0 || scale > precision
                        ? Primitive.STRING
                        : new DecimalType(precision, scale);
            }
            default -> plainType(schema);
        };
    }

    private static DataType plainType(JsonNode schema) {
        return switch (schema.path("type").asText()) {
            case "boolean" -> Primitive.BOOLEAN;
            case "int8" -> Primitive.TINYINT;
            case "int16" -> Primitive.SMALLINT;
            case "int32" -> Primitive.INT;
            case "int64" -> Primitive.BIGINT;
            case "float", "float32" -> Primitive.FLOAT;
            case "double", "float64" -> Primitive.DOUBLE;
            case "bytes" -> Primitive.BINARY;
            case "array" -> new ArrayType(type(schema.path("items")));
            case "map" -> new MapType(Primitive.STRING, type(schema.path("values")));
            case "struct" -> {
                StructType struct = StructType.EMPTY;
                for (JsonNode field : schema.path("fields")) {
                    String source = field.path("field").asText();
                    struct = struct.with(
                            new Field(ColumnNames.unique(source, struct.names()::contains), type(field), source));
                }
                yield struct.size() == 0 ? Primitive.STRING : struct;
            }
            default -> Primitive.STRING;
        };
    }

    /** A schema's defaults are never applied: a null stays null. */
    static JsonNode plain(JsonNode value, JsonNode schema) throws IOException {
        if (value.isNull() || value.isMissingNode()) {
            return value;
        }
        String name = logicalName(schema);
        if (name.equals("Decimal") && !value.isNumber()) {
            return decimal(value, schema.path("parameters").path("scale").asInt());
        }
        if (name.equals("VariableScaleDecimal")) {
            return decimal(value.path("value"), value.path("scale").asInt());
        }
        if (value.isIntegralNumber() && value.canConvertToLong()) {
            ChronoUnit unit = name.startsWith("Micro")
                    ? ChronoUnit.MICROS
                    : name.startsWith("Nano") ? ChronoUnit.NANOS : ChronoUnit.MILLIS;
            return switch (name) {
                case "Date" -> date(value);
                case "Timestamp", "MicroTimestamp", "NanoTimestamp" ->
                    NODES.textNode(Instant.EPOCH.plus(value.longValue(), unit).toString());
                case "Time", "MicroTime", "NanoTime" -> NODES.textNode(time(Duration.of(value.longValue(), unit)));
                default -> value;
            };
        }
        if (value instanceof ArrayNode array) {
            ArrayNode copy = NODES.arrayNode();
            for (JsonNode element : array) {
                copy.add(plain(element, schema.path("items")));
            }
            return copy;
        }
        if (!value.isObject()) {
            return value;
        }
        ObjectNode copy = NODES.objectNode();
        for (Map.Entry<String, JsonNode> member : value.properties()) {
            copy.set(
                    member.getKey(),
                    schema.has("values") ? plain(member.getValue(), schema.get("values")) : member.getValue());
        }
        for (JsonNode field : schema.path("fields")) {
            String member = field.path("field").asText();
            if (value.has(member)) {
                copy.set(member, plain(value.get(member), field));
            }
        }
        return copy;
    }

    /** With no schema, only a column's declared type tells that a number counts days, or that text is a decimal's bytes. */
    static JsonNode plainFor(JsonNode value, Field column) throws IOException {
        if (column.type() == Primitive.DATE && value.isInt()) {
            return date(value);
        }
        if (!(column.type() instanceof DecimalType decimal)
                || !value.isTextual()
                || !value.asText().matches("([A-Za-z0-9+/=]{4})+")) {
            return value;
        }
        if (!value.asText().matches("\\d+")) {
            return decimal(value, decimal.scale());
        }
        if (decimal.scale() > 0) {
            throw new IOException(
                    column.name() + " is \"" + value.asText()
                            + "\", which may be digits or base64; turn the converter's schemas on, or set decimal.format to NUMERIC");
        }
        return value;
    }

    private static JsonNode date(JsonNode days) {
        return NODES.textNode(LocalDate.ofEpochDay(days.longValue()).toString());
    }

    /** MySQL's times run beyond a day, and below zero. */
    private static String time(Duration time) {
        Duration size = time.abs();
        String fraction = BigDecimal.valueOf(size.toNanosPart(), 9)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
        return String.format(
                Locale.ROOT,
                "%s%02d:%02d:%02d%s",
                time.isNegative() ? "-" : "",
                size.toHours(),
                size.toMinutesPart(),
                size.toSecondsPart(),
                fraction);
    }

    private static JsonNode decimal(JsonNode bytes, int scale) throws IOException {
        byte[] unscaled = bytes.binaryValue();
        if (unscaled == null
                || unscaled.length == 0
                || unscaled.length > MAX_SCALE
                || Math.abs((long) scale) > MAX_SCALE) {
            throw new IOException("a decimal has no digits, or too many");
        }
        return NODES.textNode(new BigDecimal(new BigInteger(unscaled), scale).toPlainString());
    }
}
