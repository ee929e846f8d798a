package dev.weir.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.cli.Weir;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.table.definition.TableName;
import dev.weir.table.definition.TableSettings;
import dev.weir.testkit.Checkout;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final String KAFKA = "kafka:\n  bootstrap.servers: localhost:9092\n";
    private static final String TABLE = KAFKA + "tables:\n  shop.orders:\n    topic: orders\n    format: json\n";

    @TempDir
    Path directory;

    private Config read(String yaml) throws IOException {
        return Config.read(Files.writeString(directory.resolve("weir.yaml"), yaml), Map.of("SECRET", "hunter2: #x"));
    }

    private static TableFeed feed(Config config) {
        return config.tables().declared().get(TableName.parse("shop.orders")).feed();
    }

    @Test
    void defaults() throws IOException {
        Config config = read(TABLE + "metastore: {uri: \"localhost:9083\"}");
        TableFeed feed = feed(config);
        assertThat(feed.table())
                .isEqualTo(new TableSettings(
                        TableName.parse("shop.orders"),
                        StructType.EMPTY,
                        List.of(),
                        ZoneId.of("UTC"),
                        WriteOptions.DEFAULT,
                        List.of(),
                        null,
                        false,
                        TableSettings.KEEP_HISTORY));
        assertThat(feed.maxAge()).hasMinutes(5);
        assertThat(config.metastore().grace()).hasHours(1);
        assertThat(config.warehouse()).isEqualTo(directory.resolve("warehouse").toString());
        assertThat(config.metricsAddress()).isEqualTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), 9404));
    }

    @Test
    void takesAFileAsPeopleSaveAndTypeIt() throws IOException {
        String clean = TABLE
                + "    file_size: 64MB\n    max_age: 90s\n    columns: {id: bigint, no: string}\n    partition_by: {no: no}\n    time_zone: Europe/Berlin\n";
        String typed = "\uFEFF# orders\n---\n"
                + (TABLE.replace("json", "JSON ").replace("shop", "Shop").replace("topic: orders", "Topic: [orders]")
                                + "\n    File-Size: 64 MiB\n    max_age: 1.5 min\n    columns: {id: BIGINT, no: String}\n    partition_by: [NO]\n    time_zone: europe/berlin")
                        .replace("\n", "\r\n");
        assertThat(feed(read(typed)))
                .usingRecursiveComparison()
                .ignoringFields("format")
                .isEqualTo(feed(read(clean)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
  partiton_by: {dt: day(ts)}       | weir.yaml:7: tables.shop.orders.partiton_by | did you mean partition_by?
  compression: snapy               | tables.shop.orders.compression | did you mean snappy?
  file_size: 256                   | file_size | use 16 KB to 2 GB
  max_age: 5                       | max_age   | such as 500ms
  columns: {a: bigin}              | columns.a | not a Hive type
  columns: {a: decimal(12,2)}      | columns.a | put the type in quotes
  columns: {a: int, A: int}        | columns   | two columns are named a
  partition_by: [day(ts)]          | partition_by | write it as dt: day(ts)
  partition_by: {dt: week(ts)}     | partition_by.dt | not a partition expression
  topic: again                     | topic     | given twice
  time_zone: Berlin                | time_zone | Europe/Berlin
  schema: missing.avsc             | schema    | JSON takes no schema
  start_from_group: ${UNSET}       | start_from_group | the environment has no UNSET
  start_from: yesterday            | start_from | latest, or a time
  [unclosed                        | weir.yaml | not YAML
  """)
    void aMistakeNamesThePlaceAndTheFix(String line, String place, String fix) throws IOException {
        Path file = Files.writeString(directory.resolve("weir.yaml"), TABLE + "    " + line + "\n");
        StringWriter err = new StringWriter();
        assertThat(Weir.run(
                        new String[] {"ingest", "--until-caught-up", "-c", file.toString()},
                        new PrintWriter(new StringWriter()),
                        new PrintWriter(err)))
                .isEqualTo(2);
        assertThat(err.toString()).contains(file.toString(), place, fix).hasLineCount(1);
    }

    @Test
    void aMisspeltKafkaPropertyIsCaught() {
        assertThatThrownBy(() -> read(KAFKA + "  security.protocl: SSL"))
                .hasMessageContaining("did you mean security.protocol?");
        assertThatThrownBy(() -> read("kafka: {bootstrap_servers: \"a:1\"}"))
                .hasMessageContaining("did you mean bootstrap.servers?");
    }

    @Test
    void variablesAreValuesAndSecretsAreHidden() throws IOException {
        Config config = read(
                KAFKA
                        + "  ssl.key.password: ${SECRET}\n  client.id: ${UNSET:-a}$${b}\n  sasl.jaas.config: M required password=\"swordfish\";");
        assertThat(config.kafka())
                .containsEntry("ssl.key.password", "hunter2: #x")
                .containsEntry("client.id", "a${b}");
        assertThat(Secrets.hide("refused hunter2: #x and swordfish")).isEqualTo("refused [hidden] and [hidden]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "config/minimal.yaml",
                "config/mirror.yaml",
                "config/production.yaml",
                "config/iceberg-glue.yaml",
                "k8s/overlays/s3/weir.yaml",
                "k8s/overlays/glue/weir.yaml"
            })
    void theExamplesLoad(String file) {
        assertThat(Config.read(
                                Checkout.path(file),
                                Map.of(
                                        "KAFKA_PASSWORD",
                                        "dummy-key",
                                        "AWS_ACCESS_KEY_ID",
                                        "dummy-key",
                                        "AWS_SECRET_ACCESS_KEY",
                                        "dummy-key"))
                        .tables()
                        .readKafka())
                .isTrue();
    }

    /** After changing a setting, run this with -Dweir.regenerate=true. */
    @Test
    void theReferenceAndTheSchemaAreThoseOfTheSettings() throws IOException {
        Path page = Checkout.path("docs/config.md");
        Path schema = Checkout.path("config/weir.schema.json");
        String reference = Files.readString(page).split("\n## ", 2)[0] + ConfigReference.markdown();
        if (Boolean.getBoolean("weir.regenerate")) {
            Files.writeString(page, reference);
            Files.writeString(schema, ConfigReference.jsonSchema());
        }
        assertThat(page).hasContent(reference);
        assertThat(schema).hasContent(ConfigReference.jsonSchema());
    }
}
