package dev.weir.table.definition;

import static java.util.stream.Collectors.toSet;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger holds of a table's shape.
 *
 * @param columns a row's columns, with those that a partition key replaces
 * @param timeZone the zone in which time partitions begin and end
 * @param properties facts that a feature keeps with the table
 */
public record TableDefinition(
        StructType columns, List<PartitionKey> partitionBy, ZoneId timeZone, Map<String, String> properties) {
    /** The property of a table whose files are its owner's, and outlive it. */
    public static final String ATTACHED = "attached";

    /** The property that is {@code iceberg} for an Iceberg table, and absent for a Hive table. */
    public static final String FORMAT = "format";
    /** The property of a table in which a directory is a partition only once the metastore lists it. */
    public static final String LISTED_ONLY = "listedOnly";

    public TableDefinition {
        partitionBy = List.copyOf(partitionBy);
        timeZone = timeZone.normalized();
        properties = Map.copyOf(properties);
    }

    public TableDefinition(StructType columns, List<PartitionKey> partitionBy) {
        this(columns, partitionBy, ZoneOffset.UTC, Map.of());
    }

    public TableDefinition withColumns(StructType newColumns) {
        return new TableDefinition(newColumns, partitionBy, timeZone, properties);
    }

    public TableDefinition withProperties(Map<String, String> newProperties) {
        return new TableDefinition(columns, partitionBy, timeZone, newProperties);
    }

    /** @param value null removes it */
    public TableDefinition withProperty(String key, @Nullable String value) {
        Map<String, String> changed = new HashMap<>(properties);
        changed.compute(key, (same, old) -> value);
        return withProperties(changed);
    }

    /** A property that is a number, or 0 if there is none. */
    public long number(String property) {
        return Long.parseLong(properties.getOrDefault(property, "0"));
    }

    public boolean isIceberg() {
        return properties.containsKey(FORMAT);
    }

    public TableDefinition asIceberg() {
        return withProperty(FORMAT, "iceberg");
    }

    /** The two formats put a row in different buckets. */
    public List<PartitionKey> buckets() {
        return partitionBy.stream()
                .filter(key -> key.transform() == PartitionKey.Transform.BUCKET)
                .toList();
    }

    public boolean isAttached() {
        return "true".equals(properties.get(ATTACHED));
    }

    /** Whether a row's other columns decide the key's value, as they do for {@code day(ts)}. */
    public boolean isComputed(PartitionKey key) {
        return !key.replacesColumn() && typeAt(columns, key.columnPath()) != null;
    }

    /** The columns as queries see them, with partition columns last. */
    public StructType queryColumns() {
        return new StructType(Stream.concat(dataColumns().fields().stream(), partitionColumns().fields().stream())
                .toList());
    }

    /** The columns in the files, in the metastore's order. */
    public StructType dataColumns() {
        return columns.without(partitionBy.stream()
                .filter(PartitionKey::replacesColumn)
                .map(PartitionKey::name)
                .collect(toSet()));
    }

    /** Those that a catalog lists as columns, and not as partition keys. */
    public StructType listedColumns() {
        return isIceberg() ? columns : dataColumns();
    }

    public StructType partitionColumns() {
        List<Field> fields = new ArrayList<>();
        for (PartitionKey key : partitionBy) {
            DataType type = switch (key.transform()) {
                case IDENTITY -> sourceType(key);
                case YEAR, BUCKET -> Primitive.INT;
                case MONTH, DAY, HOUR, FORMAT -> Primitive.STRING;
            };
            fields.add(new Field(key.name(), type));
        }
        return new StructType(fields);
    }

    /** The type of the column that a key reads. */
    public DataType sourceType(PartitionKey key) {
        DataType type = typeAt(columns, key.columnPath());
        if (type != null) {
            return type;
        }
        if (key.column().equals(PartitionKey.KAFKA_TIMESTAMP)) {
            return Primitive.TIMESTAMP;
        }
        throw new WeirException("partition '" + key + "' reads " + key.column() + ", which is not among the columns "
                + columns.names() + "; correct the name, or declare the column");
    }

    public static @Nullable DataType typeAt(StructType columns, List<String> path) {
        DataType type = columns;
        for (String name : path) {
            Field field = type instanceof StructType struct ? struct.find(name) : null;
            type = field == null ? null : field.type();
        }
        return type;
    }

    /** @throws WeirException unless a table can be made from this definition */
    public void validate() {
        for (PartitionKey key : partitionBy) {
            DataType type = sourceType(key);
            if (key.isTime() && type != Primitive.TIMESTAMP && type != Primitive.DATE) {
                throw new WeirException("partition '" + key + "' needs a timestamp or date, but " + key.column()
                        + " is " + type + "; declare it as timestamp, or use kafka_timestamp");
            }
            if (type.isNested() || (type == Primitive.BINARY && key.transform() != PartitionKey.Transform.BUCKET)) {
                throw new WeirException("partition '" + key + "' reads a column of type " + type
                        + "; partition by text, a number, a boolean or a time");
            }
            if (isIceberg()) {
                requireTransform(key, type);
            }
            if (!key.replacesColumn() && columns.has(key.name())) {
                throw new WeirException(
                        "partition '" + key + "' has the name of a column; give the partition another name");
            }
        }
        var unused = partitionColumns();
        if (dataColumns().size() == 0) {
            throw new WeirException("the table has no column other than its partitions; add one");
        }
    }

    private void requireTransform(PartitionKey key, DataType type) {
        Stream<PartitionKey> ofItsColumn =
                partitionBy.stream().filter(other -> other.column().equals(key.column()));
        String problem = null;
        if (key.transform() == PartitionKey.Transform.FORMAT) {
            problem = "use year, month, day or hour";
        } else if (typeAt(columns, key.columnPath()) == null) {
            problem = "it must read a column; set kafka_columns";
        } else if (key.isTime() && type == Primitive.TIMESTAMP && !timeZone.equals(ZoneOffset.UTC)) {
            problem = "its days begin in UTC; remove time_zone";
        } else if (key.isTime() && ofItsColumn.filter(PartitionKey::isTime).count() > 1) {
            problem = "one time partition of a column is enough; keep the finest";
        } else if (key.transform() == PartitionKey.Transform.HOUR && type == Primitive.DATE) {
            problem = "a date has no hour; use day";
        } else if (key.transform() == PartitionKey.Transform.BUCKET
                && List.of(Primitive.BOOLEAN, Primitive.FLOAT, Primitive.DOUBLE).contains(type)) {
            problem = "it has no buckets of a " + type;
        }
        if (problem != null) {
            throw new WeirException("Iceberg has no partition '" + key + "': " + problem);
        }
    }

    /** Whether files written under the older definition are right under this one. */
    public boolean onlyAppendsTo(TableDefinition older) {
        return partitionBy.equals(older.partitionBy)
                && timeZone.equals(older.timeZone)
                && Columns.onlyAppends(older.columns, columns);
    }
}
