package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.cli.Weir;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.terminal.Logs;
import dev.weir.sandbox.WeirProcess;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The processes that the soak kills. Most of their cost is in starting, so they share a class archive, and none ends by itself. */
final class SoakProcess {
    private static final String TRAINING = "training";
    private static final Duration REST = Duration.ofSeconds(2);

    private final Path directory;
    private final String classPath;

    /** Lands, compacts and syncs what the topic has, to learn which classes that takes. */
    SoakProcess(Path directory) throws IOException, InterruptedException {
        this.directory = directory;
        // The JVM archives only what comes from jars.
        List<String> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            jars.add(Files.isDirectory(Path.of(entry)) ? jar(entry, jars.size()) : entry);
        }
        this.classPath = String.join(File.pathSeparator, jars);

        Path list = directory.resolve("classes.txt");
        launch("-XX:DumpLoadedClassList=" + list, directory.resolve("weir.yaml"), TRAINING)
                .output();
        // Java 17 crashes in archiving some of the lambdas.
        Files.write(
                list,
                Files.readAllLines(list).stream()
                        .filter(line -> !line.startsWith("@lambda-proxy"))
                        .toList());
        new WeirProcess(
                        new ProcessBuilder(
                                Pipeline.JAVA,
                                "-Xshare:dump",
                                "-XX:SharedClassListFile=" + list,
                                archive(),
                                "-cp",
                                classPath),
                        directory.resolve("logs"))
                .output();
    }

    private String jar(String classes, int number) {
        String jar = directory.resolve(number + ".jar").toString();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "c0f", jar, "-C", classes, "."))
                .isZero();
        return jar;
    }

    WeirProcess start(Path config, String command) throws IOException {
        return launch(archive(), config, command);
    }

    private String archive() {
        return "-XX:SharedArchiveFile=" + directory.resolve("classes.jsa");
    }

    private WeirProcess launch(String archiveFlag, Path config, String command) throws IOException {
        return new WeirProcess(
                new ProcessBuilder(
                        Pipeline.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-Xms256m",
                        "-Xmx256m",
                        "-Djava.io.tmpdir=" + directory,
                        archiveFlag,
                        "-Xlog:cds*=off",
                        "-cp",
                        classPath,
                        SoakProcess.class.getName(),
                        config.toString(),
                        command),
                directory.resolve("logs"));
    }

    public static void main(String[] args) throws InterruptedException {
        Logs.install();
        if (args[1].equals(TRAINING)) {
            new Thread(() -> run(args[0], "sync")).start();
            List.of("ingest --until-caught-up", "compact --all", "sync --once")
                    .forEach(command -> run(args[0], command));
            System.exit(0);
        }
        while (true) {
            run(args[0], args[1]);
            Thread.sleep(REST.toMillis());
        }
    }

    private static void run(String config, String command) {
        String[] arguments = Stream.concat(Stream.of(command.split(" ")), Stream.of("-c", config))
                .toArray(String[]::new);
        int code =
                Weir.run(arguments, new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8));
        // A commit is not yet visible while a killed reconciler holds the lease. A service has no reason to end.
        if (!command.contains("--") || (code != WeirCommand.DONE && code != WeirCommand.NOT_YET_VISIBLE)) {
            System.exit(code);
        }
    }
}
