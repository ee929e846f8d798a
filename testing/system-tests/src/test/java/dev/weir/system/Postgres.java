package dev.weir.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.base.Scratch;
import dev.weir.sandbox.Loopback;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Debian's PostgreSQL, with logical replication. */
final class Postgres implements SourceDatabase {
    /** Too large and too random to stay in its row, so that an update of another column leaves it out. */
    private static final String LARGE = "(SELECT string_agg(md5(i::text), '') FROM generate_series(%d, 200) i)";

    private static final List<ColumnType> TYPES = List.of(
            ColumnType.of("boolean", "true", "false").compared("$::text", "$"),
            ColumnType.of("smallint", "-32768", "32767"),
            ColumnType.of("integer DEFAULT 5", "-2147483648", "0"),
            ColumnType.of("bigint", "9223372036854775807", "-9007199254740993"),
            ColumnType.of("real", "1.5", "-0.1", "'NaN'").compared("lower($::text)", "$"),
            ColumnType.of("double precision", "0.1", "-1.7976931348623157e308", "'NaN'")
                    .compared("lower($::text)", "$"),
            ColumnType.of("numeric(12,2)", "-1.5", "9999999999.99", "0"),
            ColumnType.of("numeric(38,10)", "1234567890123456789012345678.0123456789", "-1.0000000001"),
            ColumnType.of("numeric", "1.50", "-123456789012345678901234567890123456789012.5", "0")
                    .compared("trim_scale($)", "$"),
            ColumnType.of("money", "12.34", "-5").compared("$::numeric", "$"),
            ColumnType.of("char(3)", "'abc'", "'é€x'"),
            ColumnType.of("varchar(20) DEFAULT 'basic'", "''", "'null'", "'naïve 😀'", "E'a\\n\"b\"'"),
            ColumnType.of("text", LARGE.formatted(1), LARGE.formatted(2), "'short'")
                    .compared("md5($)", "md5($)"),
            ColumnType.of("bytea", "'\\x00ff80'", "''", "decode(" + LARGE.formatted(3) + ", 'hex')")
                    .compared("md5($)", "md5($)"),
            ColumnType.of("date", "'1969-12-31'", "'2027-02-28'", "'0001-01-01'", "'9999-12-31'"),
            ColumnType.of("timestamp", "'1970-01-01 00:00:01.000001'", "'2027-03-28 02:30:00'", "'1900-01-01 00:00:00'")
                    .compared("$", "$::TIMESTAMP"),
            ColumnType.of("timestamp(3)", "'1970-01-02 00:00:00.5'", "'2262-05-01 00:00:00.123'")
                    .compared("$", "$::TIMESTAMP"),
            ColumnType.of("timestamptz", "'2027-01-01 12:00:00.123456+02'", "'1969-12-31 23:59:59Z'")
                    .compared("$ AT TIME ZONE 'UTC'", "$::TIMESTAMP"),
            ColumnType.of("timestamp", "'infinity'", "'-infinity'").compared("$ > now()", "left(($ > now())::TEXT, 1)"),
            ColumnType.of("time", "'13:05:00.25'", "'00:00:00'", "'23:59:59.999999'"),
            ColumnType.of("time(3)", "'13:05:00.25'", "'00:00:01'"),
            ColumnType.of("timetz", "'13:05:00+02'").compared("($ AT TIME ZONE 'UTC')::time", "rtrim($, 'Z')"),
            ColumnType.of("interval", "'1 day 2 hours'", "'-0.5 seconds'")
                    .compared("(extract(epoch FROM $) * 1e6)::bigint", "$"),
            ColumnType.of("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"),
            ColumnType.of("json", "'{\"a\": [1, null]}'", "'1'"),
            ColumnType.of("jsonb", "'{\"b\": 1.0}'", "to_jsonb(" + LARGE.formatted(4) + ")")
                    .compared("md5($::text)", "md5($)"),
            ColumnType.of("mood", "'glad'", "'sad'"),
            ColumnType.of("inet", "'192.0.2.0/24'"),
            ColumnType.of("int4range", "'[1,5)'"),
            ColumnType.of("bit(10)", "B'0110000001'"),
            ColumnType.of("bit(1)", "B'1'", "B'0'").compared("$", "$::INTEGER"),
            ColumnType.of("integer[]", "'{1,NULL,-3}'", "'{}'").compared("array_to_json($)", "to_json($)"),
            ColumnType.of("text[]", "'{a,\"b,c\"}'", "ARRAY[" + LARGE.formatted(5) + "]")
                    .compared("md5(array_to_json($)::text)", "md5(to_json($))"),
            ColumnType.of("numeric(5,2)[]", "'{1.25,-3.75}'").compared("array_to_json($)", "to_json($)"),
            ColumnType.of("date[]", "'{2027-01-01}'").compared("array_to_json($)", "to_json($)"));

    private final int port = Loopback.freePort();
    private final Path directory = Files.createTempDirectory("weir-postgres");
    private final Path programs;

    Postgres() throws Exception {
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            programs = versions.sorted().findFirst().orElseThrow().resolve("bin");
        }
        if (isRoot()) {
            Files.setOwner(
                    directory,
                    FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync");
        start();
        execute("CREATE SCHEMA shop", "CREATE TYPE mood AS ENUM ('glad', 'sad')");
    }

    private void start() throws Exception {
        String options = "-h 127.0.0.1 -k '' -p " + port + " -c wal_level=logical -c fsync=off -c max_connections=500";
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "start", "-o", options);
    }

    private void kill() throws Exception {
        run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop");
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres");
    }

    @Override
    public List<ColumnType> types() {
        return TYPES;
    }

    @Override
    public String onConflict() {
        return "ON CONFLICT (id) DO UPDATE SET";
    }

    @Override
    public Map<String, String> connector(Path directory) {
        return Map.of(
                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name", "pgoutput",
                "database.port", Integer.toString(port),
                "database.user", "postgres",
                "database.dbname", "postgres");
    }

    @Override
    public void crash() throws Exception {
        kill();
        start();
    }

    @Override
    public void loseLog() throws Exception {
        Await.until("the slot is free", () -> {
            execute("SELECT pg_drop_replication_slot('debezium')");
            return true;
        });
    }

    private void run(String program, String... arguments) throws Exception {
        // PostgreSQL refuses to run as root.
        List<String> command =
                new ArrayList<>(isRoot() ? List.of("/usr/sbin/runuser", "-u", "postgres", "--") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s: %s", program, output).isZero();
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    @Override
    public void close() throws IOException {
        Pipeline.call(() -> {
            kill();
            return null;
        });
        Scratch.deleteTree(directory);
    }
}
