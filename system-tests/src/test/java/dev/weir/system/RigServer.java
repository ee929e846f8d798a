package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.testkit.Checkout;
import dev.weir.testkit.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A rig's main class, which prints "ready" and then serves until its standard input closes. */
final class RigServer implements AutoCloseable {
    private final Process process;

    RigServer(String rig, List<String> command) throws IOException {
        Path directory = Files.createTempDirectory(Checkout.path("system-tests/target"), rig);
        List<String> java = new ArrayList<>(List.of(
                Pipeline.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx1g",
                "-DLOG_LEVEL=warn",
                "-cp",
                Rig.classpath(rig)));
        java.addAll(command);
        Path log = directory.resolve("server.log");
        process = new ProcessBuilder(java)
                .directory(directory.toFile())
                .redirectError(log.toFile())
                .start();
        BufferedReader output = process.inputReader(UTF_8);
        if (output.lines().noneMatch(line -> line.endsWith("ready"))) {
            throw new IOException(rig + " did not start; see " + log);
        }
        Thread drain = new Thread(() -> Pipeline.call(() -> output.transferTo(Writer.nullWriter())));
        drain.setDaemon(true);
        drain.start();
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
