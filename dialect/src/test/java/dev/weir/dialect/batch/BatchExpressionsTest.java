package dev.weir.dialect.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.type.StructType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchExpressionsTest {
    private static final ExpressionEngine ENGINE = new ExpressionEngine();
    private static final StructType CLICK = StructType.parse("id:bigint,day:string,who:struct<name:string,age:int>");

    @AfterAll
    static void close() {
        ENGINE.close();
    }

    @Test
    void everyTypeComesBackAsItWent() {
        String leaves =
                "a:boolean,b:tinyint,c:bigint,d:float,e:double,f:decimal(5,2),g:decimal(38,10),h:date,i:timestamp,j:string,k:binary,l:char(5)";
        List<Object> values = List.of(
                true,
                -128L,
                Long.MIN_VALUE,
                0.1f,
                Double.NEGATIVE_INFINITY,
                new BigDecimal("-0.05"),
                new BigDecimal("1234567890123456789012345678.0123456789"),
                LocalDate.of(1, 1, 1),
                Instant.parse("1969-12-31T23:59:59.000001Z"),
                "é\"\\😀 and more than twelve bytes",
                new byte[] {0, -1, '\\', 'a'},
                "ab");
        List<Object> nulls = Collections.nCopies(values.size(), null);
        StructType columns = StructType.parse(
                leaves + ",s:struct<" + leaves + ">,many:array<struct<" + leaves + ">>,m:map<int,array<string>>");
        Batch batch = new Batch(columns);
        for (List<Object> row : List.of(values, nulls)) {
            List<Object> all = new ArrayList<>(row);
            all.addAll(Arrays.asList(row, Arrays.asList(row, null), Map.of(7L, Arrays.asList("null", null, ""))));
            JavaValues.addRow(batch, all);
        }
        JavaValues.addRow(batch, Collections.nCopies(columns.size(), null));
        Map<String, String> same = new LinkedHashMap<>();
        columns.names().forEach(name -> same.put(name, name));

        try (BatchExpressions expressions = ENGINE.columns(columns, same)) {
            BatchExpressions.Result result = expressions.evaluate(batch);
            assertThat(expressions.columns()).isEqualTo(columns);
            assertThat(result.failures()).isEmpty();
            for (int row = 0; row < batch.size; row++) {
                assertThat(JavaValues.row(result.values(), row))
                        .usingRecursiveComparison()
                        .isEqualTo(JavaValues.row(batch, row));
            }
        }
    }

    @Test
    void theRowsThatFailAreToldApartAndTheRestAreEvaluated() {
        Random random = new Random(17);
        Map<String, String> computed = new LinkedHashMap<>();
        computed.put("next", "date_add(cast(day as date), 1)");
        computed.put("label", "concat(upper(who.name), '-', cast(id * 2 as string))");
        try (BatchExpressions expressions = ENGINE.columns(CLICK, computed)) {
            for (int badRows : List.of(0, 1, 16, 0)) {
                Batch batch = new Batch(CLICK);
                TreeSet<Integer> bad = new TreeSet<>(
                        random.ints(badRows, 0, batch.capacity).boxed().toList());
                for (long id = 0; id < batch.capacity; id++) {
                    boolean spoilt = bad.contains((int) id);
                    JavaValues.addRow(
                            batch,
                            List.of(
                                    spoilt && id % 2 == 0 ? Long.MAX_VALUE : id,
                                    spoilt && id % 2 == 1 ? "soon" : "2027-01-31",
                                    List.of("ann", 30L)));
                }
                BatchExpressions.Result result = expressions.evaluate(batch);
                assertThat(result.failures().keySet()).containsExactlyElementsOf(bad);
                result.failures()
                        .forEach((row, why) ->
                                assertThat(why).contains(row % 2 == 0 ? "Overflow" : "'soon' is not a date"));
                for (int row = 0; row < batch.size; row++) {
                    assertThat(JavaValues.row(result.values(), row))
                            .isEqualTo(
                                    bad.contains(row)
                                            ? Arrays.asList(null, null)
                                            : List.of(LocalDate.of(2027, 2, 1), "ANN-" + 2 * row));
                }
            }
        }
    }

    @Test
    void aRowThatIsLeftOutCannotFail() {
        Batch batch = new Batch(CLICK);
        JavaValues.addRow(batch, Arrays.asList(1L, "soon", null));
        JavaValues.addRow(batch, List.of(2L, "2027-01-31", List.of("ann", 30L)));
        try (BatchExpressions where = ENGINE.columns(CLICK, Map.of("w", "who.age >= 18"));
                BatchExpressions day = ENGINE.columns(CLICK, Map.of("d", "cast(day as date)"));
                BatchExpressions constant = ENGINE.columns(CLICK, Map.of("n", "list_sum([1, 2])"))) {
            Batch wanted = where.evaluate(batch).values();
            assertThat(JavaValues.row(wanted, 0)).containsOnlyNulls();
            assertThat(JavaValues.row(wanted, 1)).containsExactly(true);
            BatchExpressions.Result result = day.evaluate(batch, new int[] {1}, 1);
            assertThat(result.failures()).isEmpty();
            assertThat(JavaValues.row(result.values(), 1)).containsExactly(LocalDate.of(2027, 1, 31));
            assertThat(JavaValues.row(constant.evaluate(batch).values(), 1)).containsExactly(3L);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id > 1 AND agee > 2          | agee
            NOT id + 1                   | must be boolean
            max(id) > 1                  | one row
            rank() OVER (ORDER BY id) = 1 | one row
            id IN (SELECT id FROM t)     | cannot read a table
            """)
    void aBadExpressionIsRefusedBeforeAnyRow(String condition, String message) {
        assertThatThrownBy(() -> ENGINE.columns(CLICK, Map.of("w", condition)))
                .isInstanceOf(WeirException.class)
                .hasMessageContaining(message);
    }
}
