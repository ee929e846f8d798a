package dev.weir.cli.config;

import dev.weir.formats.registry.RegistrySettings;
import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.sync.MetastoreSettings;
import dev.weir.table.definition.CatalogLimits;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A config file, checked. Reading it opens no connection. */
public final class Config {
    static final Section ROOT = new Section();
    private static final Section METASTORE_SECTION = new Section();
    private static final Section METRICS_SECTION = new Section();

    private static final Setting<Map<String, String>> KAFKA =
            ROOT.add("kafka", Kind.PROPERTIES, null, "Any Kafka client property; `bootstrap.servers` is required.");
    private static final Setting<String> WAREHOUSE = ROOT.add(
            "warehouse",
            new Kind<>("directory or URI", Config::location, Map.of("type", "string")),
            "./warehouse",
            "Where tables lie: a directory, `s3a://`, `hdfs://`, `abfs://` or `gs://`.");
    private static final Setting<Map<String, String>> HADOOP =
            ROOT.add("hadoop", Kind.PROPERTIES, null, "Any Hadoop property.");
    private static final Setting<Path> SCRATCH = ROOT.add(
            "scratch",
            new Kind<>("directory", value -> value.resolve(value.text()), Map.of("type", "string")),
            null,
            "Local disk to spill to. By default, Java's temporary directory.");
    private static final Setting<Given> REGISTRY =
            ROOT.nest("registry", RegistryKeys.SECTION, "The schema registry, for Avro and Protobuf.");
    private static final Setting<Given> METASTORE =
            ROOT.nest("metastore", METASTORE_SECTION, "The Hive Metastore. Without one, tables are only directories.");
    private static final Setting<Given> METRICS =
            ROOT.nest("metrics", METRICS_SECTION, "Where services answer `/metrics`, `/healthz` and `/readyz`.");
    private static final Setting<Given> DEFAULTS = ROOT.nest(
            "defaults",
            TableKeys.SECTION,
            "Any key of a table, for each entry under `tables` that does not set it. `keep_history` also holds for the tables that have no entry. A key with no value in an entry turns its default off. A default for another kind of table, such as `format` for one with no topic, is passed over.");
    private static final Setting<Map<String, Value>> TABLES = ROOT.nestEach(
            "tables",
            TableKeys.SECTION,
            "One section for each `database.table`, which lands in `<warehouse>/database.db/table`. A name with braces is a [template](mirroring.md).");

    private static final Setting<List<String>> METASTORE_URI = METASTORE_SECTION.add(
            "uri",
            Kind.LIST,
            null,
            "`thrift://host:9083`, `glue://REGION`, or an [Iceberg REST catalog's](iceberg.md#catalogs) address. With several Thrift servers, Weir fails over.");
    private static final Setting<Duration> GRACE = METASTORE_SECTION.add(
            "grace",
            Kind.DURATION,
            "1h",
            "Longer than the longest query: how long files stay after the metastore has stopped pointing at them.");
    private static final Setting<Map<String, String>> METASTORE_PROPERTIES = METASTORE_SECTION.add(
            "properties", Kind.PROPERTIES, null, "The client's [settings](metastore.md), such as Kerberos and TLS.");
    private static final Setting<Double> MAX_TYPE_LENGTH = METASTORE_SECTION.add(
            "max_type_length",
            Kind.number(100, 100_000_000, true),
            "32672",
            "The most characters that it holds in a column's type. A longer type is refused before rows land.");
    private static final Setting<Boolean> IGNORES_CASE = METASTORE_SECTION.add(
            "ignores_case",
            Kind.BOOLEAN,
            "false",
            "Whether its database takes `p=EU` and `p=eu` for one partition. The later spelling is then refused before rows land.");
    private static final Setting<String> HOST =
            METRICS_SECTION.add("host", Kind.TEXT, "127.0.0.1", "`0.0.0.0` lets other machines in.");
    private static final Setting<Double> PORT = METRICS_SECTION.add(
            "port",
            Kind.number(0, 65_535, true),
            "9404",
            "0 picks a free port. So does the default if it is taken; a port that you set must be free.");

    private final Given root;
    private final Map<String, String> kafka;
    private final @Nullable RegistrySettings registrySettings;
    private final @Nullable MetastoreSettings metastore;
    private final CatalogLimits catalogLimits;
    private final TableEntries tables;
    private @Nullable SchemaRegistry registry;

