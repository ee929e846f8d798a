package dev.weir.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/** Lineitem as Debezium's PostgreSQL connector streams it: of 20 events, ten insert, nine update and one deletes. */
final class ChangeEvents {
    static final Schema KEY = connect(Workload.record("Key", "l_orderkey long, l_linenumber int"), "shop.lineitem.Key");

    private static final Schema ROW = row();
    private static final Schema SOURCE = connect(
            Workload.record(
                    "Source",
                    "version string, connector string, name string, ts_ms long, snapshot string?, db string, sequence string?,"
                            + " ts_us long?, ts_ns long?, schema string, table string, txId long?, lsn long?, xmin long?"),
            "io.debezium.connector.postgresql.Source");
    private static final Schema TRANSACTION =
            connect(Workload.record("block", "id string, total_order long, data_collection_order long"), "event.block");

    static final Schema ENVELOPE = connect(
            Schema.createRecord(
                    "Envelope",
                    null,
                    null,
                    false,
                    List.of(
                            new Schema.Field("before", optional(ROW)),
                            new Schema.Field("after", optional(ROW)),
                            new Schema.Field("source", SOURCE),
                            new Schema.Field("transaction", optional(TRANSACTION)),
                            new Schema.Field("op", Schema.create(Schema.Type.STRING)),
                            new Schema.Field("ts_ms", optional(Schema.create(Schema.Type.LONG))),
                            new Schema.Field("ts_us", optional(Schema.create(Schema.Type.LONG))),
                            new Schema.Field("ts_ns", optional(Schema.create(Schema.Type.LONG))))),
            "shop.lineitem.Envelope");

    record Event(GenericRecord key, GenericRecord envelope) {}

    private ChangeEvents() {}

    static Stream<Event> of(double scale) {
        AtomicLong numbers = new AtomicLong();
        return Workload.lineitem(scale).rows().get().map(item -> event(item, numbers.getAndIncrement()));
    }

    private static Event event(GenericRecord item, long number) {
        SplittableRandom random = new SplittableRandom(number);
        int kind = random.nextInt(20);
        String op = kind < 10 ? "c" : kind < 19 ? "u" : "d";
        GenericRecord row = new GenericData.Record(ROW);
        for (Schema.Field field : op.equals("d") ? KEY.getFields() : ROW.getFields()) {
            row.put(field.name(), item.get(field.name()));
        }
        long transaction = number / 8;
        long committed = 1_700_000_000_000_000L + transaction * 731;
        long sent = committed + 200_000 + number % 8 * 40 + random.nextInt(40);
        long lastCommit = 24_000_000 + transaction * 2400;
        long lsn = lastCommit + 64 + number % 8 * 280;
        GenericRecord source = Workload.row(
                SOURCE,
                "3.3.0.Final",
                "postgresql",
                "shop",
                committed / 1000,
                "false",
                "shop",
                "[\"" + lastCommit + "\",\"" + lsn + "\"]",
                committed,
                committed * 1000,
                "public",
                "lineitem",
                700 + transaction,
                lsn);
        return new Event(
                Workload.row(KEY, item.get("l_orderkey"), item.get("l_linenumber")),
                Workload.row(
                        ENVELOPE,
                        op.equals("d") ? row : null,
                        op.equals("d") ? null : row,
                        source,
                        null,
                        op,
                        sent / 1000,
                        sent,
                        sent * 1000));
    }

    private static Schema row() {
        List<Schema.Field> fields = Workload.lineitem(1).schema().getFields().stream()
                .map(field -> {
                    Schema type = field.schema().getLogicalType() == null
                            ? field.schema()
                            : connect(Schema.create(Schema.Type.INT), "io.debezium.time.Date");
                    return new Schema.Field(field.name(), KEY.getField(field.name()) == null ? optional(type) : type);
                })
                .toList();
        return connect(Schema.createRecord("Value", null, null, false, fields), "shop.lineitem.Value");
    }

    private static Schema optional(Schema type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    }

    private static Schema connect(Schema type, String name) {
        type.addProp("connect.name", name);
        return type;
    }

    /** Writes records as Connect's JSON converter does with {@code schemas.enable}. */
    static Function<GenericRecord, byte[]> json(Schema schema) {
        String head = "{\"schema\":" + describe(schema) + ",\"payload\":";
        return record -> (head + tree(record) + "}").getBytes(UTF_8);
    }

    private static ObjectNode tree(GenericRecord record) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (Schema.Field field : record.getSchema().getFields()) {
            Object value = record.get(field.pos());
            if (value instanceof GenericRecord inner) {
                object.set(field.name(), tree(inner));
            } else {
                object.putPOJO(field.name(), value);
            }
        }
        return object;
    }

    private static ObjectNode describe(Schema schema) {
        Schema type = schema.isUnion() ? schema.getTypes().get(1) : schema;
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        object.put(
                "type",
                switch (type.getType()) {
                    case RECORD -> "struct";
                    case INT -> "int32";
                    case LONG -> "int64";
                    default -> type.getName();
                });
        if (type.getType() == Schema.Type.RECORD) {
            ArrayNode fields = object.putArray("fields");
            type.getFields()
                    .forEach(field -> fields.add(describe(field.schema()).put("field", field.name())));
        }
        object.put("optional", schema.isUnion());
        return type.getProp("connect.name") == null ? object : object.put("name", type.getProp("connect.name"));
    }
}
