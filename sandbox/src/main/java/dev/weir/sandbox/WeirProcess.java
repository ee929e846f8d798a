package dev.weir.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A {@code weir} command running as a child, with its output in files. It never outlives this process. */
public final class WeirProcess implements AutoCloseable {
    private static final int STUCK_AFTER_MINUTES = 5;

    private final String command;
    private final Process process;
    private final Process guard;
    private final Path stdout;
    private final Path stderr;

    public WeirProcess(ProcessBuilder builder, Path logDirectory) throws IOException {
        command = String.join(" ", builder.command());
        stdout = Files.createTempFile(Files.createDirectories(logDirectory), "weir-", ".out");
        stderr = stdout.resolveSibling(stdout.getFileName().toString().replace(".out", ".err"));
        process = builder.redirectOutput(stdout.toFile())
                .redirectError(stderr.toFile())
                .start();
        process.getOutputStream().close();
        // The guard's input closes when this process ends, even by kill -9, which no shutdown hook would see.
        guard = new ProcessBuilder("sh", "-c", "trap '' INT HUP TERM; read -r _; kill -9 " + process.pid())
                .redirectError(Redirect.DISCARD)
                .start();
        var unused = process.onExit().thenRun(guard::destroyForcibly);
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** What it has printed so far. */
    public String stdout() {
        return read(stdout);
    }

    public String stderr() {
        return read(stderr);
    }

    /** Waits for it to end by itself. */
    public int exitCode() throws InterruptedException {
        if (!process.waitFor(STUCK_AFTER_MINUTES, TimeUnit.MINUTES)) {
            kill();
            throw new IllegalStateException("killed after " + STUCK_AFTER_MINUTES + " minutes: " + this);
        }
        return process.exitValue();
    }

    /** Waits for it to end with exit code 0, and returns its standard output. */
    public String output() throws InterruptedException {
        if (exitCode() != 0) {
            throw new IllegalStateException("exit code " + exitCode() + " from " + this);
        }
        return stdout();
    }

    /** Sends SIGTERM and returns the exit code. */
    public int terminate() throws InterruptedException {
        process.destroy();
        return exitCode();
    }

    /** Sends SIGINT, as Ctrl-C does, and returns the exit code. */
    public int interrupt() throws IOException, InterruptedException {
        send("INT");
        // The child of a background job ignores SIGINT. The JVM handles the two alike, and heeds only the first.
        return terminate();
    }

    /** Sends SIGKILL and waits until the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
        guard.destroyForcibly().onExit().join();
    }

    /** Sends SIGSTOP: to everyone else, a very long garbage collection. */
    public void freeze() throws IOException, InterruptedException {
        signal("STOP");
    }

    public void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    @Override
    public void close() {
        kill();
    }

    @Override
    public String toString() {
        return command + "\n" + stdout() + stderr();
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (!send(name)) {
            throw new IllegalStateException("could not send SIG" + name + " to " + this);
        }
    }

    private boolean send(String signal) throws IOException, InterruptedException {
        return isAlive()
                && new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                                .start()
                                .waitFor()
                        == 0;
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
