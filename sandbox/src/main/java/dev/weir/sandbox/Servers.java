package dev.weir.sandbox;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A broker and a metastore with their data in one directory. */
public record Servers(KafkaBroker kafka, MetastoreServer metastore) implements AutoCloseable {
    /** A port of 0 picks a free one. */
    public static Servers start(Path directory, int kafkaPort, int metastorePort)
            throws IOException, InterruptedException {
        FutureTask<MetastoreServer> metastore =
                new FutureTask<>(() -> MetastoreServer.start(directory.resolve("metastore"), metastorePort, Map.of()));
        new Thread(metastore, "metastore-start").start();
        KafkaBroker kafka = KafkaBroker.start(directory.resolve("kafka"), kafkaPort, Map.of());
        try {
            return new Servers(kafka, metastore.get());
        } catch (ExecutionException e) {
            kafka.close();
            throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    /** The start of a config that uses them. */
    public String config(String grace) {
        return """
    kafka:
      bootstrap.servers: %s
      session.timeout.ms: 3000    # so that a killed worker's partitions move on soon
    warehouse: ./warehouse
    metastore:
      uri: %s
      grace: %s    # in production, longer than your longest query
    metrics:
      port: 0
    """.formatted(kafka.bootstrapServers(), metastore.uri(), grace);
    }

    @Override
    public void close() {
        metastore.close();
        kafka.close();
    }
}
