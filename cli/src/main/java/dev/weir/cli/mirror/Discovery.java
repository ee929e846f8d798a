package dev.weir.cli.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.weir.base.Failures;
import dev.weir.base.WeirException;
import dev.weir.cli.config.Binding;
import dev.weir.cli.config.ConfiguredTable;
import dev.weir.cli.config.TableEntries;
import dev.weir.cli.config.TableEntries.Candidate;
import dev.weir.cli.config.TableEntries.Open;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.keyed.TopicProbe;
import dev.weir.table.Table;
import dev.weir.table.Warehouse;
import dev.weir.table.definition.ChangeTable;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the topics that match open entries into tables. A topic that cannot be one holds back no other. */
public final class Discovery {
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
    private static final String OWN_ENTRY = "give the topic an entry of its own under tables, with another name";

    private final TableEntries entries;
    private final ConfiguredTables tables;
    private final Warehouse warehouse;
    private final KafkaAccess kafka;
    private final boolean lasting;
    private final Findings findings;
    /** For each topic, its candidates that are neither tables yet nor passed over for good. */
    private final Map<String, List<Candidate>> waiting = new HashMap<>();

    private final Set<TableName> given = new HashSet<>();
    private final SortedMap<String, String> refusals = new TreeMap<>();
    /** Null until the warehouse has been read. */
    private @Nullable Set<Open> usedBefore;

    /** @param lasting false to change nothing, and only see what a worker would do */
    public Discovery(
            TableEntries entries, ConfiguredTables tables, Warehouse warehouse, KafkaAccess kafka, boolean lasting) {
        this.entries = entries;
        this.tables = tables;
        this.warehouse = warehouse;
        this.kafka = kafka;
        this.lasting = lasting;
        this.findings = new Findings(kafka);
    }

    /** @param feeds is given each table's feed once, in this look or a later one */
    public void look(Consumer<TableFeed> feeds) throws IOException {
        if (entries.open().isEmpty()) {
            return;
        }
        if (usedBefore == null) {
            tables.load();
            usedBefore = entries.open().stream().filter(tables::hasBound).collect(toSet());
        }
        Set<String> topics = kafka.topics();
        waiting.keySet().retainAll(topics);
        findings.keepOnly(topics);
        topics.forEach(topic -> waiting.computeIfAbsent(topic, first -> new ArrayList<>(entries.candidates(topic))));
        refusals.clear();
        for (Candidate candidate : waiting()) {
            try {
                TableName name = TableName.parse(candidate.name());
                if (isBound(candidate, name)) {
                    give(candidate, name, feeds);
                }
            } catch (WeirException e) {
                // It is refused below, unless its topic turns out to be no table's.
            }
        }
        findings.read(waiting());
        Map<String, List<Candidate>> byName = waiting().stream()
                .filter(candidate -> findings.of(candidate) instanceof TopicProbe.Rows)
                .collect(groupingBy(candidate -> candidate.name().toLowerCase(Locale.ROOT)));
        for (Candidate candidate : waiting()) {
            try {
                decide(candidate, byName.getOrDefault(candidate.name().toLowerCase(Locale.ROOT), List.of()), feeds);
            } catch (WeirException e) {
                refusals.put(
                        candidate.topic(), "it does not land in " + candidate.name() + ": " + Failures.describe(e));
            }
        }
        for (Candidate candidate : waiting()) {
            if (!candidate.entry().isTemplate() && findings.of(candidate) == null) {
                noteEmpty(candidate);
            }
        }
        usedBefore = Set.copyOf(entries.open());
    }

    /** The table starts only once a record has shown its key, and must not then take that record for an old one. */
    private void noteEmpty(Candidate candidate) throws IOException {
        TableName name = TableName.parse(candidate.name());
        if (tables.knownBinding(name) == null) {
            tables.bind(name, new Binding(candidate.topic(), null, true), lasting);
        }
    }

    /** As of the last look: each topic that should be a table and is none, with the cause and the fix. */
    public SortedMap<String, String> refusals() {
        return refusals;
    }

    /** As of the last look. */
    public List<Open> entriesWithNoTopic() {
        return entries.open().stream()
                .filter(entry -> waiting.keySet().stream().noneMatch(entry::matches))
                .toList();
    }

    private List<Candidate> waiting() {
        return waiting.values().stream().flatMap(List::stream).toList();
    }

    private boolean isBound(Candidate candidate, TableName name) throws IOException {
        // An unbound topic is looked up in the store only once it has records.
        Binding binding = tables.knownBinding(name);
        return binding != null
                && (!candidate.entry().isTemplate()
                        || (!entries.giveTopics(name) && binding.topic().equals(candidate.topic())))
                && tables.bound(name) != null;
    }

