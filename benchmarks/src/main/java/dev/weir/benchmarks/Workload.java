package dev.weir.benchmarks;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.LineItemGenerator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Rows to land. Each has a date, {@link #DATE}, to partition by. */
record Workload(String name, Schema schema, Supplier<Stream<GenericRecord>> rows) {
    static final String DATE = "l_shipdate";
    private static final String DAY = "{\"type\":\"int\",\"logicalType\":\"date\"}";
    private static final List<String> WORDS = List.of(
            "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima mike november oscar papa quebec romeo sierra tango"
                    .split(" "));

    static Workload lineitem(double scale) {
        return lineitem(scale, 1, 1);
    }

    /** TPC-H's, or one of its parts, counted from 1. */
    static Workload lineitem(double scale, int part, int parts) {
        Schema schema = record(
                "lineitem",
                "l_orderkey long, l_partkey long, l_suppkey long, l_linenumber int, l_quantity double, l_extendedprice double, l_discount double, l_tax double, l_returnflag string,"
                        + " l_linestatus string, l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct string, l_shipmode string, l_comment string");
        return new Workload(
                "lineitem",
                schema,
                () -> StreamSupport.stream(new LineItemGenerator(scale, part, parts).spliterator(), false)
                        .map(item -> row(
                                schema,
                                item.getOrderKey(),
                                item.getPartKey(),
                                item.getSupplierKey(),
                                item.getLineNumber(),
                                (double) item.getQuantity(),
                                item.getExtendedPrice(),
                                item.getDiscount(),
                                item.getTax(),
                                item.getReturnFlag(),
                                item.getStatus(),
                                item.getShipDate(),
                                item.getCommitDate(),
                                item.getReceiptDate(),
                                item.getShipInstructions(),
                                item.getShipMode(),
                                item.getComment())));
    }

    /** Orders with a customer, one to seven items, and a few labels. */
    static Workload nested(double scale) {
        Schema customer = record("customer", "id long, city string, vip boolean");
        Schema item = record("item", "sku long, quantity int, price double, note string?");
        Schema schema = SchemaBuilder.record("nested")
                .fields()
                .requiredLong("id")
                .name(DATE)
                .type(new Schema.Parser().parse(DAY))
                .noDefault()
                .name("customer")
                .type(customer)
                .noDefault()
                .name("items")
                .type(Schema.createArray(item))
                .noDefault()
                .name("labels")
                .type()
                .map()
                .values()
                .stringType()
                .noDefault()
                .endRecord();
        return generated(
                schema,
                2_000_000 * scale,
                (id, random) -> row(
                        schema,
                        id,
                        day(random),
                        row(customer, random.nextLong(150_000), text(random, 1), random.nextInt(9) == 0),
                        Stream.generate(() -> row(
                                        item,
                                        random.nextLong(200_000),
                                        random.nextInt(1, 50),
                                        random.nextInt(100_000) / 100.0,
                                        random.nextInt(4) == 0 ? text(random, 3) : null))
                                .limit(random.nextInt(1, 8))
                                .toList(),
                        new TreeMap<>(Map.of("channel", text(random, 1), "campaign", text(random, 2)))));
    }

    /** 200 optional columns, of which this share has a value. */
    static Workload wide(String name, double rows, double filled) {
        return wide(name, rows, filled, 200, Workload::day);
    }

    /** 2,000 columns, a tenth of them filled, on any of 1,000 days. */
    static Workload spread(double scale) {
        return wide("spread", 100_000 * scale, 0.1, 2000, random -> random.nextInt(9000, 10_000));
    }

    private static Workload wide(
            String name, double rows, double filled, int columns, ToIntFunction<SplittableRandom> day) {
        List<String> types = List.of("long", "double", "string", "int");
        Schema schema = record(
                name,
                DATE + " date, "
                        + IntStream.range(1, columns)
                                .mapToObj(i -> "c" + i + " " + types.get(i % 4) + "?")
                                .collect(joining(", ")));
        return generated(schema, rows, (id, random) -> {
            GenericRecord row = row(schema, day.applyAsInt(random));
            for (int i = 1; i < columns; i++) {
                int number = random.nextInt(2 << (i % 23));
                if (random.nextDouble() < filled) {
                    row.put(
                            i,
                            i % 4 == 0
                                    ? (Object) (long) number
                                    : i % 4 == 1
                                            ? (Object) (number / 100.0)
                                            : i % 4 == 2 ? text(random, 1 + i % 3) : (Object) number);
                }
            }
            return row;
        });
    }

    /** Messages of about 2 KB. */
    static Workload longStrings(double scale) {
        Schema schema = record("long_strings", "id long, " + DATE + " date, body string");
        return generated(
                schema,
                400_000 * scale,
                (id, random) -> row(schema, id, day(random), text(random, random.nextInt(50, 600))));
    }

    private static Workload generated(
            Schema schema, double count, BiFunction<Long, SplittableRandom, GenericRecord> row) {
        return new Workload(
                schema.getName(),
                schema,
                () -> LongStream.range(0, (long) count).mapToObj(id -> row.apply(id, new SplittableRandom(id))));
    }

    /** Fields as {@code name type}, with a question mark after the type of an optional one. */
    static Schema record(String name, String fields) {
        return Schema.createRecord(
                name,
                null,
                null,
                false,
                Stream.of(fields.split(", "))
                        .map(field -> {
                            String type = field.split("[ ?]")[1];
                            String json = type.equals("date") ? DAY : "\"" + type + "\"";
                            return new Schema.Field(
                                    field.split(" ")[0],
                                    new Schema.Parser().parse(field.endsWith("?") ? "[\"null\"," + json + "]" : json));
                        })
                        .toList());
    }

    static GenericRecord row(Schema schema, @Nullable Object... values) {
        GenericRecord row = new GenericData.Record(schema);
        for (int i = 0; i < values.length; i++) {
            row.put(i, values[i]);
        }
        return row;
    }

    /** In the seven years of TPC-H. */
    private static int day(SplittableRandom random) {
        return random.nextInt(8036, 10_561);
    }

    private static String text(SplittableRandom random, int words) {
        return random.ints(words, 0, WORDS.size()).mapToObj(WORDS::get).collect(joining(" "));
    }
}
