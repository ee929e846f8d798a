package dev.weir.system;

import dev.weir.sandbox.WeirProcess;
import dev.weir.testkit.Rig;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** Debezium's embedded engine, as a process. Its topics start with the pipeline's name. */
final class ChangeFeedRig {
    private ChangeFeedRig() {}

    /** @param topics a pattern for those that it sends to Kafka */
    static WeirProcess start(SourceDatabase database, Pipeline weir, String topics, Map<String, String> settings)
            throws IOException {
        Path state = Files.createDirectories(weir.directory.resolve("connector"));
        Properties properties = new Properties();
        properties.putAll(database.connector(state));
        properties.putAll(Map.of(
                "name", "feed",
                "topic.prefix", weir.name,
                "database.hostname", "127.0.0.1",
                "database.password", "unused",
                "skipped.operations", "none",
                "value.converter.replace.null.with.default", "false"));
        properties.putAll(Map.of(
                "bootstrap.servers", Pipeline.servers().kafka().bootstrapServers(),
                "offset.storage.file.filename", state.resolve("offsets").toString(),
                "offset.flush.interval.ms", "2000",
                "heartbeat.interval.ms", "500",
                "poll.interval.ms", "50"));
        properties.putAll(settings);
        Path file = weir.directory.resolve("connector.properties");
        try (Writer out = Files.newBufferedWriter(file)) {
            properties.store(out, null);
        }
        return new WeirProcess(
                new ProcessBuilder(
                        Pipeline.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx768m",
                        "-cp",
                        Rig.classpath("debezium"),
                        "ChangeFeed",
                        file.toString(),
                        Pipeline.servers().kafka().bootstrapServers(),
                        topics),
                weir.directory.resolve("feed"));
    }

    static String lastWords(WeirProcess process) {
        String log = process.stderr();
        return log.substring(Math.max(0, log.length() - 1500));
    }
}
