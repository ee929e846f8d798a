package dev.weir.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A Hive Metastore on Derby, in a child JVM, because its libraries clash with those of its clients. The child exits
 * when its standard input closes, which happens however this process ends. Its tables outlive a restart.
 */
public final class MetastoreServer implements AutoCloseable {
    static final String READY = "metastore ready";
    static final String S3_ENDPOINT = "fs.s3a.endpoint";

    private final Path directory;
    private final int port;
    private final Map<String, String> overrides;
    private @Nullable Process process;

    private MetastoreServer(Path directory, int port, Map<String, String> overrides) {
        this.directory = directory;
        this.port = port;
        this.overrides = overrides;
    }

    public static MetastoreServer start(Path directory) throws IOException {
        return start(directory, 0, Map.of());
    }

    /**
     * @param port 0 picks a free one
     * @param overrides any metastore or Hadoop properties. S3 locations are refused unless {@code fs.s3a.endpoint}
     *     names a server on loopback.
     */
    public static MetastoreServer start(Path directory, int port, Map<String, String> overrides) throws IOException {
        String endpoint = overrides.get(S3_ENDPOINT);
        if (endpoint != null && !Loopback.HOST.equals(URI.create(endpoint).getHost())) {
            throw new IllegalArgumentException(S3_ENDPOINT + " must be http://" + Loopback.HOST + ":PORT");
        }
        MetastoreServer server = new MetastoreServer(
                Files.createDirectories(directory.toAbsolutePath()),
                port == 0 ? Loopback.freePort() : port,
                Map.copyOf(overrides));
        server.restart();
        return server;
    }

    public String uri() {
        return "thrift://" + Loopback.HOST + ":" + port;
    }

    public int port() {
        return port;
    }

    public Path log() {
        return directory.resolve("metastore.log");
    }

    /** Stops the server if it runs, and starts it on the same port and directory. */
    public synchronized void restart() throws IOException {
        stop();
        Loopback.requireFree(port);
        ProcessBuilder builder = new ProcessBuilder(command())
                .directory(directory.toFile())
                .redirectError(Redirect.appendTo(log().toFile()));
        builder.environment().keySet().removeIf(name -> name.matches("(AWS|HIVE|METASTORE|HADOOP)_.*"));
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        process = builder.start();
        if (process.inputReader(UTF_8).lines().noneMatch(READY::equals)) {
            stop();
            throw new IOException("the metastore did not start; see " + log());
        }
    }

    public synchronized void stop() {
        if (process != null) {
            process.destroy();
            if (process.onExit()
                    .completeOnTimeout(process, 20, TimeUnit.SECONDS)
                    .join()
                    .isAlive()) {
                process.destroyForcibly().onExit().join();
            }
            process = null;
        }
    }

    @Override
    public void close() {
        stop();
    }

    private List<String> command() throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx768m",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-cp",
                classpath(),
                // By name: the class cannot be loaded without Hive.
                "dev.weir.sandbox.MetastoreMain",
                Integer.toString(port)));
        overrides.forEach((key, value) -> command.addAll(List.of(key, value)));
        return command;
    }

    /** This module, and the libraries that its build listed. */
    private static String classpath() throws IOException {
        Path module = Path.of(URI.create(MetastoreServer.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        try (InputStream libraries = requireNonNull(MetastoreServer.class.getResourceAsStream("classpath"))) {
            return module + File.pathSeparator + new String(libraries.readAllBytes(), UTF_8).strip();
        }
    }
}
