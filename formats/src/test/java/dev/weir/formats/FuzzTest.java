package dev.weir.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A short, seeded run of Jazzer. {@code -Dweir.fuzz.runs} and {@code -Dweir.fuzz.seed} make a longer or another one. */
class FuzzTest {
    @Test
    void noInputCrashesADecoder(@TempDir Path directory) throws Exception {
        Path corpus = Files.createDirectory(directory.resolve("corpus"));
        Files.writeString(corpus.resolve("declared"), """
{"i":1,"d":-1.5e3,"f":0.1,"t":"Tue, 14 Nov 2023 22:13:20 +01:00","day":19723,"b":"AP8=","v":"\\u00e9",
"m":{"2024-01-01":[{"x":NaN},null]}}""");
        Files.writeString(
                corpus.resolve("inferred"),
                "{\"t\":\"2024-01-01T00:00:00.5Z\",\"I\":[1,2.5],\"i\":2,\"n\":{\"17\":{\"a\":true}}}");
        Files.write(corpus.resolve("avro"), new byte[] {2, 2, 'a', 4, 1, 0, 0, 0, 0});
        Files.write(corpus.resolve("protobuf"), new byte[] {10, 2, 8, 1, 18, 2, 26, 0});
        String runs = System.getProperty("weir.fuzz.runs", "150000");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-Dweir.checkout=" + System.getProperty("weir.checkout"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + FuzzTarget.class.getName(),
                        "--instrumentation_includes=dev.weir.formats.**",
                        "--custom_hook_includes=dev.weir.formats.**",
                        "-seed=" + System.getProperty("weir.fuzz.seed", "1"),
                        "-runs=" + runs,
                        "-max_len=300",
                        corpus.toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(jazzer.getInputStream().readAllBytes(), UTF_8);
        assertThat(jazzer.waitFor())
                .as(output.substring(Math.max(0, output.length() - 4_000)))
                .isZero();
        assertThat(output).contains("Done " + runs + " runs");
    }
}
