package dev.weir.cli.command;

import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.cli.config.RecordEncoding;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.ingest.kafka.FirstRecords;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.DebeziumTopic;
import dev.weir.ingest.keyed.TopicProbe;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a config that {@code weir init} writes for all the topics with one prefix. */
record TemplateDraft(KafkaAccess kafka, @Nullable SchemaRegistry schemas) {
    List<String> lines(String typed) {
        String start = typed.strip().replaceFirst("\\*$", "");
        List<String> topics = kafka.topics().stream()
                .filter(topic -> topic.startsWith(start))
                .sorted()
                .toList();
        // Whoever types pg means pg.orders, and not pg2.orders.
        String prefix = Stream.of(start + ".", start + "_", start + "-")
                .filter(longer -> topics.stream().anyMatch(topic -> topic.startsWith(longer)))
                .findFirst()
                .orElse(start);
        SortedMap<String, RecordPayload> first = new TreeMap<>();
        FirstRecords.read(
                kafka,
                kafka.ranges(topics.stream()
                        .filter(topic -> topic.startsWith(prefix))
                        .toList()),
                record -> {
                    if (record.length() > 0) {
                        first.put(record.topic(), record);
                    }
                    return record.length() > 0;
                });
        if (first.isEmpty()) {
            throw new WeirException(
                    "no topic that starts with " + start + " has a record; correct the prefix, or wait for the first");
        }
        for (RecordEncoding.Format format : RecordEncoding.formatsToTry(schemas)) {
            DocumentFormat rows = new RecordEncoding(format, null, null, null, FieldRules.DEFAULT).open(schemas);
            SortedMap<String, RecordPayload> ofTables = new TreeMap<>(first);
            ofTables.values()
                    .removeIf(record -> TopicProbe.isBookkeeping(rows, record)
                            || rows.widen(StructType.EMPTY, Set.of(), List.of(record))
                                            .size()
                                    == 0);
            if (!ofTables.isEmpty()) {
                List<Payload> sample = List.of(ofTables.values().iterator().next());
                DocumentFormat keys = new RecordEncoding(format, null, null, null, FieldRules.DEFAULT).open(schemas);
                DebeziumTopic debezium =
                        DebeziumTopic.recognise(rows, format == RecordEncoding.Format.AVRO ? keys : null, sample);
                return lines(prefix, ofTables.keySet(), format, debezium);
            }
        }
        throw new WeirException("the topics that start with " + start + " hold no rows in JSON"
                + (schemas == null
                        ? "; for Avro or Protobuf, add --registry URL"
                        : ", nor in Avro or Protobuf of this registry"));
    }

    private static List<String> lines(
            String prefix, Set<String> topics, RecordEncoding.Format format, @Nullable DebeziumTopic debezium) {
        List<String> lines = new ArrayList<>(List.of(
                "defaults:",
                "  format: " + format.name().toLowerCase(Locale.ROOT),
                "  max_age: 1m                     # a record shows after this long",
                "tables:",
                "  # " + Text.count(topics.size(), "topic")
                        + " now; later ones become tables too. An entry for one table overrides this."));
        // Debezium puts the source's schema between its prefix and the table.
        boolean hasSchemas = topics.stream().allMatch(topic -> topic.indexOf('.', prefix.length()) > 0);
        String quoted = prefix.replace(".", "\\.");
        String database = ColumnNames.legal(prefix).replaceAll("^_+|_+$", "");
        database = database.isEmpty() ? "default" : database;
        lines.add("  " + database + (hasSchemas ? "_{schema}" : "") + ".{name}:");
        lines.add("    topic_pattern: '" + quoted + (hasSchemas ? "(?<schema>[^.]+)\\." : "") + "(?<name>.+)'");
        if (debezium != null && debezium.enveloped()) {
            lines.add("    envelope: debezium            # the Kafka key gives each table's key");
        } else if (debezium != null) {
            lines.add("    # Debezium's events, flattened, which land as they are. For a row for each key, add key.");
        }
        if (debezium != null && !debezium.typed()) {
            lines.add(InitCommand.UNTYPED);
        }
        return lines;
    }
}
