package dev.weir.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Version;
import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Await;
import dev.weir.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's own commands, with the package, unpacked outside the checkout. */
class ManualTest {
    @TempDir
    Path directory;

    private String shell(String script) throws Exception {
        try (WeirProcess bash = new WeirProcess(
                new ProcessBuilder("bash", "-euo", "pipefail", "-c", script).directory(directory.toFile()),
                directory.resolve("logs"))) {
            return bash.output();
        }
    }

    private static String block(String page, String containing) throws IOException {
        return Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(Files.readString(Checkout.path(page)))
                .results()
                .map(match -> match.group(1))
                .filter(block -> block.contains(containing))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theReadmeAndGettingStartedWorkAsPrinted() throws Exception {
        assertThat(shell("tar -xvzf '" + Checkout.path("cli/target/weir-" + Version.NUMBER + ".tar.gz")
                        + "' --strip-components 1"))
                .contains("lib/weir-cli")
                .doesNotContain("sandbox", "kafka_2", "derby", "confluent");
        List<String> command = List.of(
                Checkout.path("bin/weir").toString(),
                "sandbox",
                "--dir",
                "weir-sandbox",
                "--kafka-port",
                "0",
                "--metastore-port",
                "0");
        try (WeirProcess sandbox =
                new WeirProcess(new ProcessBuilder(command).directory(directory.toFile()), directory.resolve("logs"))) {
            Await.until("the sandbox is ready", () -> sandbox.stdout().equals("ready\n"));
            assertThat(shell(block("README.md", "bin/weir produce"))).contains("landed 1 row", "2027-01-01", "19.0");
            String broker = sandbox.stderr().replaceAll("(?s).*Kafka +(\\S+).*", "$1");
            assertThat(shell("PATH=$PWD/bin:$PATH\n"
                            + block("docs/getting-started.md", "weir init").replace("localhost:9092", broker)))
                    .contains("default.orders: landed 1 row", "no dead letters");
            List<ProcessHandle> children = sandbox.handle().descendants().toList();
            assertThat(sandbox.terminate()).isZero();
            Await.until("no process is left", () -> children.stream().noneMatch(ProcessHandle::isAlive));
        }
    }

    @Test
    void aPackageWithNoDuckDbForThisMachineSaysSo() throws Exception {
        Files.writeString(directory.resolve("weir.yaml"), "warehouse: ./warehouse\n");
        assertThat(shell("tar -xzf '" + Checkout.path("cli/target/weir-" + Version.NUMBER + ".tar.gz")
                        + "' --strip-components 1 --exclude 'libduckdb*'; ! bin/weir sql 'SELECT 1' 2>&1"))
                .contains("weir: DuckDB's library did not load")
                .doesNotContain("internal error");
    }

    @Test
    void theDemoChecksItsOwnCounts() throws Exception {
        assertThat(shell("'" + Checkout.path("bin/weir") + "' demo --dir ."))
                .contains("kill -9", "The counts match", directory.toString());
    }
}
