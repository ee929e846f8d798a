package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.sandbox.Loopback;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Await;
import dev.weir.testkit.Checkout;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alerts and the dashboard, against a real Prometheus. */
@Tag("tools")
class PrometheusTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path CONFIG = Checkout.path("config");

    @TempDir
    Path directory;

    @Test
    void theAlertsPassTheirTestsAndEachHasARunbookEntry() throws Exception {
        for (String command :
                List.of("promtool test rules alerts-test.yaml", "promtool check config prometheus.yaml")) {
            try (WeirProcess promtool =
                    new WeirProcess(new ProcessBuilder(command.split(" ")).directory(CONFIG.toFile()), directory)) {
                assertThat(promtool.output()).contains("SUCCESS");
            }
        }
        List<String> alerts = matches("alert: (\\w+)", Files.readString(CONFIG.resolve("alerts.yaml")));
        assertThat(matches("### (Weir\\w+)", Files.readString(Checkout.path("docs/operations.md"))))
                .containsExactlyElementsOf(alerts);
        assertThat(matches("alertname: (\\w+)", Files.readString(CONFIG.resolve("alerts-test.yaml"))))
                .hasSameElementsAs(alerts);
    }

    @Test
    void everyPanelAndEveryAlertsMetricHasDataFromALivePipeline() throws Exception {
        try (Pipeline pipeline = new Pipeline(directory, 2)) {
            pipeline.table("format: json", "max_age: 500ms").send("{\"id\":0}");
            pipeline.config(pipeline.config() + "  " + pipeline.name + ".keyed: {topic: " + pipeline.name
                    + ", format: json, key: [id], max_age: 500ms}\n");
            pipeline.ingest();
            WeirProcess weir = pipeline.start("run");
            Await.until("it serves metrics", () -> Pipeline.get(weir, "/readyz").equals("ok\n"));
            Files.copy(CONFIG.resolve("alerts.yaml"), directory.resolve("alerts.yaml"));
            Files.writeString(
                    directory.resolve("prometheus.yaml"),
                    Files.readString(CONFIG.resolve("prometheus.yaml"))
                            .replace("15s", "1s")
                            .replace(
                                    "127.0.0.1:9404",
                                    URI.create(Pipeline.endpoint(weir)).getAuthority()));
            String address = Loopback.HOST + ":" + Loopback.freePort();
            List<String> queries = new ArrayList<>(
                    JSON.readTree(CONFIG.resolve("grafana-dashboard.json").toFile())
                            .findValuesAsText("expr"));
            queries.addAll(matches("(weir_\\w+)", Files.readString(CONFIG.resolve("alerts.yaml"))));
            assertThat(queries).hasSizeGreaterThan(25);
            try (WeirProcess prometheus = new WeirProcess(
                    new ProcessBuilder(
                                    "prometheus",
                                    "--config.file=prometheus.yaml",
                                    "--storage.tsdb.path=tsdb",
                                    "--web.listen-address=" + address)
                            .directory(directory.toFile()),
                    directory)) {
                for (String query : queries) {
                    URI request = URI.create("http://" + address + "/api/v1/query?query="
                            + URLEncoder.encode(
                                    query.replace("$table", pipeline.name + ".*")
                                            .replaceAll("\\$__(rate_interval|range)", "1m"),
                                    UTF_8));
                    Await.until(query + " has data", () -> {
                        pipeline.send("{\"id\":1}");
                        try (InputStream in = request.toURL().openStream()) {
                            return Double.isFinite(JSON.readTree(in)
                                    .at("/data/result/0/value/1")
                                    .asDouble(Double.NaN));
                        }
                    });
                }
                assertThat(Pipeline.get(weir, "/metrics").lines().filter(line -> line.startsWith("# HELP")))
                        .allMatch(line -> line.matches("# HELP \\w+ +\\S.*"), "has help text");
                assertThat(prometheus.terminate()).isZero();
            }
        }
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
