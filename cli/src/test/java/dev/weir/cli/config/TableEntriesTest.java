package dev.weir.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.page.Compression;
import dev.weir.ingest.feed.StartFrom;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableEntriesTest {
    private static final TableName ORDERS = TableName.parse("shop.orders");
    private static final Binding BY_ID = new Binding("pg.public.orders", List.of("id"), false);
    private static final String TEMPLATE = """
            defaults: {format: json, max_age: 1m}
            tables:
              shop.{name}:
                topic_pattern: pg\\.public\\.(?<name>.+)
                envelope: debezium
                compression: gzip
            """;

    @TempDir
    Path directory;

    private TableEntries read(String yaml) throws IOException {
        Path file = directory.resolve("weir.yaml");
        return Config.read(Files.writeString(file, "kafka: {bootstrap.servers: 'localhost:9092'}\n" + yaml), Map.of())
                .tables();
    }

    @Test
    void aTableWithNoEntryTakesOnlyKeepHistoryFromTheDefaults() throws IOException {
        TableEntries entries = read("defaults: {keep_history: 0, retention: 7d}");
        assertThat(entries.unlisted(ORDERS).keepHistory()).isZero();
        assertThat(entries.unlisted(ORDERS).retention()).isNull();
        assertThat(read("").unlisted(ORDERS).keepHistory()).hasHours(24);
    }

    @Test
    void aTablesOwnValueWinsAndDefaultsForOtherKindsArePassedOver() throws IOException {
        Map<TableName, ConfiguredTable> tables = read("""
                defaults: {format: json, max_age: 1m, retention: 7d, start_from: latest, shuffle: true, max_merge_wait: 5s}
                tables:
                  plain: {topic: a}
                  own: {topic: a, max_age: 2m, retention: , start_from_group: old}
                  keyed: {topic: a, key: id}
                  unfed:
                """).declared();
        ConfiguredTable plain = tables.get(TableName.parse("plain"));
        assertThat(plain.feed().maxAge()).hasMinutes(1);
        assertThat(plain.feed().shuffles()).isTrue();
        assertThat(plain.settings().retention()).hasDays(7);
        ConfiguredTable own = tables.get(TableName.parse("own"));
        assertThat(own.feed().maxAge()).hasMinutes(2);
        assertThat(own.feed().startFrom()).isEqualTo(new StartFrom.Group("old"));
        assertThat(own.settings().retention()).isNull();
        assertThat(tables.get(TableName.parse("keyed")).pace().maxWait()).hasSeconds(5);
        assertThat(tables.get(TableName.parse("unfed")).feed()).isNull();
    }

    @Test
    void theKafkaKeyDecidesWhetherATableIsKeyed() throws IOException {
        TableEntries entries = read(TEMPLATE);
        assertThat(entries.bind(ORDERS, BY_ID).feed().table().name()).hasToString("shop.orders__changes");
        assertThat(entries.bind(ORDERS, BY_ID).feed().topics()).containsExactly("pg.public.orders");
        ConfiguredTable keyless = entries.bind(ORDERS, new Binding("pg.public.Orders", List.of(), false));
        assertThat(keyless.pace()).isNull();
        assertThat(keyless.feed().table().name()).isEqualTo(ORDERS);
        assertThat(entries.bind(ORDERS, new Binding("pg.public.orders", null, false)))
                .isNull();
        assertThat(entries.bind(ORDERS, new Binding("my.orders", List.of("id"), false)))
                .isNull();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"max_age: 5s", "max_age: 5s, topic: pg.public.orders"})
    void anEntryOverridesItsTemplateKeyByKey(String keys) throws IOException {
        ConfiguredTable orders =
                read(TEMPLATE + "  shop.orders: {" + keys + "}").bind(ORDERS, BY_ID);
        assertThat(orders.feed().maxAge()).hasSeconds(5);
        assertThat(orders.settings().write().compression()).isEqualTo(Compression.GZIP);
        assertThat(orders.pace()).isNotNull();
    }

    @Test
    void anEntryWithAnotherTopicOwesNothingToTheTemplate() throws IOException {
        TableEntries entries = read(TEMPLATE + "  shop.orders: {topic: clicks}");
        assertThat(entries.couldBind(ORDERS)).isFalse();
        assertThat(entries.declared().get(ORDERS).settings().write().compression())
                .isEqualTo(Compression.SNAPPY);
        assertThat(entries.declared().get(ORDERS).feed().table().name()).isEqualTo(ORDERS);
    }

    @Test
    void aLateTopicIsReadFromItsStart() throws IOException {
        TableEntries entries = read(TEMPLATE + "    start_from: latest");
        assertThat(entries.bind(ORDERS, BY_ID).feed().startFrom()).isEqualTo(StartFrom.LATEST);
        assertThat(entries.bind(ORDERS, new Binding(BY_ID.topic(), BY_ID.key(), true))
                        .feed()
                        .startFrom())
                .isEqualTo(StartFrom.EARLIEST);
    }

    @Test
    void groupsFillBothPartsAndInternalTopicsMatchNothing() throws IOException {
        TableEntries entries = read("""
                tables:
                  '{db}.t_{name}': {topic_pattern: '(?P<db>[^.]+)\\.(?<name>.+)', format: json}
                """);
        assertThat(entries.candidates("a.B"))
                .extracting(TableEntries.Candidate::name)
                .containsExactly("a.t_B");
        assertThat(entries.candidates("__debezium-heartbeat.pg")).isEmpty();
        assertThat(entries.candidates("weir.shop.orders.0123abcd.shuffle")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tables: {'s.{name}': {topic: a, format: json}}                 | needs a topic_pattern
            tables: {'s.{name}': {topic_pattern: '(.+)', format: json}}    | write that part as (?<name>.+)
            tables: {'s.a-{n}': {topic_pattern: '(?<n>.+)', format: json}} | not a template of names
            tables: {'s.{n': {topic_pattern: '(?<n>.+)', format: json}}    | not a template of names
            tables: {'s.{n}': {topic_pattern: '(?<n>.+)'}}                 | format is missing
            tables: {t: {envelope: debezium}}                              | needs a topic
            defaults: {max_age: 5}                                         | defaults.max_age
            defaults: {formt: json}                                        | did you mean format?
            """)
    void aMistakeIsRefusedAtOnce(String yaml, String message) {
        assertThatThrownBy(() -> read(yaml)).isInstanceOf(UsageException.class).hasMessageContaining(message);
    }
}