    private Config(Given root) {
        this.root = root;
        kafka = root.has(KAFKA) ? ClientProperties.check(root.at(KAFKA), root.get(KAFKA)) : Map.of();
        registrySettings = root.has(REGISTRY) ? RegistryKeys.read(root.get(REGISTRY)) : null;
        metastore = root.has(METASTORE) ? metastore(root.get(METASTORE)) : null;
        catalogLimits = root.has(METASTORE)
                ? CatalogLimits.ofHive(
                        root.get(METASTORE).get(MAX_TYPE_LENGTH).intValue(),
                        root.get(METASTORE).get(IGNORES_CASE))
                : CatalogLimits.NONE;
        tables = new TableEntries(
                root.get(TABLES),
                root.get(DEFAULTS),
                metastore == null ? Duration.ZERO : metastore.grace(),
                registrySettings != null,
                this::registry);
        root.get(METRICS).get(PORT);
        root.get(WAREHOUSE);
        root.find(HADOOP);
        if (tables.readKafka()) {
            kafka();
        }
    }

    /** @throws UsageException naming the file, the key and the fix */
    public static Config read(Path file, Map<String, String> environment) {
        Value value = Value.read(file, environment);
        Secrets.findIn(value);
        return new Config(ROOT.read(value));
    }

    private static MetastoreSettings metastore(Given given) {
        List<URI> uris = new ArrayList<>();
        for (String text : given.get(METASTORE_URI)) {
            if (text.matches("glue://[a-z]{2,4}(-[a-z]+)+-\\d+/?|https?://[^\\s@]+")
                    && given.get(METASTORE_URI).size() == 1) {
                uris.add(given.at(METASTORE_URI).check(() -> URI.create(text)));
                continue;
            }
            if (!text.matches("(thrift://)?[^/\\s]+:\\d{1,5}/?")) {
                throw given.at(METASTORE_URI)
                        .error(
                                "'" + text
                                        + "' is not a metastore's address; write it as thrift://host:9083, or give one such as glue://eu-west-1 or https://host/catalog");
            }
            uris.add(given.at(METASTORE_URI)
                    .check(() -> URI.create(text.startsWith("thrift://") ? text : "thrift://" + text)));
        }
        Duration grace = given.get(GRACE);
        Map<String, String> properties = given.getOr(METASTORE_PROPERTIES, Map.of());
        return given.at(METASTORE_PROPERTIES).check(() -> new MetastoreSettings(uris, grace, properties));
    }

    private static String location(Value value) {
        String text = value.text().strip();
        if (text.matches("(?i)s3n?://.*")) {
            throw value.error("Hadoop calls S3 s3a; write s3a:" + text.substring(text.indexOf('/')));
        }
        return text.matches("\\w+:/.*") ? text : value.resolve(text).toString();
    }

    public Path file() {
        return root.place().file();
    }

    public String warehouse() {
        return root.get(WAREHOUSE);
    }

    public Map<String, String> hadoop() {
        return root.getOr(HADOOP, Map.of());
    }

    public Path scratch() {
        return root.getOr(SCRATCH, Path.of(System.getProperty("java.io.tmpdir")));
    }

    public boolean hasKafka() {
        return !kafka.isEmpty();
    }

    /** @throws UsageException if there is none */
    public Map<String, String> kafka() {
        if (kafka.isEmpty()) {
            throw root.place().error("kafka is missing; add it, with bootstrap.servers: host:port under it");
        }
        return kafka;
    }

    public synchronized @Nullable SchemaRegistry registry() {
        if (registry == null && registrySettings != null) {
            registry = root.at(REGISTRY).check(() -> SchemaRegistry.open(registrySettings));
        }
        return registry;
    }

    public @Nullable MetastoreSettings metastore() {
        return metastore;
    }

    public CatalogLimits catalogLimits() {
        return catalogLimits;
    }

    public boolean setsMetricsPort() {
        return root.get(METRICS).has(PORT);
    }

    public InetSocketAddress metricsAddress() {
        return new InetSocketAddress(
                root.get(METRICS).get(HOST), root.get(METRICS).get(PORT).intValue());
    }

    public TableEntries tables() {
        return tables;
    }
}
