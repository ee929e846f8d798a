package dev.weir.cli.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.weir.base.Text;
import dev.weir.base.WeirException;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.RecordEncoding;
import dev.weir.cli.config.Secrets;
import dev.weir.cli.config.Spelling;
import dev.weir.cli.config.UsageException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.registry.RegistrySettings;
import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.keyed.DebeziumTopic;
import dev.weir.table.definition.PartitionKey;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(footer = "  weir init --bootstrap-server localhost:9092 --topic orders > weir.yaml")
public final class InitCommand extends WeirCommand {
    static final String UNTYPED =
            "    # The events have no schema, so dates, times and decimals land as counts and base64 unless you declare them.";

    private static final int SAMPLE = 10_000;

    @Option(names = "--bootstrap-server", required = true, paramLabel = "HOST:PORT", description = "A Kafka broker.")
    private String servers = "";

    @Option(names = "--topic", paramLabel = "TOPIC", description = "The topic to sample.")
    private @Nullable String topic;

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            description = "In place of --topic: a table for each topic that starts with this, later ones too.")
    private @Nullable String prefix;

    @Option(names = "--registry", paramLabel = "URL", description = "The schema registry, for Avro or Protobuf.")
    private @Nullable URI registry;

    @Option(names = "--metastore", paramLabel = "URI", description = "The Hive Metastore, as thrift://host:9083.")
    private @Nullable String metastore;

    @Option(
            names = "--property",
            paramLabel = "KEY=VALUE",
            description = "A Kafka client property. A secret is printed as a reference to the environment.")
    private Map<String, String> properties = new LinkedHashMap<>();

    /** The config's lines. */
    private final StringJoiner yaml = new StringJoiner("\n", "", "\n");

    @Override
    protected int run(Session session) {
        if ((topic == null) == (prefix == null || prefix.isBlank())) {
            throw new UsageException("give either --topic or --topic-prefix");
        }
        Map<String, String> kafka = new LinkedHashMap<>(Map.of("bootstrap.servers", servers));
        kafka.putAll(properties);
        yaml.add("# Every setting is in docs/config.md. Try this with: weir check")
                .add("kafka:");
        kafka.forEach((key, value) -> yaml.add("  " + key + ": " + scalar("kafka." + key, value)));
        KafkaAccess access = session.own(new KafkaAccess(kafka));
        if (topic != null && access.describe(topic) == null) {
            List<String> topics = access.topics().stream().sorted().limit(1000).toList();
            throw new WeirException("there is no topic " + topic + "; "
                    + (topics.isEmpty() ? "the cluster has none" : Spelling.suggest(topic, topics)));
        }
        if (registry != null) {
            yaml.add("registry:").add("  url: " + scalar("registry.url", registry.toString()));
        }
        yaml.add("warehouse: ./warehouse            # or s3a://, hdfs://, abfs://");
        yaml.add(
                metastore == null
                        ? "# metastore:\n#   uri: thrift://localhost:9083"
                        : "metastore:\n  uri: " + scalar("metastore.uri", metastore));
        SchemaRegistry schemas = registry == null ? null : SchemaRegistry.open(RegistrySettings.of(registry));
        if (topic != null) {
            describeTable(topic, access.sample(topic, SAMPLE), schemas);
        } else {
            new TemplateDraft(access, schemas).lines(requireNonNull(prefix)).forEach(yaml::add);
        }
        session.print(yaml::toString, () -> Json.of(Map.of("config", yaml.toString())));
        return DONE;
    }

    private void describeTable(String topic, List<Payload> sample, @Nullable SchemaRegistry schemas) {
        for (RecordEncoding.Format format : RecordEncoding.formatsToTry(schemas)) {
            RecordEncoding encoding = new RecordEncoding(format, null, null, null, FieldRules.DEFAULT);
            StructType columns = encoding.open(schemas).widen(StructType.EMPTY, Set.of(), sample);
            if (columns.size() > 0 || sample.isEmpty()) {
                DebeziumTopic debezium = DebeziumTopic.recognise(
                        encoding.open(schemas),
                        format == RecordEncoding.Format.AVRO ? encoding.open(schemas) : null,
                        sample);
                describeTopic(topic, format, sample.isEmpty());
                if (debezium == null || debezium.key().isEmpty()) {
                    if (debezium != null) {
                        yaml.add(
                                "    # Debezium's events with no key, which land as they are. For a row for each key, add key"
                                        + (debezium.enveloped() ? " and envelope." : "."));
                    }
                    describeColumns(columns, sample.size());
                    describeFiles(columns);
                } else {
                    describeKey(debezium);
                    describeColumns(debezium.columns(), sample.size());
                }
                return;
            }
        }
        throw new WeirException("the records of " + topic + " are not JSON objects"
                + (schemas == null
                        ? "; for Avro or Protobuf, add --registry URL"
                        : ", nor Avro or Protobuf of this registry; write the config by hand, with schema: FILE"));
    }

    private void describeTopic(String topic, RecordEncoding.Format format, boolean empty) {
        String table = ColumnNames.legal(topic).replaceFirst("^_+", "");
        yaml.add("tables:");
        yaml.add("  default." + (table.isEmpty() ? "events" : table) + ":");
        yaml.add("    topic: " + scalar("", topic));
        yaml.add("    format: " + format.name().toLowerCase(Locale.ROOT)
                + (empty ? "                  # a guess: the topic is empty" : ""));
    }

    private void describeKey(DebeziumTopic debezium) {
        List<String> key = debezium.key().stream()
                .map(name -> name.matches("[a-z_]\\w*") ? name : '"' + name + '"')
                .toList();
        yaml.add("    key: " + key + (debezium.enveloped() ? "\n    envelope: debezium" : ""));
        yaml.add("    max_age: 1m                   # a change shows after this long, and one merge");
        if (!debezium.typed()) {
            yaml.add(UNTYPED);
        }
    }

    private void describeColumns(StructType columns, int sampled) {
        if (sampled > 0) {
            yaml.add("    # From " + Text.count(sampled, "record")
                    + ". Weir finds these by itself; declare one to choose its type, such as decimal(12,2).");
            yaml.add("    # columns:");
            columns.fields().forEach(field -> yaml.add("    #   " + field.name() + ": " + field.type()));
        }
    }

    private void describeFiles(StructType columns) {
        String time = columns.fields().stream()
                .filter(field -> field.type() == Primitive.TIMESTAMP)
                .map(Field::name)
                .findFirst()
                .orElse(PartitionKey.KAFKA_TIMESTAMP);
        yaml.add("    partition_by:                 # cannot change once the table exists");
        yaml.add("      " + ColumnNames.unique("dt", name -> columns.indexOf(name) >= 0) + ": day(" + time + ")");
        yaml.add("    file_size: 256MB              # a file closes at this size,");
        yaml.add("    max_age: 5m                   # or when its first row has waited this long");
    }

    private static String scalar(String key, String value) {
        if (Secrets.add(key, value)) {
            return "${" + key.toUpperCase(Locale.ROOT).replaceAll("\\W", "_") + "}";
        }
        return value.matches("\\w[\\w.:/,-]*\\w") && !value.equalsIgnoreCase("null")
                ? value
                : TextNode.valueOf(value.replace("${", "$${")).toString();
    }
}
