package dev.weir.sync;

import dev.weir.sandbox.Loopback;
import dev.weir.testkit.Await;
import dev.weir.testkit.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A metastore of another version than the sandbox's, in a child JVM. */
final class MetastoreRig implements AutoCloseable {
    final int port = Loopback.freePort();
    final Path log;
    private final Process process;

    MetastoreRig(String rig, Path directory, Map<String, String> settings, String... jvmFlags)
            throws IOException, InterruptedException {
        log = Files.createDirectories(directory).resolve("metastore.log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx768m",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        command.addAll(List.of(jvmFlags));
        command.addAll(List.of(
                "-cp",
                Rig.classpath(rig),
                "Metastore",
                Integer.toString(port),
                "javax.jdo.option.ConnectionURL",
                "jdbc:derby:memory:hms;create=true",
                "datanucleus.schema.autoCreateAll",
                "true",
                "hive.metastore.schema.verification",
                "false",
                "hive.metastore.warehouse.dir",
                "file:" + directory.resolve("managed"),
                "fs.file.impl",
                "org.apache.hadoop.fs.RawLocalFileSystem"));
        settings.forEach((key, value) -> command.addAll(List.of(key, value)));
        process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Await.until(rig + " listens", () -> {
            if (!process.isAlive()) {
                throw new AssertionError(Files.readString(log));
            }
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return socket.isConnected();
            }
        });
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
