package dev.weir.sql.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.Cancellation;
import dev.weir.base.WeirException;
import dev.weir.dialect.analysis.Scan;
import dev.weir.sql.Bench;
import dev.weir.sync.verify.FileFaults;
import dev.weir.sync.verify.Verdict;
import dev.weir.table.TableView;
import dev.weir.table.store.LocalStore;
import dev.weir.table.store.Store;
import dev.weir.table.store.Stores;
import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryFilesTest {
    private static final String REMOTE = "remote://store";

    @TempDir
    Path root;

    private final AtomicLong fetchedBytes = new AtomicLong();
    private Bench bench;

    @BeforeEach
    void open() {
        bench = new Bench(root, location -> Stores.isLocal(location) ? new LocalStore() : remote());
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    /** Local disk under another scheme, which counts the bytes of data files that are read. */
    private Store remote() {
        LocalStore local = new LocalStore();
        return (Store) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    Object[] plain = Stream.of(arguments)
                            .map(argument -> argument instanceof String path ? path.replace(REMOTE, "") : argument)
                            .toArray();
                    try {
                        Object result = method.invoke(local, plain);
                        return result instanceof InputFile file ? counted(file) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private InputFile counted(InputFile file) {
        return new InputFile() {
            @Override
            public long getLength() throws IOException {
                return file.getLength();
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                SeekableInputStream in = file.newStream();
                return new DelegatingSeekableInputStream(new ProxyInputStream(in) {
                    @Override
                    protected void afterRead(int count) {
                        fetchedBytes.addAndGet(Math.max(0, count));
                    }
                }) {
                    @Override
                    public long getPos() throws IOException {
                        return in.getPos();
                    }

                    @Override
                    public void seek(long position) throws IOException {
                        in.seek(position);
                    }
                };
            }
        };
    }

    private List<String> query(String select, Demand demand) throws IOException {
        fetchedBytes.set(0);
        try (Engine engine = new Engine(bench.budget, new Cancellation())) {
            TableView view = TableView.latest(bench.table("t"));
            String scan =
                    new QueryFiles(engine).rows(view, bench.files("t"), demand).sql();
            return engine.rows(select.replace("FROM t", "FROM (" + scan + ")")).stream()
                    .map(row -> String.join("|", row))
                    .toList();
        }
    }

    private Path external(String name) throws IOException {
        return Files.createDirectories(root.resolve("external")).resolve(name);
    }

    private void attach(String columns, boolean remote) throws IOException {
        bench.sql("CREATE EXTERNAL TABLE t (" + columns + ") LOCATION '" + (remote ? REMOTE : "")
                + root.resolve("external") + "'");
    }

    private Path onlyFile() throws IOException {
        try (Stream<Path> files = Files.list(root.resolve("external"))) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFlippedByteFailsEveryReadOfItsColumnAndNamesTheFile(boolean remote) throws IOException {
        external("");
        attach("noise BIGINT, id INT", remote);
        bench.duck.execute("COPY (SELECT (hash(i) >> 1)::BIGINT noise, i::INT id FROM range(50000) r(i)) TO "
                + DuckDb.literal(root.resolve("rows.parquet")));
        bench.sql("LOAD DATA INPATH '" + root.resolve("rows.parquet") + "' INTO TABLE t");
        Path file = onlyFile();
        byte[] bytes = Files.readAllBytes(file);
        bytes[1000] ^= 1;
        Files.write(file, bytes);

        for (String statement : List.of(
                "SELECT max(noise) FROM t",
                "UPDATE t SET id = 0 WHERE id = 7",
                "DELETE FROM t WHERE id = 49999",
                "INSERT OVERWRITE t SELECT * FROM t")) {
            assertThatThrownBy(() -> bench.sql(statement))
                    .as(statement)
                    .hasMessageContainingAll(file.toString(), "damaged");
        }
        assertThat(query("SELECT max(id) FROM t", new Demand(Set.of("id"), List.of())))
                .containsExactly("49999");
        Verdict footers = bench.sync.verify(bench.table("t"));
        assertThat(footers.differences()).isEmpty();
        assertThat(footers.and(FileFaults.inPages(bench.table("t"))).differences())
                .singleElement()
                .asString()
                .contains(file.toString());
    }

    @Test
    void onlyTheNeededColumnsAndRowGroupsAreFetched() throws IOException {
        for (int part = 0; part < 2; part++) {
            bench.duck.execute("COPY (SELECT i id, md5(i::VARCHAR) noise, {'a': i % 7} s FROM range(" + part * 204_800
                    + ", " + (part + 1) * 204_800 + ") r(i)) TO " + DuckDb.literal(external(part + ".parquet"))
                    + " (ROW_GROUP_SIZE 20480)");
        }
        attach("id BIGINT, noise STRING, s STRUCT<a:BIGINT>", true);
        long size = 2 * Files.size(onlyFile());

        assertThat(query("SELECT count(*) FROM t", new Demand(Set.of(), List.of())))
                .containsExactly("409600");
        assertThat(fetchedBytes).hasValueLessThan(size / 50);
        assertThat(query("SELECT max(id), max(s.a) FROM t", new Demand(Set.of("id", "s"), List.of())))
                .containsExactly("409599|6");
        assertThat(fetchedBytes).hasValueLessThan(size / 5);
        assertThat(query(
                        "SELECT noise = md5('300000') FROM t WHERE id = 300000",
                        new Demand(null, List.of(new Scan.Range("id", "300000", "300000")))))
                .containsExactly("true");
        assertThat(fetchedBytes).hasValueLessThan(size / 10);
        assertThatThrownBy(() -> query("SELECT max(noise) FROM t", new Demand(Set.of("id"), List.of())))
                .isInstanceOf(WeirException.class);
    }

    @Test
    void statisticsSkipFilesAndNeverChangeAResult() throws IOException {
        String columns = "n INT, d DECIMAL(9,2), wide DECIMAL(30,2), s STRING, day DATE, f DOUBLE";
        String rows =
                "SELECT (i - 20)::INT n, ((i - 20) / 4)::DECIMAL(9,2) d, ((i - 20) / 4)::DECIMAL(30,2) wide, i::VARCHAR s,"
                        + " DATE '1969-12-12' + i::INT AS day, CASE WHEN i = 3 THEN 'nan'::DOUBLE ELSE i END f FROM range(%d, %d) r(i)";
        bench.duck.execute("COPY (" + rows.formatted(0, 10) + ") TO " + DuckDb.literal(external("a.parquet")));
        bench.duck.execute("COPY (SELECT 1::SMALLINT n, NULL::VARCHAR s) TO " + DuckDb.literal(external("b.parquet")));
        attach(columns, true);
        for (int from = 10; from < 40; from += 10) {
            Path file = root.resolve(from + ".parquet");
            bench.duck.execute("COPY (" + rows.formatted(from, from + 10) + ") TO " + DuckDb.literal(file));
            bench.sql("LOAD DATA INPATH '" + file + "' INTO TABLE t");
        }
        Map<String, List<String>> constants = Map.of(
                "n", List.of("-11", "-10.5", "0", "9.5", "1e0", "NULL"),
                "d", List.of("-2.75", "-2.501", "2"),
                "wide", List.of("-2.75", "2.5"),
                "s", List.of("'19'", "'9'", "'é'"),
                "day", List.of("'1969-12-31'", "DATE '1970-01-01'", "TIMESTAMP '1969-12-31 10:00:00'"),
                "f", List.of("30"));
        try (Engine engine = new Engine(bench.budget, new Cancellation())) {
            QueryFiles files = new QueryFiles(engine);
            TableView view = TableView.latest(bench.table("t"));
            String all = files.rows(view, bench.files("t"), Demand.ALL).sql();
            for (String column : constants.keySet()) {
                for (String constant : constants.get(column)) {
                    for (boolean above : List.of(true, false)) {
                        Scan.Range range = new Scan.Range(column, above ? constant : null, above ? null : constant);
                        String some = files.rows(view, bench.files("t"), new Demand(null, List.of(range)))
                                .sql();
                        String count =
                                "SELECT count(*) FROM (%s) WHERE " + column + (above ? " >= " : " <= ") + constant;
                        assertThat(engine.rows(count.formatted(some)))
                                .as(count)
                                .isEqualTo(engine.rows(count.formatted(all)));
                    }
                }
            }
            for (Map.Entry<String, String> point : Map.of("n", "15", "d", "3.75", "wide", "3.75", "day", "'1970-01-16'")
                    .entrySet()) {
                Scan.Range range = new Scan.Range(point.getKey(), point.getValue(), point.getValue());
                assertThat(files.places(view, bench.files("t"), new Demand(null, List.of(range)))
                                .files())
                        .as(point.getKey())
                        .hasSize(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void textWithNoAnnotationIsTextBesideABinaryColumn(boolean remote) throws IOException {
        bench.duck.execute("COPY (SELECT 1 id, encode('Zoë') AS name, [encode('é')] tags, unhex('FF00') photo) TO "
                + DuckDb.literal(external("impala.parquet")));
        bench.duck.execute("COPY (SELECT 2 id, 'Åsa' AS name, ['ü'] tags, 'é' photo) TO "
                + DuckDb.literal(external("newer.parquet")));
        attach("id INT, name STRING, tags ARRAY<STRING>, photo BINARY", remote);
        assertThat(query("SELECT name, tags[1], hex(photo) FROM t ORDER BY id", Demand.ALL))
                .containsExactly("Zoë|é|FF00", "Åsa|ü|C3A9");
        bench.sql("UPDATE t SET id = 3 WHERE name = 'Zoë'");
        assertThat(bench.sql("SELECT id, name FROM t ORDER BY id")).containsExactly("2|Åsa", "3|Zoë");
    }

    @Test
    void aJulianDateIsRefusedRatherThanShifted() throws IOException {
        String spark2 = " (KV_METADATA {'org.apache.spark.version': '2.4.8'})";
        bench.duck.execute("COPY (SELECT DATE '1582-10-15' AS day, TIMESTAMP '1850-01-01' ts) TO "
                + DuckDb.literal(external("new.parquet")) + spark2);
        attach("day DATE, ts TIMESTAMP", false);
        assertThat(bench.sql("SELECT * FROM t")).containsExactly("1582-10-15|1850-01-01 00:00:00");

        bench.duck.execute(
                "COPY (SELECT DATE '1500-03-10' AS day) TO " + DuckDb.literal(external("old.parquet")) + spark2);
        assertThatThrownBy(() -> bench.sql("REFRESH t; SELECT * FROM t"))
                .hasMessageContainingAll("old.parquet", "Julian");
    }
}
