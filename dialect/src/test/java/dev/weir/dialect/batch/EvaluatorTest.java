package dev.weir.dialect.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.StructType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class EvaluatorTest {
    private static final ExpressionEngine DUCKDB = new ExpressionEngine();
    private static final StructType COLUMNS = StructType.parse(
            "b:boolean,t:tinyint,i:int,n:bigint,f:float,x:double,y:double,m:decimal(15,2),w:decimal(30,4),s:string,u:string,d:date,ts:timestamp,who:struct<name:string>");
    private static final List<?> DOUBLES =
            List.of(0.0, -0.0, 0.1, 1.5, -7.0, 1e308, Double.NaN, Double.NEGATIVE_INFINITY);
    private static final List<?> TEXTS = List.of(
            "",
            "a",
            "a\0",
            "ab",
            "aba",
            "view",
            "GoogleBot/2",
            "@[`{",
            "ÉßΣ😀",
            "long and the same",
            "long and the samE");
    private static final List<List<?>> VALUES = List.of(
            List.of(true, false),
            List.of(-128L, -1L, 0L, 3L, 127L),
            List.of(-2147483648L, -7L, -1L, 0L, 3L, 2147483647L),
            List.of(Long.MIN_VALUE, -1L, 0L, 3L, 300L, (1L << 53) + 1, Long.MAX_VALUE),
            List.of(0.1f, 1.5f, Float.NaN),
            DOUBLES,
            DOUBLES,
            decimals("0.00", "3.00", "-1.50", "9999999999999.99"),
            decimals("3.0000", "-0.0001", "-99999999999999999999999999.9999"),
            TEXTS,
            TEXTS,
            Stream.of("0001-01-01", "1969-12-31", "2027-01-31", "9999-12-31")
                    .map(LocalDate::parse)
                    .toList(),
            Stream.of("1969-12-31T23:59:59.999999Z", "2027-01-31T00:00:00Z", "2028-02-29T12:00:00Z")
                    .map(Instant::parse)
                    .toList(),
            List.of(List.of("Ann"), Arrays.asList((Object) null)));

    private static List<BigDecimal> decimals(String... numbers) {
        return Stream.of(numbers).map(BigDecimal::new).toList();
    }

    @AfterAll
    static void close() {
        DUCKDB.close();
    }

    static Stream<String> expressionsWithKernels() {
        return Stream.of("""
                s = u; s < u; s >= 'long and the samE'; s <> 'a'; n > i; t <= 3; x = y; x < y; x >= 0.1; x != y; f > x; n < x
                m = 3; m > w; m < 2.999; n >= 1.5; b = TRUE; d > '1970-01-01'; d = DATE '2027-01-31'; ts < '2027-01-31 00:00:00'
                n BETWEEN i AND 300; x BETWEEN 0 AND y; s IN ('a', u, NULL); n NOT IN (3, -1); x IN (1.5, y); m IN (3, -1.5)
                b AND n > 0 AND s IS NULL; b OR x > 0 OR NULL; NOT b; who.name IS NOT NULL; NULL IS NULL; who.name; who; w
                s LIKE 'a'; s LIKE 'a%'; s LIKE '%a'; s LIKE 'a%a'; s LIKE '%'; s LIKE ''; s LIKE '%ß%😀'; lower(s) NOT LIKE '%bot%'
                t + t; t * t; i - n; n + 1; n * i; i % t; n % -1; i / t; x * (1 - y); x / y; x + n; f * x; x * 0.5; i * i * i
                m + m; m * (1 - m); m - w; m * 1.5; m + n; w * i; -3; 1.50; 'text'
                cast(n AS int); cast(n AS string); cast(i AS decimal(6,2)); cast(m AS decimal(30,4)); cast(ts AS date); cast(n AS double)
                coalesce(s, u, 'none'); nvl(t, n); coalesce(x, 0); coalesce(w, m); coalesce(NULL, i); if(b, s, u); if(n > 0, m, 1)
                CASE WHEN b THEN n * n WHEN x > 0 THEN 1 END; lower(s); upper(s); length(s); concat(s, '-', u)
                md5(s); sha1(s); sha2(lower(s), 256); year(d); month(ts); day(ts); datediff(d, ts); datediff(d, DATE '2027-01-01')
                """.split("[;\n]")).map(String::strip);
    }

    @ParameterizedTest
    @MethodSource("expressionsWithKernels")
    void aKernelAgreesWithDuckDb(String expression) {
        Random random = new Random(expression.hashCode());
        Evaluator evaluator = new Evaluator(RowExpression.parse(expression), COLUMNS);
        assertThat(evaluator.hasKernel()).isTrue();
        try (BatchExpressions reference = DUCKDB.columns(COLUMNS, Map.of("value", expression))) {
            assertThat(evaluator.type()).isEqualTo(reference.columns().field(0).type());
            for (int size : List.of(20, 300)) {
                Batch batch = new Batch(COLUMNS, size);
                while (batch.size < size) {
                    JavaValues.addRow(
                            batch,
                            VALUES.stream()
                                    .map(some -> random.nextInt(8) == 0 ? null : some.get(random.nextInt(some.size())))
                                    .toList());
                }
                int[] rows = IntStream.range(0, size)
                        .filter(row -> random.nextInt(5) > 0)
                        .toArray();
                Map<Integer, String> failures = new TreeMap<>();
                Vector values = evaluator.evaluate(batch, rows, rows.length, failures);
                BatchExpressions.Result expected = reference.evaluate(batch, rows, rows.length);
                assertThat(failures.keySet()).isEqualTo(expected.failures().keySet());
                for (int row : rows) {
                    assertThat(JavaValues.get(values, row))
                            .as("%s", JavaValues.row(batch, row))
                            .isEqualTo(JavaValues.get(expected.values().vectors[0], row));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"cast(s AS date), 16", "n * n, 16"})
    void whenMostRowsFailOnlyTheFirstAreLookedAtAlone(String expression, int explained) {
        StructType columns = StructType.parse("s:string,n:bigint");
        Batch batch = new Batch(columns);
        while (batch.size < 1000) {
            JavaValues.addRow(
                    batch, batch.size % 10 == 0 ? Arrays.asList(null, null) : List.of("soon", Long.MAX_VALUE));
        }
        Map<Integer, String> failures = new TreeMap<>();
        new Evaluator(RowExpression.parse(expression), columns).evaluate(batch, Batch.ALL_ROWS, batch.size, failures);
        assertThat(failures).hasSize(900).doesNotContainKey(990);
        assertThat(failures.values().stream().filter(why -> !why.contains("as in the records before it")))
                .hasSize(explained);
    }

    @Test
    void namesThatNoColumnHasBecomeNull() {
        RowExpression condition = RowExpression.parse(
                "who.age IS NULL AND list_contains(list_transform([n], lambda e: e + i), 3) AND current_date > d");
        assertThat(condition.names()).map(Object::toString).containsExactly("who.age", "n", "i", "d");
        assertThat(condition.missingIn(COLUMNS)).map(Object::toString).containsExactly("who.age");
        assertThat(condition.varies()).isTrue();
        assertThat(condition.within(COLUMNS).isVoid()).isFalse();
        for (String pointless : List.of("b AND knd = 'a'", "sha2(lower(emial), 256)", "z IS NOT NULL OR NOT z > 1")) {
            assertThat(RowExpression.parse(pointless).within(COLUMNS).isVoid())
                    .as(pointless)
                    .isTrue();
        }
        for (String useful : List.of("b OR knd = 'a'", "coalesce(z, 0) = 0", "NOT (z AND b)", "z <=> n")) {
            assertThat(RowExpression.parse(useful).within(COLUMNS).isVoid())
                    .as(useful)
                    .isFalse();
        }
    }
}
