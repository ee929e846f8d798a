package dev.weir.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Columns and rows from one seed. Each leaf has its own share of nulls and of distinct values. */
public final class RandomTable {
    private static final List<String> LEAVES = List.of(
            "boolean",
            "int",
            "bigint",
            "float",
            "double",
            "date",
            "timestamp",
            "string",
            "binary",
            "decimal(4,1)",
            "decimal(18,6)",
            "decimal(38,10)");
    private static final double[] ODD_DOUBLES = {
        Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    public final StructType columns;
    public final List<List<Object>> rows = new ArrayList<>();
    private final SplittableRandom random;
    private final long seed;

    public RandomTable(long seed, int rowCount, boolean nested) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        List<Field> fields = new ArrayList<>();
        LEAVES.forEach(type -> fields.add(new Field("c" + fields.size(), DataType.parse(type))));
        for (int i = 0; nested && i < 4; i++) {
            fields.add(new Field("c" + fields.size(), type(3)));
        }
        columns = new StructType(fields);
        for (int i = 0; i < rowCount; i++) {
            rows.add(fields(columns, 1));
        }
    }

    private DataType type(int depth) {
        return switch (depth == 0 ? 3 : random.nextInt(depth == 3 ? 3 : 5)) {
            case 0 -> new ArrayType(type(depth - 1));
            case 1 -> new MapType(Primitive.STRING, type(depth - 1));
            case 2 -> StructType.of(new Field("a", type(depth - 1)), new Field("b", type(depth - 1)));
            default -> DataType.parse(LEAVES.get(random.nextInt(LEAVES.size())));
        };
    }

    private List<Object> fields(StructType type, long place) {
        List<Object> values = new ArrayList<>();
        type.fields().forEach(field -> values.add(value(field.type(), place * 31 + values.size())));
        return values;
    }

    private Object value(DataType type, long place) {
        SplittableRandom habits = new SplittableRandom(seed * 1009 + place);
        if (random.nextDouble() < new double[] {0, 0, 0.001, 0.3, 0.3, 0.99}[habits.nextInt(6)]) {
            return null;
        }
        if (type instanceof StructType struct) {
            return fields(struct, place);
        }
        if (type instanceof ArrayType array) {
            return Stream.generate(() -> value(array.element(), place * 31))
                    .limit(random.nextInt(4))
                    .toList();
        }
        if (type instanceof MapType map) {
            Map<Object, Object> entries = new LinkedHashMap<>();
            for (int i = random.nextInt(3); i > 0; i--) {
                entries.put("k" + i, value(map.value(), place * 31));
            }
            return entries;
        }
        long pick = habits.nextInt(5) == 0
                ? rows.size() / 50
                : random.nextLong(new long[] {1, 7, 3000, 30_000, 1L << 40}[habits.nextInt(5)]);
        return leaf(type, new SplittableRandom(pick + seed));
    }

    private static Object leaf(DataType type, SplittableRandom from) {
        if (type instanceof DecimalType decimal) {
            BigInteger digits = BigInteger.valueOf(from.nextLong()).multiply(BigInteger.valueOf(from.nextLong()));
            return new BigDecimal(digits.remainder(BigInteger.TEN.pow(decimal.precision())), decimal.scale());
        }
        double floating =
                from.nextInt(2000) == 0 ? ODD_DOUBLES[from.nextInt(ODD_DOUBLES.length)] : from.nextGaussian() * 1e6;
        return switch ((Primitive) type) {
            case BOOLEAN -> from.nextBoolean();
            case TINYINT, SMALLINT, INT -> (long) from.nextInt();
            case BIGINT -> from.nextLong();
            case FLOAT -> (float) floating;
            case DOUBLE -> floating;
            case DATE -> LocalDate.ofEpochDay(from.nextInt(-100_000, 100_000));
            case TIMESTAMP -> Instant.EPOCH.plus(from.nextLong(-(1L << 52), 1L << 52), ChronoUnit.MICROS);
            case STRING -> text(from);
            case BINARY -> text(from).getBytes(UTF_8);
        };
    }

    private static String text(SplittableRandom from) {
        int[] letters = "aab\0z é😀".codePoints().toArray();
        StringBuilder text = new StringBuilder(from.nextInt(4) == 0 ? "common prefix" : "");
        for (int i = from.nextInt(12); i > 0; i--) {
            text.appendCodePoint(letters[from.nextInt(letters.length)]);
        }
        return text.toString();
    }

    /** Text that is equal when the values are. */
    public static String describe(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(RandomTable::describe).toList().toString();
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(e -> e.getKey() + "=" + describe(e.getValue()))
                    .collect(joining(",", "{", "}"));
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }

    public List<String> described() {
        return rows.stream().map(RandomTable::describe).toList();
    }
}