    private void decide(Candidate candidate, List<Candidate> namesakes, Consumer<TableFeed> feeds) throws IOException {
        TopicProbe.Finding finding = findings.of(candidate);
        if (finding instanceof TopicProbe.Bookkeeping) {
            LOG.info("topic {} is Debezium's own, and makes no table", candidate.topic());
            settle(candidate);
        } else if (finding != null && isOverridden(candidate)) {
            if (!entries.name(candidate.topic())) {
                LOG.warn(
                        "topic {} does not land, since {} has an entry with other topics",
                        candidate.topic(),
                        candidate.name());
            }
            settle(candidate);
        } else if (finding instanceof TopicProbe.Unusable unusable) {
            if (!candidate.entry().isTemplate() || !entries.name(candidate.topic())) {
                throw new WeirException(unusable.reason());
            }
        } else if (finding instanceof TopicProbe.Rows rows) {
            try {
                give(candidate, bind(candidate, rows.key(), namesakes), feeds);
            } catch (Misnamed e) {
                if (!entries.name(candidate.topic())) {
                    throw new WeirException(e.getMessage() + "; " + OWN_ENTRY + ", or leave it out of topic_pattern");
                }
                settle(candidate);
            }
        }
    }

    private boolean isOverridden(Candidate candidate) {
        return candidate.entry().isTemplate()
                && entries.declared().keySet().stream()
                        .anyMatch(
                                name -> name.toString().equalsIgnoreCase(candidate.name()) && entries.giveTopics(name));
    }

    private TableName bind(Candidate candidate, @Nullable List<String> key, List<Candidate> namesakes)
            throws IOException, Misnamed {
        boolean templated = candidate.entry().isTemplate();
        TableName name = templated ? legalName(candidate.name()) : TableName.parse(candidate.name());
        Binding binding = tables.binding(name);
        boolean lacksKey = binding != null
                && binding.key() == null
                && key != null
                && (!templated || binding.topic().equals(candidate.topic()));
        if (binding == null || lacksKey) {
            Table changes = warehouse.changesOf(name);
            if (templated && !lacksKey) {
                requireVacant(candidate, changes == null ? warehouse.table(name) : changes, namesakes);
            }
            boolean late = binding != null
                    ? binding.isLate() && candidate.entry().matches(binding.topic())
                    : requireNonNull(usedBefore).stream()
                            .anyMatch(entry -> entry.isTemplate() == templated && entry.gives(candidate.topic(), name));
            binding = tables.bind(
                    name,
                    new Binding(candidate.topic(), key == null ? null : inKnownOrder(key, changes), late),
                    lasting);
            if (lasting && binding.topic().equals(candidate.topic())) {
                LOG.info(
                        "topic {} lands in {}{}",
                        candidate.topic(),
                        name,
                        key == null ? "" : key.isEmpty() ? ", with no key" : ", with key " + key);
            }
        }
        if (templated && !binding.topic().equals(candidate.topic())) {
            throw new Misnamed("that is the table of topic " + binding.topic());
        }
        return name;
    }

    private static TableName legalName(String text) throws Misnamed {
        TableName name;
        try {
            name = TableName.parse(text);
        } catch (WeirException e) {
            throw new Misnamed("a table's name has up to 128 letters, digits and underscores, and no underscore first");
        }
        if (ChangeTable.keyedTableOf(name) != null) {
            throw new Misnamed("that is the name of the change table of " + ChangeTable.keyedTableOf(name));
        }
        if (!ChangeTable.canServe(name)) {
            throw new Misnamed("the name leaves no room for that of its change table");
        }
        return name;
    }

    private void requireVacant(Candidate candidate, Table landing, List<Candidate> namesakes)
            throws IOException, Misnamed {
        Set<String> earlier = new TreeSet<>();
        landing.head().sources().values().stream().map(Source::topic).forEach(earlier::add);
        if (earlier.contains(candidate.topic())) {
            return;
        }
        if (!earlier.isEmpty()) {
            throw new Misnamed("that is the table of topic " + String.join(", ", earlier));
        }
        for (Candidate other : namesakes) {
            if (!other.equals(candidate) && !entries.name(other.topic())) {
                throw new Misnamed("topic " + other.topic() + " would have the same table");
            }
        }
    }

    /** A table that an entry with a written key made goes on under a template. */
    private static List<String> inKnownOrder(List<String> key, @Nullable Table changes) {
        TableDefinition definition = changes == null ? null : changes.lastSeen().definition();
        List<String> known = definition == null
                ? key
                : List.of(definition
                        .properties()
                        .getOrDefault(ChangeTable.KEY, "")
                        .split(","));
        return Set.copyOf(known).equals(Set.copyOf(key)) ? known : key;
    }

    private void give(Candidate candidate, TableName name, Consumer<TableFeed> feeds) throws IOException {
        ConfiguredTable table = tables.bound(name);
        if (table != null && table.feed() != null && given.add(name)) {
            feeds.accept(table.feed());
        }
        settle(candidate);
    }

    private void settle(Candidate candidate) {
        waiting.getOrDefault(candidate.topic(), new ArrayList<>()).remove(candidate);
    }

    /** The template's name for a topic is not legal, or is taken. */
    private static final class Misnamed extends Exception {
        private static final long serialVersionUID = 1;

        Misnamed(String why) {
            super(why);
        }
    }
}
