package dev.weir.cli.config;

import static java.util.Objects.requireNonNull;

import dev.weir.formats.registry.SchemaRegistry;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.keyed.TopicProbe;
import dev.weir.keyed.MergePace;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The entries under {@code tables}, over the defaults. An entry is <i>open</i> if it needs a {@link Binding} to be
 * complete: a template, or one that takes its key from Kafka.
 */
public final class TableEntries {
    /** Kafka's, a registry's, and Debezium's heartbeats. */
    private static final Pattern INTERNAL_TOPICS = Pattern.compile("__.*|_schemas|_confluent.*");

    private static final TableName ANY = new TableName("any", "table");

    /** An entry that is open. */
    public final class Open {
        private final String label;
        private final Given own;
        private final Pattern topics;
        private final @Nullable NameTemplate template;

        private Open(String label, Given own, TableFeed feed, boolean isTemplate) {
            this.label = label;
            this.own = own;
            this.topics = feed.subscription();
            this.template = isTemplate ? own.place().check(() -> new NameTemplate(label, topics)) : null;
        }

        public boolean isTemplate() {
            return template != null;
        }

        public boolean matches(String topic) {
            return topics.matcher(topic).matches()
                    && !(isTemplate() && INTERNAL_TOPICS.matcher(topic).matches());
        }

        /** Whether it leads from this topic to this table. */
        public boolean gives(String topic, TableName name) {
            return matches(topic) && (template == null ? label.equals(name.toString()) : template.gives(topic, name));
        }

