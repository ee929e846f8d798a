package dev.weir.formats.avro;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** What an Avro value means: its type, refined by a logical type or by Debezium's name for one. */
enum AvroKind {
    NULL,
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BYTES,
    ENUM,
    RECORD,
    ARRAY,
    MAP,
    UNION,
    DECIMAL,
    BIG_DECIMAL,
    UUID_BYTES,
    DURATION,
    DATE,
    TIME,
    TIMESTAMP,
    LOCAL_TIMESTAMP,
    TIMESTAMP_TEXT;

    private static final Map<String, String> DEBEZIUM = Map.of(
            "io.debezium.time.Date", "date",
            "io.debezium.time.Time", "time-millis",
            "io.debezium.time.Timestamp", "timestamp-millis",
            "io.debezium.time.MicroTimestamp", "timestamp-micros",
            "io.debezium.time.NanoTimestamp", "timestamp-nanos",
            "io.debezium.time.ZonedTimestamp", "timestamp-text");

    /** A logical type that is unknown, or on the wrong type, is ignored, as the specification asks. */
    static AvroKind of(Schema schema) {
        return switch (schema.getType()) {
            case NULL -> NULL;
            case BOOLEAN -> BOOLEAN;
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
            case ENUM -> ENUM;
            case RECORD -> RECORD;
            case ARRAY -> ARRAY;
            case MAP -> MAP;
            case UNION -> UNION;
            case STRING -> logicalName(schema).equals("timestamp-text") ? TIMESTAMP_TEXT : STRING;
            case INT ->
                switch (logicalName(schema)) {
                    case "date" -> DATE;
                    case "time-millis" -> TIME;
                    default -> INT;
                };
            case LONG ->
                switch (logicalName(schema)) {
                    case "time-micros" -> TIME;
                    case "timestamp-millis", "timestamp-micros", "timestamp-nanos" -> TIMESTAMP;
                    case "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos" -> LOCAL_TIMESTAMP;
                    default -> LONG;
                };
            case BYTES, FIXED -> ofBytes(schema);
        };
    }

    private static AvroKind ofBytes(Schema schema) {
        int size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
        return switch (logicalName(schema)) {
            case "decimal" -> schema.getLogicalType() instanceof LogicalTypes.Decimal ? DECIMAL : BYTES;
            case "big-decimal" -> size < 0 ? BIG_DECIMAL : BYTES;
            case "uuid" -> size == 16 ? UUID_BYTES : BYTES;
            case "duration" -> size == 12 ? DURATION : BYTES;
            default -> BYTES;
        };
    }

    /** Of a date, time or timestamp. */
    static TimeUnit unit(Schema schema) {
        String name = logicalName(schema);
        return switch (name.substring(name.lastIndexOf('-') + 1)) {
            case "millis" -> TimeUnit.MILLISECONDS;
            case "micros" -> TimeUnit.MICROSECONDS;
            case "nanos" -> TimeUnit.NANOSECONDS;
            default -> TimeUnit.DAYS;
        };
    }

    private static String logicalName(Schema schema) {
        String name = schema.getProp("logicalType");
        return name != null ? name : DEBEZIUM.getOrDefault(String.valueOf(schema.getProp("connect.name")), "");
    }
}
