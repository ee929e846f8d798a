package dev.weir.cli.config;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;

import dev.weir.base.WeirException;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.avro.AvroFormat;
import dev.weir.formats.registry.Framing;
import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.formats.schema.DocumentFormat;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.keyed.ChangeFormat;
import dev.weir.ingest.keyed.Keying;
import dev.weir.ingest.keyed.KeylessFormat;
import dev.weir.ingest.keyed.TopicProbe;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's section. */
final class TableKeys {
    static final Section SECTION = new Section();

    static final Setting<List<String>> TOPIC = SECTION.add(
            "topic",
            Kind.LIST,
            null,
            "The topic or topics that feed the table. A table that Kafka does not feed has none.");
    static final Setting<Pattern> TOPIC_PATTERN = SECTION.add(
            "topic_pattern",
            // Python and RE2 spell a named group with a P.
            Kind.scalar("regular expression", text -> Pattern.compile(text.replace("(?P<", "(?<"))),
            null,
            "In place of `topic`: every topic whose whole name matches, new ones too. Under a name such as `shop.{name}`, each topic gets [its own table](mirroring.md).");
    static final Setting<RecordEncoding.Format> FORMAT = SECTION.add(
            "format",
            Kind.choice(RecordEncoding.Format.class),
            null,
            "How the records are encoded: json, avro or protobuf.");
    static final Setting<Path> SCHEMA =
            SECTION.add("schema", Kind.FILE, null, "The Avro or Protobuf schema, where there is no registry.");
    static final Setting<String> MESSAGE =
            SECTION.add("message", Kind.TEXT, null, "The Protobuf message, if the schema has several.");
    static final Setting<Framing> FRAMING = SECTION.add(
            "framing",
            Kind.choice(Framing.class),
            null,
            "What precedes a record: a zero byte and a 4-byte id, a zero byte and an 8-byte id, or nothing. By default, whichever alone explains the records.");
    private static final Setting<StructType> COLUMNS = SECTION.add(
            "columns",
            Kind.map("name: Hive type", TableKeys::columns),
            null,
            "Other columns come from the schema, or are inferred. Removing one here leaves it in the table.");
    private static final Setting<List<PartitionKey>> PARTITION_BY = SECTION.add(
            "partition_by",
            Kind.map("name: expression", TableKeys::partitionKeys),
            null,
            "In order. An expression is a column or nested field `c`, `year(c)`, `month(c)`, `day(c)`, `hour(c)`, `format(c, 'MM')` or `bucket(16, c)`. `kafka_timestamp` is always available as `c`.");
    private static final Setting<ZoneId> TIME_ZONE = SECTION.add(
            "time_zone",
            Kind.scalar("zone", TableKeys::zone),
            "UTC",
            "For time partitions, and for timestamps that name no zone.");
    private static final Setting<Long> FILE_SIZE =
            SECTION.add("file_size", Kind.bytes(16L << 10, 2L << 30), "256MB", "A file closes at 90 to 100% of this.");
    private static final Setting<Duration> MAX_AGE =
            SECTION.add("max_age", Kind.DURATION, "5m", "A file closes when its first row has waited this long.");
    private static final Setting<Compression> COMPRESSION =
            SECTION.add("compression", Kind.choice(Compression.class), "snappy", "Hive 2.3 cannot read zstd.");

    private enum TableFormat {
        HIVE,
        ICEBERG
    }