        /** For one thread. */
        public TopicProbe newProbe() {
            return TableKeys.probe(Layers.complete(own, defaults), hasRegistry, registry);
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /**
     * A table that a topic would feed.
     *
     * @param name need not be legal
     * @param entry says how to read the topic
     */
    public record Candidate(String topic, String name, Open entry) {}

    private final Given defaults;
    private final Duration grace;
    private final boolean hasRegistry;
    private final Supplier<@Nullable SchemaRegistry> registry;
    private final Map<TableName, ConfiguredTable> declared = new LinkedHashMap<>();
    private final List<Open> templates = new ArrayList<>();
    private final Map<TableName, Open> awaitingKeys = new LinkedHashMap<>();
    /** Entries with no topic, over each template that could give them one. */
    private final Map<TableName, Map<Open, Open>> overrides = new HashMap<>();

    private final List<Pattern> namedTopics = new ArrayList<>();

    TableEntries(
            Map<String, Value> entries,
            Given defaults,
            Duration grace,
            boolean hasRegistry,
            Supplier<@Nullable SchemaRegistry> registry) {
        this.defaults = defaults;
        this.grace = grace;
        this.hasRegistry = hasRegistry;
        this.registry = registry;
        TableKeys.SECTION.settings().forEach(defaults::find);
        entries.forEach((key, place) -> {
            if (NameTemplate.isOne(key)) {
                templates.add(template(key, TableKeys.SECTION.read(place)));
            }
        });
        entries.forEach((key, place) -> {
            if (!NameTemplate.isOne(key)) {
                addTable(place.check(() -> TableName.parse(key)), TableKeys.SECTION.read(place));
            }
        });
    }

    private Open template(String key, Given own) {
        Given given = Layers.complete(own, defaults);
        if (!given.has(TableKeys.TOPIC_PATTERN)) {
            throw own.place()
                    .error("a name with braces needs a topic_pattern with a named group, such as events\\.(?<name>.+)");
        }
        return new Open(key, own, requireNonNull(table(ANY, given, null).feed()), true);
    }

    private void addTable(TableName name, Given typed) {
        if (declared.containsKey(name)) {
            throw typed.place().error("this table is given twice; remove one");
        }
        Given own = typed;
        List<String> topics = typed.getOr(TableKeys.TOPIC, List.of());
        for (Open open : templates) {
            NameTemplate template = requireNonNull(open.template);
            if (topics.size() == 1 && template.gives(topics.get(0), name)) {
                own = Layers.over(typed, open.own);
                break;
            }
            if (!TableKeys.hasTopics(typed) && template.couldGive(name)) {
                overrides
                        .computeIfAbsent(name, first -> new LinkedHashMap<>())
                        .put(open, template(open.label, Layers.over(typed, open.own)));
            }
        }
        Given given = Layers.complete(own, defaults);
        ConfiguredTable table = overrides.containsKey(name) ? unfed(name, given) : table(name, given, null);
        TableFeed feed = table.feed();
        if (feed != null) {
            namedTopics.add(feed.subscription());
        }
        if (feed != null && TableKeys.awaitsKey(given)) {
            awaitingKeys.put(name, new Open(name.toString(), own, feed, false));
            table = unfed(name, given);
        }
        declared.put(name, table);
    }

    private static ConfiguredTable unfed(TableName name, Given given) {
        return new ConfiguredTable(TableKeys.settings(name, given), null, null);
    }

    private ConfiguredTable table(TableName name, Given given, @Nullable List<String> kafkaKey) {
        TableSettings settings = TableKeys.settings(name, given);
        TableFeed feed = TableKeys.feed(settings, given, kafkaKey, hasRegistry, registry);
        boolean keyed = feed != null && !feed.table().name().equals(name);
        return new ConfiguredTable(
                settings, feed, keyed ? new MergePace(grace, given.find(TableKeys.MAX_MERGE_WAIT)) : null);
    }

    /** The tables that the file names, in its order. One whose entry is open has no feed here. */
    public Map<TableName, ConfiguredTable> declared() {
        return Collections.unmodifiableMap(declared);
    }

    /** Of a table that has no entry. How long deleted rows stay is a rule for the whole warehouse. */
    public TableSettings unlisted(TableName name) {
        return TableSettings.defaults(name, defaults.get(TableKeys.KEEP_HISTORY));
    }

    public List<Open> open() {
        List<Open> open = new ArrayList<>(templates);
        open.addAll(awaitingKeys.values());
        return open;
    }

    public boolean readKafka() {
        return !templates.isEmpty() || !namedTopics.isEmpty();
    }

    /** Whether an entry that is no template reads the topic. */
    public boolean name(String topic) {
        return namedTopics.stream().anyMatch(topics -> topics.matcher(topic).matches());
    }

    /** Whether the table's own entry gives it topics, so that no template does. */
    public boolean giveTopics(TableName name) {
        return declared.containsKey(name) && !overrides.containsKey(name);
    }

    public boolean couldBind(TableName name) {
        return giveTopics(name)
                ? awaitingKeys.containsKey(name)
                : ChangeTable.keyedTableOf(name) == null
                        && templates.stream()
                                .anyMatch(open -> requireNonNull(open.template).couldGive(name));
    }

    /** Of two that would have one name, the first in the file. */
    public List<Candidate> candidates(String topic) {
        Map<String, Candidate> candidates = new LinkedHashMap<>();
        awaitingKeys.forEach((name, open) -> {
            if (open.matches(topic)) {
                candidates.put(name.toString(), new Candidate(topic, name.toString(), open));
            }
        });
        for (Open open : templates) {
            String name = open.matches(topic) ? requireNonNull(open.template).nameFor(topic) : null;
            if (name != null) {
                Open entry = overrides.entrySet().stream()
                        .filter(override -> override.getKey().toString().equalsIgnoreCase(name))
                        .map(override -> override.getValue().getOrDefault(open, open))
                        .findFirst()
                        .orElse(open);
                candidates.putIfAbsent(name.toLowerCase(Locale.ROOT), new Candidate(topic, name, entry));
            }
        }
        return List.copyOf(candidates.values());
    }

    /**
     * Null if no open entry leads from the binding's topic to this table, or if it needs a key that the binding lacks.
     *
     * @throws UsageException if the entry does not suit a table with this key
     */
    public @Nullable ConfiguredTable bind(TableName name, Binding binding) {
        Open entry = giveTopics(name)
                ? awaitingKeys.get(name)
                : candidates(binding.topic()).stream()
                        .filter(candidate -> candidate.name().equalsIgnoreCase(name.toString()))
                        .map(Candidate::entry)
                        .findFirst()
                        .orElse(null);
        if (entry == null) {
            return null;
        }
        Given given = Layers.complete(entry.own, defaults);
        if (entry.isTemplate()) {
            given = given.without(TableKeys.TOPIC_PATTERN).with(TableKeys.TOPIC, binding.topic());
        }
        List<String> kafkaKey = TableKeys.awaitsKey(given) ? binding.key() : null;
        if (kafkaKey == null && TableKeys.awaitsKey(given)) {
            return null;
        }
        ConfiguredTable table = table(name, kafkaKey == null ? given : Layers.withKey(given, kafkaKey), kafkaKey);
        TableFeed feed = requireNonNull(table.feed());
        // A group cannot have read a topic that came later, and its end is already past its first records.
        return binding.isLate() && !(feed.startFrom() instanceof StartFrom.Time)
                ? new ConfiguredTable(
                        table.settings(), feed.with(StartFrom.EARLIEST, feed.maxDeadLetterShare()), table.pace())
                : table;
    }
}
