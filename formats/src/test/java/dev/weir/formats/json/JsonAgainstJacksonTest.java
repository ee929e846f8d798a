package dev.weir.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Decoded;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Randoms;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JsonAgainstJacksonTest {
    private static final ObjectMapper JACKSON =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final List<DataType> LEAVES = List.of(
            Primitive.BIGINT,
            Primitive.DOUBLE,
            Primitive.STRING,
            Primitive.BOOLEAN,
            Primitive.DATE,
            Primitive.TIMESTAMP,
            new DecimalType(18, 4),
            new DecimalType(38, 6));

    @Test
    void readsWhatJacksonWritesInAnyOrderAndStyle() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            StructType columns = struct(random, 0);
            Decoded decoded = new Decoded(
                    JsonFormat.of(FieldRules.DEFAULT),
                    columns.fields().stream().map(Field::toString).collect(joining(",")));
            List<String> expected = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                Object row = value(random, columns);
                expected.add(Decoded.text(row));
                decoded.add(json(random, columns, row));
            }
            assertThat(decoded.text()).as("seed %d", seed).isEqualTo(expected);
        }
    }

    @Test
    void acceptsADamagedRecordOnlyIfJacksonDoes() throws IOException {
        int accepted = 0;
        for (int seed = 0; seed < 1_000; seed++) {
            Random random = new Random(seed);
            StructType columns = struct(random, 0);
            byte[] whole = json(random, columns, value(random, columns));
            for (int i = 0; i < 20; i++) {
                byte[] record = Randoms.damage(random, whole, "{}[]\",:\\0.e-+ nu");
                Decoded decoded = new Decoded(JsonFormat.of(FieldRules.DEFAULT), "").add(record);
                if (decoded.deadLetters.isEmpty()
                        || decoded.deadLetters.get(0).kind() == BadRecordException.Kind.MALFORMED) {
                    assertThat(decoded.rows.size() == 1)
                            .as("seed %d: %s", seed, new String(record, UTF_8))
                            .isEqualTo(isObject(record));
                    accepted += decoded.rows.size();
                }
            }
        }
        assertThat(accepted).isBetween(1_000, 19_000);
    }

    @Test
    void whatEarlierRecordsSuggestNeverChangesHowOneIsRead() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            StructType columns = struct(random, 0);
            byte[] whole = json(random, columns, value(random, columns));
            for (int i = 0; i < 10; i++) {
                byte[] record = Randoms.damage(random, whole, "{}[]\",:\\0.e-+ nu");
                Decoded fresh = new Decoded(JsonFormat.of(FieldRules.DEFAULT), columns).add(record);
                Decoded taught =
                        new Decoded(JsonFormat.of(FieldRules.DEFAULT), columns).add(whole, whole, whole, whole);
                taught.rows.clear();
                assertThat(outcome(taught.add(record)))
                        .as("seed %d: %s", seed, new String(record, UTF_8))
                        .isEqualTo(outcome(fresh));
            }
        }
    }

    private static String outcome(Decoded decoded) {
        return decoded.deadLetters.isEmpty() ? decoded.text().toString() : decoded.rejection();
    }

    private static boolean isObject(byte[] record) {
        try {
            return JACKSON.readTree(
                            UTF_8.newDecoder().decode(ByteBuffer.wrap(record)).toString())
                    .isObject();
        } catch (IOException e) {
            return false;
        }
    }

    private static StructType struct(Random random, int depth) {
        return new StructType(IntStream.rangeClosed(0, random.nextInt(8))
                .mapToObj(i -> new Field(
                        "f".repeat(1 + random.nextInt(random.nextInt(9) == 0 ? 90 : 18)) + i, type(random, depth + 1)))
                .toList());
    }

    private static DataType type(Random random, int depth) {
        return switch (depth > 3 ? 9 : random.nextInt(10)) {
            case 0 -> struct(random, depth);
            case 1 -> new ArrayType(type(random, depth + 1));
            case 2 -> new MapType(Primitive.STRING, type(random, depth + 1));
            default -> LEAVES.get(random.nextInt(LEAVES.size()));
        };
    }

    private static Object orNull(Random random, DataType type) {
        return random.nextInt(5) == 0 ? null : value(random, type);
    }

    private static Object value(Random random, DataType type) {
        if (type instanceof StructType struct) {
            return struct.fields().stream()
                    .map(field -> orNull(random, field.type()))
                    .toList();
        }
        if (type instanceof ArrayType array) {
            return IntStream.range(0, random.nextInt(4))
                    .mapToObj(i -> orNull(random, array.element()))
                    .toList();
        }
        if (type instanceof MapType map) {
            Map<String, Object> entries = new HashMap<>();
            IntStream.range(0, random.nextInt(random.nextInt(9) == 0 ? 20 : 3))
                    .forEach(i -> entries.put(Randoms.text(random), orNull(random, map.value())));
            return entries;
        }
        if (type instanceof DecimalType decimal) {
            BigInteger unscaled = new BigInteger(random.nextInt(decimal.fitsLong() ? 59 : 126), random);
            return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), decimal.scale());
        }
        return switch ((Primitive) type) {
            case BIGINT -> Randoms.number(random);
            case DOUBLE -> Randoms.finite(random);
            case BOOLEAN -> random.nextBoolean();
            case DATE -> LocalDate.ofEpochDay(random.nextInt(-700_000, 2_900_000));
            case TIMESTAMP ->
                Instant.EPOCH.plus(random.nextLong(-6 * (long) 1e16, 25 * (long) 1e16), ChronoUnit.MICROS);
            default -> Randoms.text(random);
        };
    }

    private static byte[] json(Random random, DataType type, Object value) throws IOException {
        ObjectWriter writer = random.nextInt(4) == 0 ? JACKSON.writerWithDefaultPrettyPrinter() : JACKSON.writer();
        return (random.nextInt(4) == 0 ? writer.with(JsonWriteFeature.ESCAPE_NON_ASCII) : writer)
                .writeValueAsString(tree(random, type, value))
                .getBytes(UTF_8);
    }

    private static Object tree(Random random, DataType type, Object value) {
        Map<Object, Object> object = new LinkedHashMap<>();
        if (value instanceof List<?> values && type instanceof StructType struct) {
            List<Integer> order = IntStream.range(0, struct.size()).boxed().collect(toCollection(ArrayList::new));
            if (random.nextBoolean()) {
                Collections.shuffle(order, random);
            }
            order.stream()
                    .filter(i -> values.get(i) != null || random.nextBoolean())
                    .forEach(i -> object.put(
                            struct.field(i).name(), tree(random, struct.field(i).type(), values.get(i))));
            return object;
        }
        if (value instanceof Map<?, ?> entries) {
            entries.forEach((key, each) -> object.put(key, tree(random, ((MapType) type).value(), each)));
            return object;
        }
        if (value instanceof List<?> elements) {
            return elements.stream()
                    .map(each -> tree(random, ((ArrayType) type).element(), each))
                    .toList();
        }
        return value instanceof Temporal || (value != null && random.nextInt(10) == 0) ? value.toString() : value;
    }
}
