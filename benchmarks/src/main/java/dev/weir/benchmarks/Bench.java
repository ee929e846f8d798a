package dev.weir.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.base.Scratch;
import dev.weir.benchmarks.peer.DuckCopy;
import dev.weir.sandbox.Loopback;
import dev.weir.testkit.Checkout;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs programs in a work directory, and prints a row of the result table for each. */
final class Bench {
    /** @param output where its Parquet files are, or null if it writes none */
    record Run(
            String name,
            double cpuSeconds,
            double wallSeconds,
            @Nullable Path output) {}

    final Path directory;
    final DuckDb duck = new DuckDb();
    private final int repeats;

    Bench(Path directory, int repeats) {
        this.directory = directory;
        this.repeats = repeats;
    }

    Path fresh(String name) throws IOException {
        Path path = directory.resolve(name);
        if (Files.exists(path)) {
            Scratch.deleteTree(path);
        }
        return Files.createDirectories(path);
    }

    /** Peers get four times Weir's heap, which some of them need. */
    static List<String> java(String classpath, List<String> flags, String main, Object... arguments) {
        return Stream.of(
                        Stream.of("java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classpath),
                        flags.stream(),
                        Stream.of(main),
                        Stream.of(arguments).map(String::valueOf))
                .flatMap(part -> part)
                .toList();
    }

    static List<String> java(Class<?> main, Object... arguments) {
        return java(System.getProperty("java.class.path"), List.of(), main.getName(), arguments);
    }

    List<String> weir(String... arguments) {
        return Stream.of(
                        Stream.of(Checkout.path("bin/weir").toString()),
                        Stream.of(arguments),
                        Stream.of("-c", directory.resolve("weir/weir.yaml").toString()))
                .flatMap(part -> part)
                .toList();
    }

    /** The run with the median CPU time. The command is made again before each, which is not timed. */
    Run time(String name, @Nullable Path output, Callable<List<String>> command) throws Exception {
        List<Run> runs = new ArrayList<>();
        for (int i = 0; i < repeats; i++) {
            double[] seconds = execute(command.call());
            runs.add(new Run(name, seconds[1] + seconds[2], seconds[0], output));
        }
        runs.sort(Comparator.comparingDouble(Run::cpuSeconds));
        return runs.get(runs.size() / 2);
    }

    /** DuckDB's run of one COPY, if peers are wanted. */
    List<Run> timeDuckDb(Suite.Peers peers, String query) throws Exception {
        return peers == Suite.Peers.NONE
                ? List.of()
                : List.of(time("DuckDB", directory.resolve("duck"), () -> java(DuckCopy.class, query, fresh("duck"))));
    }

    /** Returns wall, user and system seconds. */
    double[] execute(List<String> command) throws IOException, InterruptedException {
        List<String> timed =
                new ArrayList<>(List.of("bash", "-c", "TIMEFORMAT='%R %U %S'; time \"$@\" >last.log 2>&1", "-"));
        timed.addAll(command);
        Process process = process(timed).start();
        String times = new String(process.getErrorStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("a run failed; see " + directory.resolve("last.log"));
        }
        return Stream.of(times.strip().split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    ProcessBuilder process(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().merge("WEIR_OPTS", "-Xmx1g", (given, heap) -> heap + " " + given);
        builder.environment()
                .putAll(Map.of(
                        "LC_ALL", "C.UTF-8", "SPARK_LOCAL_IP", Loopback.HOST, "AWS_EC2_METADATA_DISABLED", "true"));
        return builder;
    }

    /** Reads the input once, or whichever program goes first would pay for bringing it into the page cache. */
    static void cache(Path input) throws IOException {
        for (Path file : Files.isDirectory(input) ? files(input) : List.of(input)) {
            Files.copy(file, OutputStream.nullOutputStream());
        }
    }

    static void printFigureHeader() {
        System.out.println("\n| What | Measured |\n|---|---|");
    }

    @SuppressWarnings("AnnotateFormatMethod")
    static void printFigure(String what, String format, Object... values) {
        System.out.println("| " + what + " | " + String.format(Locale.ROOT, format, values) + " |");
    }

    static String scan(Path directory) {
        return "read_parquet(" + DuckDb.literal(directory + "/**/*.parquet") + ", hive_types_autocast = false)";
    }

    static void printHeader() {
        System.out.println("| Work | Program | CPU s | Wall s | MB | CPU over Weir's |\n|---|---|--:|--:|--:|--:|");
    }

    /** Fails unless every output has the rows of Weir's, in the same partitions. */
    void report(String work, Run weir, List<Run> peers) throws IOException {
        String expected = fingerprint(requireNonNull(weir.output));
        for (Run run : Stream.concat(Stream.of(weir), peers.stream()).toList()) {
            if (run.output != null
                    && !run.equals(weir)
                    && !fingerprint(run.output).equals(expected)) {
                throw new IOException(work + ": the rows of " + run.name + " differ from Weir's");
            }
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %.1f | %.1f | %s | %.2f |%n",
                    run.equals(weir) ? work : "",
                    run.name,
                    run.cpuSeconds,
                    run.wallSeconds,
                    run.output == null ? "" : bytes(run.output) >> 20,
                    run.cpuSeconds / weir.cpuSeconds);
        }
    }

    String fingerprint(Path output) {
        return fingerprint(scan(output));
    }

    /** @param rows what follows {@code FROM} */
    String fingerprint(String rows) {
        return duck.row("SELECT count(*), sum(hash(*COLUMNS(*))) FROM " + rows);
    }

    static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .sorted()
                    .toList();
        }
    }

    static long bytes(Path directory) throws IOException {
        return files(directory).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }
}