    private static final Setting<TableFormat> TABLE_FORMAT = SECTION.add(
            "table_format",
            Kind.choice(TableFormat.class),
            "hive",
            "That of a new table: plain directories, or [Iceberg](iceberg.md).");
    private static final Setting<TimestampEncoding> TIMESTAMPS = SECTION.add(
            "timestamps",
            Kind.choice(TimestampEncoding.class),
            "int96",
            "`int64` has statistics, and needs Hive 4 or Impala 3.2.");
    private static final Setting<List<String>> SORT_BY =
            SECTION.add("sort_by", Kind.LIST, null, "Compaction sorts each partition by these columns.");
    private static final Setting<List<String>> BLOOM_FILTERS =
            SECTION.add("bloom_filters", Kind.LIST, null, "These columns get a bloom filter.");
    static final Setting<List<String>> KEY = SECTION.add(
            "key",
            Kind.LIST,
            null,
            "Makes a keyed table: one row for each value of these columns, the latest. A tombstone deletes it.");
    static final Setting<Envelope> ENVELOPE = SECTION.add(
            "envelope",
            Kind.choice(Envelope.class),
            null,
            "`debezium`, if the records are its change events, in JSON or Avro. With no `key`, the Kafka key gives it, and a table with no Kafka key is appended to.");
    static final Setting<String> VERSION = SECTION.add(
            "version",
            Kind.TEXT,
            null,
            "The integer or time column that orders a keyed table's changes. By default, Debezium's source position, or else the Kafka offset.");
    static final Setting<Duration> MAX_MERGE_WAIT = SECTION.add(
            "max_merge_wait",
            Kind.DURATION,
            null,
            "The longest that a keyed table's changes wait for a merge, whatever that costs in disk. By default merges are [paced](keyed-tables.md#cost).");
    private static final Setting<Duration> RETENTION = SECTION.add(
            "retention",
            Kind.DURATION,
            null,
            "Compaction drops time partitions that ended this long ago. By default all are kept.");
    static final Setting<Duration> KEEP_HISTORY = SECTION.add(
            "keep_history",
            Kind.DURATION,
            TableSettings.KEEP_HISTORY.toHours() + "h",
            "For how long a statement, a load or a retention pass can be [undone](undo.md). 0 keeps nothing.");
    static final Setting<Boolean> KAFKA_COLUMNS = SECTION.add(
            "kafka_columns",
            Kind.BOOLEAN,
            "false",
            "Adds `kafka_topic`, `kafka_partition`, `kafka_offset`, `kafka_timestamp`, `kafka_key` and `kafka_headers`.");
    private static final Setting<List<String>> INCLUDE =
            SECTION.add("include", Kind.LIST, null, "Only these fields become columns. `a.b` is a nested field.");
    static final Setting<Shaping.Formula> WHERE = SECTION.add(
            "where",
            new Kind<>("condition", ShapingKeys::where, Kind.TEXT.schema()),
            null,
            "Only the records for which this SQL condition is true land. See [shaping](shaping.md).");
    static final Setting<List<Shaping.Formula>> COMPUTED = SECTION.add(
            "computed",
            Kind.map("column: expression", ShapingKeys::computed),
            null,
            "More columns, in order. Each may use the record's fields, the Kafka columns and those before it.");
    static final Setting<List<String>> EXCLUDE = SECTION.add(
            "exclude",
            Kind.LIST,
            null,
            "These fields and computed columns are left out, after `where` and `computed` have read them. Their values are [kept nowhere](shaping.md#excluded-values).");
    static final Setting<Map<String, String>> RENAME = SECTION.add(
            "rename", Kind.map("field: column", Value::properties), null, "Gives a field's column another name.");
    private static final Setting<Map<String, TimeUnit>> EPOCH_UNITS = SECTION.add(
            "epoch_units",
            Kind.map("column: days, s, ms, us or ns", TableKeys::epochUnits),
            null,
            "The unit of numbers in a date or timestamp column. By default, the one that the column's first values suggest.");
    static final Setting<String> START_FROM = SECTION.add(
            "start_from",
            Kind.scalar("earliest, latest or a time", text -> text),
            "earliest",
            "Where a table that has read nothing yet starts. At a time, such as `2027-01-31T08:00:00Z`, each Kafka partition starts at its first record with that Kafka timestamp or a later one.");
    static final Setting<String> START_FROM_GROUP = SECTION.add(
            "start_from_group",
            Kind.TEXT,
            null,
            "In place of `start_from`: a consumer group, at whose offsets it starts.");
    private static final Setting<Double> MAX_DEAD_LETTER_SHARE = SECTION.add(
            "max_dead_letter_share",
            Kind.number(0, 1, false),
            "0.95",
            "The table stops when a larger share of its records fail. 1 never stops it.");

