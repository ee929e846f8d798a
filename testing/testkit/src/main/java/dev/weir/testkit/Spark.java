package dev.weir.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Spark SQL, reading through a metastore or from Iceberg tables. It runs in a child JVM that is slow to start, so tests share one. */
public final class Spark implements AutoCloseable {
    private final Process process;
    private final Path log;

    /** Returns at once; the first query waits for Spark to come up. */
    public Spark(String metastoreUri, Path workDirectory) throws IOException {
        this(
                "spark",
                workDirectory,
                Map.of("spark.sql.catalogImplementation", "hive", "spark.hadoop.hive.metastore.uris", metastoreUri));
    }

    /** With the catalog {@code ice}, whose Iceberg tables lie under a directory and keep their own metadata. */
    public static Spark overIceberg(Path warehouse, Path workDirectory) throws IOException {
        return new Spark(
                "spark-iceberg",
                workDirectory,
                Map.of(
                        "spark.sql.extensions",
                        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                        "spark.sql.catalog.ice",
                        "org.apache.iceberg.spark.SparkCatalog",
                        "spark.sql.catalog.ice.type",
                        "hadoop",
                        // Reading by path goes through this one, which would else need Hive's jars.
                        "spark.sql.catalog.default_iceberg",
                        "org.apache.iceberg.spark.SparkCatalog",
                        "spark.sql.catalog.default_iceberg.type",
                        "hadoop",
                        "spark.sql.catalog.default_iceberg.warehouse",
                        warehouse.toString(),
                        "spark.sql.catalog.ice.cache-enabled",
                        "false",
                        "spark.sql.catalog.ice.warehouse",
                        warehouse.toString()));
    }

    private Spark(String rig, Path workDirectory, Map<String, String> settings) throws IOException {
        log = Files.createDirectories(workDirectory).resolve("spark.log");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmFlags());
        settings.forEach((key, value) -> command.add("-D" + key + "=" + value));
        command.addAll(List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx1g",
                "-Duser.timezone=America/Los_Angeles",
                "-Djava.io.tmpdir=" + workDirectory,
                "-cp",
                Rig.classpath(rig),
                "SparkShell"));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(workDirectory.toFile()).redirectError(log.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        builder.environment().put("LC_ALL", "C.UTF-8");
        process = builder.start();
    }

    /** What any JVM that runs Spark without {@code spark-submit} needs, and loopback addresses. */
    public static List<String> jvmFlags() {
        Stream<String> opens = Stream.of(
                        "java.io",
                        "java.lang",
                        "java.lang.invoke",
                        "java.lang.reflect",
                        "java.net",
                        "java.nio",
                        "java.util",
                        "java.util.concurrent",
                        "java.util.concurrent.atomic",
                        "jdk.internal.ref",
                        "sun.nio.ch",
                        "sun.nio.cs",
                        "sun.util.calendar")
                .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED");
        Stream<String> others = Stream.of(
                "--add-modules=jdk.incubator.vector",
                "-Dio.netty.tryReflectionSetAccessible=true",
                "-Dspark.driver.host=127.0.0.1",
                "-Dspark.driver.bindAddress=127.0.0.1");
        return Stream.concat(opens, others).toList();
    }

    /** Each row as Spark casts its values to text, joined by {@code |}, with {@code NULL} for null. */
    public synchronized List<String> rows(String statement) throws IOException {
        process.outputWriter(UTF_8)
                .append(URLEncoder.encode(statement, UTF_8) + "\n")
                .flush();
        String answer = process.inputReader(UTF_8).readLine();
        if (answer == null) {
            throw new IOException("Spark exited:\n" + Files.readString(log));
        }
        List<String> words = Arrays.stream(answer.split(" ", -1))
                .map(word -> URLDecoder.decode(word, UTF_8))
                .toList();
        if (!words.get(0).equals("ok")) {
            throw new IOException("Spark failed on " + statement + ": " + words);
        }
        return words.subList(1, words.size());
    }

    /** The only row of the result. */
    public String row(String query) throws IOException {
        List<String> rows = rows(query);
        if (rows.size() != 1) {
            throw new IllegalStateException(rows.size() + " rows from " + query);
        }
        return rows.get(0);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
