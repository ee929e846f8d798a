package dev.weir.sandbox;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/** A one-node KRaft cluster in this process. Its topics outlive a restart. */
public final class KafkaBroker implements AutoCloseable {
    private static final int NODE = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private final Path directory;
    private final int port;
    private final Map<String, String> overrides;
    private @Nullable KafkaRaftServer server;

    private KafkaBroker(Path directory, int port, Map<String, String> overrides) {
        this.directory = directory;
        this.port = port;
        this.overrides = overrides;
    }

    public static KafkaBroker start(Path directory) throws IOException {
        return start(directory, 0, Map.of());
    }

    /**
     * @param port 0 picks a free one
     * @param overrides any broker properties
     */
    public static KafkaBroker start(Path directory, int port, Map<String, String> overrides) throws IOException {
        KafkaBroker broker = new KafkaBroker(
                directory.toAbsolutePath(), port == 0 ? Loopback.freePort() : port, Map.copyOf(overrides));
        broker.restart();
        return broker;
    }

    public String bootstrapServers() {
        return Loopback.HOST + ":" + port;
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", bootstrapServers()));
    }

    public void createTopic(String name, int partitions) throws IOException, InterruptedException {
        createTopic(name, partitions, Map.of());
    }

    public void createTopic(String name, int partitions, Map<String, String> topicProperties)
            throws IOException, InterruptedException {
        try (Admin admin = admin()) {
            NewTopic topic = new NewTopic(name, partitions, (short) 1).configs(topicProperties);
            admin.createTopics(List.of(topic)).all().get();
            // The controller answers before the broker has heard of the topic.
            while (!admin.listTopics().names().get().contains(name)) {
                Thread.sleep(20);
            }
            // This is retried until every partition has its leader.
            admin.listOffsets(IntStream.range(0, partitions)
                            .boxed()
                            .collect(toMap(i -> new TopicPartition(name, i), i -> OffsetSpec.latest())))
                    .all()
                    .get();
        } catch (ExecutionException e) {
            throw new IOException("could not create topic " + name, e);
        }
    }

    /** Stops the broker if it runs, and starts it on the same port and directory. */
    public synchronized void restart() throws IOException {
        stop();
        // Kafka halts the JVM when it cannot bind.
        Loopback.requireFree(port);
        if (!Files.exists(directory.resolve("meta.properties"))) {
            format();
        }
        KafkaRaftServer starting = new KafkaRaftServer(KafkaConfig.fromProps(properties(), false), Time.SYSTEM);
        starting.startup();
        server = starting;
    }

    public synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    @Override
    public void close() {
        stop();
    }

    private void format() throws IOException {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                    .setNodeId(NODE)
                    .setClusterId(Uuid.randomUuid().toString())
                    .addDirectory(directory.toString())
                    .setMetadataLogDirectory(directory.toString())
                    .setControllerListenerName(CONTROLLER)
                    .run();
        } catch (Exception e) {
            throw new IOException("could not format " + directory + " for Kafka", e);
        }
    }

    private Properties properties() throws IOException {
        String controller = Loopback.HOST + ":" + Loopback.freePort();
        Properties properties = new Properties();
        properties.put("process.roles", "broker,controller");
        properties.put("node.id", Integer.toString(NODE));
        properties.put("log.dirs", directory.toString());
        properties.put("listeners", "PLAINTEXT://" + bootstrapServers() + "," + CONTROLLER + "://" + controller);
        properties.put("controller.listener.names", CONTROLLER);
        properties.put("controller.quorum.voters", NODE + "@" + controller);
        for (String internalTopic :
                List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
            properties.put(internalTopic + ".replication.factor", "1");
            properties.put(internalTopic + ".num.partitions", "1");
        }
        properties.put("transaction.state.log.min.isr", "1");
        properties.put("share.coordinator.state.topic.min.isr", "1");
        properties.put("group.initial.rebalance.delay.ms", "0");
        properties.put("group.min.session.timeout.ms", "1000");
        properties.put("group.consumer.min.session.timeout.ms", "4000");
        properties.put("group.consumer.session.timeout.ms", "4000");
        properties.put("group.consumer.min.heartbeat.interval.ms", "500");
        properties.put("group.consumer.heartbeat.interval.ms", "500");
        // Sample records often carry old timestamps.
        properties.put("log.retention.ms", "-1");
        properties.put("log.cleaner.dedupe.buffer.size", Integer.toString(4 << 20));
        // The only broker must not be fenced because the machine is busy.
        properties.put("broker.session.timeout.ms", "60000");
        properties.putAll(overrides);
        return properties;
    }
}
