package dev.weir.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weir.base.Failures;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.type.Primitive;
import dev.weir.table.Table;
import dev.weir.table.TableView;
import dev.weir.table.change.Inserter;
import dev.weir.table.change.Widener;
import dev.weir.table.definition.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WidenerTest {
    private static final Outgrown PRICE = new Outgrown("o.price", Primitive.BIGINT, "10.5", null);

    @TempDir
    Path root;

    private Bench bench;

    @BeforeEach
    void open() {
        bench = new Bench(root);
    }

    @AfterEach
    void close() throws IOException {
        bench.close();
    }

    private Table create(String format) throws IOException {
        bench.sql("CREATE TABLE t (id INT, o STRUCT<price: BIGINT, `from`: STRING>) STORED AS " + format
                + "; INSERT INTO t SELECT 1, named_struct('price', 10, 'from', 'x')");
        return bench.warehouse.table(TableName.parse("t"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aLargeTableNamesTheCommandThatWidensIt(String format) throws IOException {
        Table table = create(format);
        String message = catchThrowableOfType(
                        Widener.TooLargeException.class,
                        () -> new Widener(() -> bench.context(false), 1).widen(table, PRICE))
                .getMessage();

        bench.sql(message.replaceFirst(".* weir sql '(.*)',.*", "$1"));
        assertThat(bench.sql("SELECT o.price FROM t")).containsExactly("10.000000000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void aChangeThatWouldRoundAValueIsRefused(String format) throws IOException {
        bench.sql("CREATE TABLE t (n BIGINT) STORED AS " + format + "; INSERT INTO t VALUES (9007199254740993)");

        assertThatThrownBy(() -> bench.sql("ALTER TABLE t CHANGE n n DOUBLE"))
                .hasMessageContaining("has a value outside double");
        bench.sql("ALTER TABLE t CHANGE n m DECIMAL(38,1)");
        assertThat(bench.sql("SELECT m FROM t")).containsExactly("9007199254740993.0");

        assertThatThrownBy(() -> bench.sql("ALTER TABLE t CHANGE m m DOUBLE"))
                .hasMessageContaining("has a value outside double");
        bench.sql("UPDATE t SET m = 0.1; ALTER TABLE t CHANGE m m DOUBLE");
        assertThat(bench.sql("SELECT m FROM t")).containsExactly("0.1");
    }

    /** Each conversion of files asks for the table's settings, and another writer then appends. */
    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ICEBERG"})
    void appendsThatNeverLeaveTimeForAWholeRewriteAreTakenIn(String format) throws IOException {
        Table table = create(format);
        try (Bench other = new Bench(root)) {
            AtomicInteger appends = new AtomicInteger();
            bench.beforeSettings = () -> {
                if (appends.get() < 25
                        && PRICE.isIn(table.lastSeen().requireDefinition().columns())) {
                    Batch row = new Batch(table.lastSeen().requireDefinition().columns());
                    JavaValues.addRow(row, List.of(appends.incrementAndGet(), List.of(1, "x")));
                    Failures.unchecked(() -> new Inserter(
                                    other.context(false),
                                    TableView.latest(other.warehouse.table(table.name())),
                                    "INSERT")
                            .append(router -> router.add(row)));
                }
            };
            new Widener(() -> bench.context(false), Long.MAX_VALUE).widen(table, PRICE);
        }

        assertThat(bench.sql("SELECT count(*), sum(o.price) FROM t")).containsExactly("26|35.0");
    }
}