    static final Setting<Boolean> SHUFFLE = SECTION.add(
            "shuffle",
            Kind.BOOLEAN,
            "false",
            "Repartitions the records by table partition first, so that many workers write fewer and larger files.");
    private static final Setting<Double> SHUFFLE_PARTITIONS = SECTION.add(
            "shuffle_partitions",
            Kind.number(1, 1000, true),
            "12",
            "Partitions of the shuffle's topic, and so the most workers that write. It can grow, but not shrink.");

    /** Those that are mistakes in a table with no topic. */
    static final List<Setting<?>> OF_FEEDS =
            List.of(FORMAT, KEY, ENVELOPE, VERSION, MAX_MERGE_WAIT, SHUFFLE, WHERE, COMPUTED);

    enum Envelope {
        DEBEZIUM
    }

    private TableKeys() {}

    static TableSettings settings(TableName name, Given given) {
        TableSettings settings = new TableSettings(
                name,
                shaping(given).declaredOfTable(),
                given.getOr(PARTITION_BY, List.of()),
                given.get(TIME_ZONE),
                new WriteOptions(
                        given.get(FILE_SIZE),
                        given.get(COMPRESSION),
                        given.get(TIMESTAMPS),
                        columnNames(given, BLOOM_FILTERS)),
                columnNames(given, SORT_BY),
                given.find(RETENTION),
                given.get(TABLE_FORMAT) == TableFormat.ICEBERG,
                given.get(KEEP_HISTORY));
        for (PartitionKey key : settings.partitionBy()) {
            if (TableDefinition.typeAt(settings.columns(), key.columnPath()) != null) {
                // Any other column may come from the records.
                given.at(PARTITION_BY).check(() -> {
                    new TableDefinition(settings.columns().with(new Field(" ", Primitive.INT)), List.of(key))
                            .validate();
                    return key;
                });
            }
        }
        return settings;
    }

    static boolean hasTopics(Given given) {
        return given.has(TOPIC) || given.has(TOPIC_PATTERN);
    }

    /** Whether the Kafka key has yet to say if the table is keyed, and by what. */
    static boolean awaitsKey(Given given) {
        return given.has(ENVELOPE) && !given.has(KEY);
    }

    static TopicProbe probe(Given given, boolean hasRegistry, Supplier<@Nullable SchemaRegistry> registry) {
        RecordEncoding encoding = encoding(given, hasRegistry);
        return new TopicProbe(
                encoding.open(encoding.schema() == null ? registry.get() : null),
                keying(given, null, encoding, registry.get()));
    }

    /**
     * Null if Kafka does not feed the table.
     *
     * @param kafkaKey see {@link Keying}
     */
    static @Nullable TableFeed feed(
            TableSettings settings,
            Given given,
            @Nullable List<String> kafkaKey,
            boolean hasRegistry,
            Supplier<@Nullable SchemaRegistry> registry) {
        checkKeying(settings, given);
        checkShuffle(given);
        Shaping shaping = shaping(given);
        ShapingKeys.check(shaping, given);
        if (!hasTopics(given)) {
            if (given.has(FORMAT)) {
                throw given.place().error("there is a format but no topic; add topic or topic_pattern");
            }
            return null;
        }
        if (given.has(TOPIC) && given.has(TOPIC_PATTERN)) {
            throw given.at(TOPIC_PATTERN).error("there is a topic as well; remove one of the two");
        }
        List<String> topics = given.getOr(TOPIC, List.of()).stream().distinct().toList();
        if (given.has(TOPIC)
                && (topics.isEmpty() || !topics.stream().allMatch(topic -> topic.matches("[\\w.-]{1,249}")))) {
            throw given.at(TOPIC)
                    .error(
                            "a topic's name has only letters, digits, dots, hyphens and underscores; for a pattern, use topic_pattern");
        }
        if (given.get(MAX_AGE).isZero()) {
            throw given.at(MAX_AGE).error("0 would make a file of each record; use 1s or more");
        }
        RecordEncoding encoding = encoding(given, hasRegistry);
        if (given.has(SCHEMA)) {
            given.at(SCHEMA).check(() -> encoding.open(null));
        }
        Supplier<DocumentFormat> rows = () -> encoding.open(encoding.schema() == null ? registry.get() : null);
        Supplier<RecordFormat> records = rows::get;
        if (given.has(KEY)) {
            records = () -> new ChangeFormat(
                    settings, keying(given, kafkaKey, encoding, registry.get()), rows.get(), encoding.rules());
        } else if (given.has(ENVELOPE)) {
            records = () -> new KeylessFormat(rows.get(), encoding.rules());
        }
        return new TableFeed(
                given.has(KEY) ? given.at(KEY).check(() -> ChangeTable.settings(settings)) : settings,
                topics,
                given.find(TOPIC_PATTERN),
                records,
                given.get(MAX_AGE),
                given.get(KAFKA_COLUMNS),
                startFrom(given),
                given.get(MAX_DEAD_LETTER_SHARE),
                given.get(SHUFFLE) ? given.get(SHUFFLE_PARTITIONS).intValue() : 0,
                shaping);
    }

