package dev.weir.formats.avro;

import dev.weir.formats.Randoms;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;

/** Random schemas and data, and the rows that they should become. */
final class RandomAvro {
    private static final List<String> PRIMITIVES =
            List.of("boolean", "int", "long", "float", "double", "string", "bytes");

    private final Random random;
    private int names;

    RandomAvro(int seed) {
        random = new Random(seed);
    }

    Schema record(int depth) {
        return Schema.createRecord(
                "R" + names++,
                null,
                null,
                false,
                IntStream.rangeClosed(0, random.nextInt(6))
                        .mapToObj(i -> new Schema.Field("f" + i, anySchema(depth + 1)))
                        .toList());
    }

    private Schema anySchema(int depth) {
        Map<String, Schema> branches = new LinkedHashMap<>();
        for (int i = random.nextInt(3); i >= 0; i--) {
            Schema branch = i > 0 && random.nextBoolean() ? Schema.create(Schema.Type.NULL) : plainSchema(depth);
            branches.putIfAbsent(branch.getName(), branch);
        }
        List<Schema> shuffled = new ArrayList<>(branches.values());
        Collections.shuffle(shuffled, random);
        return shuffled.size() == 1 && random.nextBoolean() ? shuffled.get(0) : Schema.createUnion(shuffled);
    }

    private Schema plainSchema(int depth) {
        return switch (random.nextInt(depth > 3 ? 3 : 0, 12)) {
            case 0 -> record(depth);
            case 1 -> Schema.createArray(anySchema(depth + 1));
            case 2 -> Schema.createMap(anySchema(depth + 1));
            case 3 -> Schema.createEnum("E" + names++, null, null, List.of("A", "BB", "CCC"));
            case 4 -> Schema.createFixed("F" + names++, null, null, 1 + random.nextInt(20));
            default -> AvroRecords.schema("'" + PRIMITIVES.get(random.nextInt(PRIMITIVES.size())) + "'");
        };
    }

    Object datum(Schema schema) {
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> random.nextBoolean();
            case INT -> (int) Randoms.number(random);
            case LONG -> Randoms.number(random);
            case FLOAT -> Float.intBitsToFloat(random.nextInt());
            case DOUBLE -> Randoms.finite(random);
            case STRING -> Randoms.text(random);
            case BYTES -> ByteBuffer.wrap(Randoms.bytes(random, random.nextInt(20)));
            case FIXED -> new GenericData.Fixed(schema, Randoms.bytes(random, schema.getFixedSize()));
            case ENUM ->
                new GenericData.EnumSymbol(schema, schema.getEnumSymbols().get(random.nextInt(3)));
            case UNION ->
                datum(schema.getTypes().get(random.nextInt(schema.getTypes().size())));
            case RECORD ->
                AvroRecords.row(
                        schema,
                        schema.getFields().stream()
                                .map(field -> datum(field.schema()))
                                .toArray());
            case ARRAY ->
                IntStream.range(0, random.nextInt(6))
                        .mapToObj(i -> datum(schema.getElementType()))
                        .toList();
            case MAP -> {
                Map<String, Object> map = new HashMap<>();
                IntStream.range(0, random.nextInt(4))
                        .forEach(i -> map.put(Randoms.text(random), datum(schema.getValueType())));
                yield map;
            }
        };
    }

    static Object asRow(Schema schema, Object datum) {
        if (datum == null) {
            return null;
        }
        return switch (schema.getType()) {
            case BYTES -> Arrays.copyOf(((ByteBuffer) datum).array(), ((ByteBuffer) datum).remaining());
            case FIXED -> ((GenericFixed) datum).bytes();
            case RECORD ->
                schema.getFields().stream()
                        .map(field -> asRow(field.schema(), ((GenericRecord) datum).get(field.pos())))
                        .toList();
            case ARRAY ->
                ((List<?>) datum)
                        .stream()
                                .map(element -> asRow(schema.getElementType(), element))
                                .toList();
            case MAP -> {
                Map<Object, Object> map = new HashMap<>();
                ((Map<?, ?>) datum).forEach((key, value) -> map.put(key, asRow(schema.getValueType(), value)));
                yield map;
            }
            case UNION -> {
                Schema taken = schema.getTypes().get(GenericData.get().resolveUnion(schema, datum));
                List<Object> fields = schema.getTypes().stream()
                        .filter(branch -> !branch.isNullable())
                        .map(branch -> branch.equals(taken) ? asRow(taken, datum) : null)
                        .toList();
                yield fields.size() == 1 ? fields.get(0) : fields;
            }
            default -> datum;
        };
    }
}
