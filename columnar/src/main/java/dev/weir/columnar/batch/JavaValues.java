package dev.weir.columnar.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A vector's values as Java objects, for cold paths: Boolean, Long (every integer type), Float, Double, BigDecimal,
 * LocalDate, Instant, String, byte[], List (an array's elements or a struct's fields) and Map.
 */
public final class JavaValues {
    private JavaValues() {}

    public static List<@Nullable Object> row(Batch batch, int row) {
        return getAll(batch.vectors, row);
    }

    public static void addRow(Batch batch, List<?> values) {
        setAll(batch.vectors, batch.size++, values);
    }

    public static @Nullable Object get(Vector vector, int position) {
        if (!vector.present[position]) {
            return null;
        }
        if (vector instanceof StructVector struct) {
            return getAll(struct.fields, position);
        }
        if (vector instanceof ListVector list) {
            return getList(list, list.starts[position], list.starts[position] + list.lengths[position]);
        }
        LeafVector leaf = (LeafVector) vector;
        return getLeaf(leaf, leaf.values[position]);
    }

    /** The caller has checked that the value fits the vector's type. */
    public static void set(Vector vector, int position, @Nullable Object value) {
        if (value == null) {
            vector.setNull(position);
        } else if (vector instanceof StructVector struct) {
            struct.present[position] = true;
            setAll(struct.fields, position, (List<?>) value);
        } else if (vector instanceof ListVector list) {
            List<?> elements = value instanceof Map<?, ?> map
                    ? map.entrySet().stream()
                            .map(e -> Arrays.asList(e.getKey(), e.getValue()))
                            .toList()
                    : (List<?>) value;
            int start = list.addElements(elements.size());
            for (int i = 0; i < elements.size(); i++) {
                set(list.elements, start + i, elements.get(i));
            }
            list.set(position, start, elements.size());
        } else {
            LeafVector leaf = (LeafVector) vector;
            leaf.set(position, toLong(leaf, value));
        }
    }

    private static List<@Nullable Object> getAll(Vector[] vectors, int position) {
        List<@Nullable Object> values = new ArrayList<>(vectors.length);
        for (Vector vector : vectors) {
            values.add(get(vector, position));
        }
        return values;
    }

    private static void setAll(Vector[] vectors, int position, List<?> values) {
        for (int i = 0; i < vectors.length; i++) {
            set(vectors[i], position, values.get(i));
        }
    }

    private static Object getList(ListVector list, int from, int to) {
        if (list.type instanceof MapType) {
            Vector[] entry = ((StructVector) list.elements).fields;
            Map<Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = from; i < to; i++) {
                map.put(requireNonNull(get(entry[0], i)), get(entry[1], i));
            }
            return map;
        }
        List<@Nullable Object> elements = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            elements.add(get(list.elements, i));
        }
        return elements;
    }

    private static Object getLeaf(LeafVector leaf, long value) {
        if (leaf.type instanceof DecimalType decimal) {
            return decimal.fitsLong()
                    ? BigDecimal.valueOf(value, decimal.scale())
                    : new BigDecimal(new BigInteger(leaf.heap.copyOf(value)), decimal.scale());
        }
        return switch (leaf.type instanceof Primitive primitive ? primitive : Primitive.STRING) {
            case BOOLEAN -> value != 0;
            case TINYINT, SMALLINT, INT, BIGINT -> value;
            case FLOAT -> Float.intBitsToFloat((int) value);
            case DOUBLE -> Double.longBitsToDouble(value);
            case DATE -> LocalDate.ofEpochDay(value);
            case TIMESTAMP -> Instant.EPOCH.plus(value, ChronoUnit.MICROS);
            case STRING -> new String(leaf.heap.bytes, ByteHeap.start(value), ByteHeap.length(value), UTF_8);
            case BINARY -> leaf.heap.copyOf(value);
        };
    }

    /** The value as the vector would hold it. */
    public static long toLong(LeafVector leaf, Object value) {
        if (leaf.type instanceof DecimalType decimal) {
            BigInteger unscaled = ((BigDecimal) value).setScale(decimal.scale()).unscaledValue();
            return decimal.fitsLong() ? unscaled.longValueExact() : leaf.heap.append(signExtend(unscaled, decimal));
        }
        return switch (leaf.type instanceof Primitive primitive ? primitive : Primitive.STRING) {
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            case TINYINT, SMALLINT, INT, BIGINT -> ((Number) value).longValue();
            case FLOAT -> Float.floatToRawIntBits((Float) value);
            case DOUBLE -> Double.doubleToRawLongBits((Double) value);
            case DATE -> ((LocalDate) value).toEpochDay();
            case TIMESTAMP -> micros((Instant) value);
            case STRING -> leaf.heap.append(((String) value).getBytes(UTF_8));
            case BINARY -> leaf.heap.append((byte[]) value);
        };
    }

    private static long micros(Instant instant) {
        return Math.multiplyExact(instant.getEpochSecond(), 1_000_000L) + instant.getNano() / 1000;
    }

    private static byte[] signExtend(BigInteger unscaled, DecimalType decimal) {
        byte[] minimal = unscaled.toByteArray();
        byte[] bytes = new byte[decimal.byteLength()];
        Arrays.fill(bytes, (byte) (unscaled.signum() < 0 ? -1 : 0));
        System.arraycopy(minimal, 0, bytes, bytes.length - minimal.length, minimal.length);
        return bytes;
    }
}
