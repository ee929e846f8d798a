package dev.weir.sandbox.command;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.weir.sandbox.Servers;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        header = "Start a Kafka broker and a metastore on this machine.",
        description =
                "Both listen on 127.0.0.1 only. Prints ready, and runs until Ctrl-C. Topics and tables outlive a restart.",
        footerHeading = "%nExample:%n",
        footer = "  weir sandbox --dir try",
        sortOptions = false)
final class SandboxCommand implements Callable<Integer> {
    private static final String TABLES = """
  # tables:
  #   shop.orders:
  #     topic: orders
  #     format: json
  """;

    @Option(
            names = "--dir",
            paramLabel = "D",
            description = "For the servers' data and the warehouse. Default: weir-sandbox.")
    private Path directory = Path.of("weir-sandbox");

    @Option(names = "--kafka-port", paramLabel = "N", description = "Default: 9092. 0 picks a free one.")
    private int kafkaPort = 9092;

    @Option(names = "--metastore-port", paramLabel = "N", description = "Default: 9083. 0 picks a free one.")
    private int metastorePort = 9083;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The config to write. Default: D/weir.yaml.")
    private @Nullable Path config;

    @Option(names = "--json", description = "Print the addresses as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Files.createDirectories(directory);
        try (FileChannel lock = FileChannel.open(
                directory.resolve("sandbox.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                throw new IOException(
                        "a sandbox is already running in " + directory + "; stop it, or choose another --dir");
            }
            Servers servers = start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                servers.close();
                Runtime.getRuntime().halt(0);
            }));
            Path file = writeConfig(servers);
            System.err.printf(
                    "Kafka      %s%nMetastore  %s%nConfig     %s%n",
                    servers.kafka().bootstrapServers(), servers.metastore().uri(), file);
            System.out.println(
                    json
                            ? JsonNodeFactory.instance
                                    .objectNode()
                                    .put("status", "ready")
                                    .put("kafka", servers.kafka().bootstrapServers())
                                    .put("metastore", servers.metastore().uri())
                                    .put("config", file.toString())
                            : "ready");
            Thread.currentThread().join();
        }
        return 0;
    }

    private Servers start() throws IOException, InterruptedException {
        try {
            return Servers.start(directory, kafkaPort, metastorePort);
        } catch (IOException e) {
            throw String.valueOf(e.getMessage()).startsWith("cannot listen")
                    ? new IOException(e.getMessage() + "; choose another with --kafka-port or --metastore-port", e)
                    : e;
        }
    }

    /** An existing file keeps its tables, and gets this run's ports. */
    private Path writeConfig(Servers servers) throws IOException {
        Path file = config == null ? directory.resolve("weir.yaml") : config;
        String text = Files.exists(file)
                ? Files.readString(file)
                        .replaceFirst(
                                "(?<=bootstrap\\.servers: )127\\.0\\.0\\.1:\\d+",
                                servers.kafka().bootstrapServers())
                        .replaceFirst(
                                "thrift://127\\.0\\.0\\.1:\\d+",
                                servers.metastore().uri())
                : servers.config("10s") + TABLES;
        return Files.writeString(file, text);
    }
}