    private static StartFrom startFrom(Given given) {
        if (!given.has(START_FROM_GROUP)) {
            return given.at(START_FROM).check(() -> StartFrom.parse(given.get(START_FROM), given.get(TIME_ZONE)));
        }
        if (given.has(START_FROM)) {
            throw given.at(START_FROM).error("there is a start_from_group as well; remove one of the two");
        }
        return new StartFrom.Group(given.get(START_FROM_GROUP));
    }

    private static void checkShuffle(Given given) {
        if (given.get(SHUFFLE) && !hasTopics(given)) {
            throw given.at(SHUFFLE).error("there is no topic to shuffle; add topic or topic_pattern");
        }
        if (given.get(SHUFFLE) && (given.has(KEY) || given.has(ENVELOPE))) {
            throw given.at(SHUFFLE)
                    .error(
                            "a keyed table's changes land in order, in one partition, so it cannot shuffle; remove this");
        }
    }

    private static void checkKeying(TableSettings settings, Given given) {
        if (!given.has(KEY) && !given.has(ENVELOPE)) {
            for (Setting<?> setting : List.of(VERSION, MAX_MERGE_WAIT)) {
                if (given.has(setting)) {
                    throw given.at(setting).error("this is for a keyed table; add key: [column]");
                }
            }
            return;
        }
        if (!hasTopics(given)) {
            throw given.at(given.has(KEY) ? KEY : ENVELOPE)
                    .error("a keyed table needs a topic; add one, or change the table with MERGE in weir sql");
        }
        if (given.has(KEY) && given.get(KEY).isEmpty()) {
            throw given.at(KEY).error("there is no column; write key: [id]");
        }
        if (given.has(ENVELOPE) && given.get(FORMAT) == RecordEncoding.Format.PROTOBUF) {
            throw given.at(ENVELOPE)
                    .error("Debezium's events are read as json or avro; change the connector's converter");
        }
        if (given.has(KEY)
                && !given.get(KAFKA_COLUMNS)
                && settings.partitionBy().stream().anyMatch(key -> key.column().equals(PartitionKey.KAFKA_TIMESTAMP))) {
            throw given.at(PARTITION_BY)
                    .error("a keyed table is partitioned by its own columns; choose one, or set kafka_columns: true");
        }
    }

    private static Keying keying(
            Given given, @Nullable List<String> kafkaKey, RecordEncoding encoding, @Nullable SchemaRegistry registry) {
        boolean avro = encoding.format() == RecordEncoding.Format.AVRO;
        return new Keying(
                given.getOr(KEY, List.of()).stream()
                        .map(ColumnNames::legal)
                        .distinct()
                        .toList(),
                given.has(VERSION) ? ColumnNames.legal(given.get(VERSION)) : null,
                given.has(ENVELOPE),
                avro && registry != null ? AvroFormat.of(null, registry, encoding.framing(), FieldRules.DEFAULT) : null,
                kafkaKey);
    }

    private static RecordEncoding encoding(Given given, boolean hasRegistry) {
        RecordEncoding.Format format = given.get(FORMAT);
        for (Setting<?> setting : List.of(SCHEMA, FRAMING, MESSAGE)) {
            if (format == RecordEncoding.Format.JSON && given.has(setting)) {
                throw given.at(setting)
                        .error("JSON takes no " + setting.key() + "; remove it, and declare types under columns");
            }
        }
        if (format != RecordEncoding.Format.JSON && !given.has(SCHEMA) && !hasRegistry) {
            throw given.at(FORMAT)
                    .error("this format needs a schema; give the table schema: FILE, or set registry.url");
        }
        return new RecordEncoding(
                format,
                given.find(SCHEMA),
                given.find(MESSAGE),
                given.find(FRAMING),
                shaping(given).rules());
    }

    private static Shaping shaping(Given given) {
        FieldRules rules = new FieldRules(
                given.getOr(INCLUDE, List.of()),
                given.getOr(EXCLUDE, List.of()),
                given.getOr(RENAME, Map.of()),
                given.getOr(EPOCH_UNITS, Map.of()),
                given.get(TIME_ZONE));
        return Shaping.of(
                given.find(WHERE),
                given.getOr(COMPUTED, List.of()),
                rules,
                given.getOr(COLUMNS, StructType.EMPTY),
                List.of(
                        Stream.of(FORMAT, FRAMING)
                                .map(setting -> given.has(setting)
                                        ? given.at(setting).text().strip().toLowerCase(Locale.ROOT)
                                        : "")
                                .toList(),
                        Stream.of(SCHEMA, MESSAGE)
                                .map(setting ->
                                        given.has(setting) ? given.at(setting).text() : "")
                                .toList(),
                        rules.rename(),
                        rules.epochUnits(),
                        rules.timeZone()));
    }

    private static List<String> columnNames(Given given, Setting<List<String>> setting) {
        return given.getOr(setting, List.of()).stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
    }

    private static StructType columns(Value place) {
        List<Field> fields = new ArrayList<>();
        for (Value item : place.items()) {
            item.entries().forEach((name, type) -> {
                if (type.text().matches("[^)>]*[(<][^)>]*")) {
                    throw type.error("'" + type.text()
                            + "' is cut short, as happens at a comma between braces; put the type in quotes");
                }
                fields.add(new Field(ColumnNames.legal(name), type.check(() -> DataType.parse(type.text())), name));
            });
        }
        return new StructType(fields);
    }

    private static List<PartitionKey> partitionKeys(Value place) {
        List<PartitionKey> keys = new ArrayList<>();
        for (Value item : place.items()) {
            if (item.isMap()) {
                item.entries()
                        .forEach((name, expression) -> keys.add(expression.check(
                                () -> PartitionKey.parse(name, expression.isNull() ? name : expression.text()))));
            } else if (item.text().matches("\\w+")) {
                keys.add(PartitionKey.identity(item.text()));
            } else {
                throw item.error("this partition needs a name; write it as dt: " + item.text());
            }
        }
        if (keys.stream().map(PartitionKey::name).distinct().count() < keys.size()) {
            throw place.error("two partitions have one name; rename one");
        }
        return keys;
    }

    private static Map<String, TimeUnit> epochUnits(Value place) {
        Map<String, TimeUnit> units = new TreeMap<>(
                Map.of("days", DAYS, "s", SECONDS, "ms", MILLISECONDS, "us", MICROSECONDS, "ns", NANOSECONDS));
        units.putAll(Map.of("seconds", SECONDS, "millis", MILLISECONDS, "micros", MICROSECONDS, "nanos", NANOSECONDS));
        return place.entries().entrySet().stream()
                .collect(toMap(
                        entry -> entry.getKey().toLowerCase(Locale.ROOT),
                        entry -> Kind.choice(units).parser().apply(entry.getValue())));
    }

    private static ZoneId zone(String text) {
        String id = text.strip();
        try {
            return ZoneId.of(id.matches("(?i)utc|z") ? "UTC" : id);
        } catch (DateTimeException e) {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(id::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> new WeirException(
                            "'" + text + "' is not a time zone; write one such as UTC, Europe/Berlin or +05:30")));
        }
    }
}
