package dev.weir.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Decoded;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Limits;
import dev.weir.formats.Payload;
import dev.weir.formats.SchemaConflictException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonInferenceTest {
    private static Decoded land(String declared, String... records) {
        return land(FieldRules.DEFAULT, declared, records);
    }

    private static Decoded land(FieldRules rules, String declared, String... records) {
        return new Decoded(JsonFormat.of(rules), declared)
                .add(Arrays.stream(records)
                        .map(record -> record.replace('\'', '"'))
                        .toArray(String[]::new));
    }

    private static String object(int from, int to, String prefix) {
        return IntStream.range(from, to)
                .mapToObj(i -> "'" + prefix + Integer.toString(i, 36) + "x':" + i)
                .collect(joining(",", "{", "}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
10 | 11 | bigint
10 | 10.5 | double
1 | 18446744073709551615 | decimal(38,0)
9007199254740993 | 0.5 | decimal(38,11)
1 | 0.1234567890123456789 | decimal(38,19)
1 | 1e400 | string
1 | NaN | double
true | null | boolean
"2024-01-01T10:00:00Z" | "2024-01-01 10:00:00.5" | timestamp
"2024-01-01" | null | date
"2024-01-01" | "soon" | string
"007" | "8" | string
1 | "a" | string
{"a":1} | [1] | string
{"a":1} | {"b":[]} | struct<a:bigint>
[1] | [2.5, null] | array<double>
[{"a":1}] | [{"b":true}] | array<struct<a:bigint,b:boolean>>
[1,"a",{}] | [] | array<string>
{"17":1} | {"2024-01-01":2} | map<string,bigint>
{"a@b.org":{"x":1}} | {"c@d.org":{"y":1}} | map<string,struct<x:bigint,y:bigint>>
{"3f2504e0-4f89-11d3-9a0c-0305e82c3301":1} | {} | map<string,bigint>
""")
    void infers(String first, String second, String type) {
        Decoded decoded = land("", "{'v':" + first + "}", "{'v':" + second + "}");
        assertThat(decoded.types()).isEqualTo("v:" + type);
        assertThat(decoded.text()).hasSize(2);
    }

    @Test
    void nullsAndEmptyValuesWaitForAType() {
        Decoded decoded = land("", "{'id':1,'a':null,'b':[],'c':{},'d':[null],'e':{'f':null}}");
        assertThat(decoded.types()).isEqualTo("id:bigint");
        assertThat(decoded.add("{\"b\":[1],\"a\":\"x\"}").types()).isEqualTo("id:bigint,b:array<bigint>,a:string");
    }

    @Test
    void fieldsAreAppendedAtAnyDepth() {
        Decoded decoded = land(
                "id:int,items:array<struct<sku:string>>,m:map<string,struct<a:int>>",
                "{'new':true,'items':[{'n':2,'sku':'a'}],'id':1,'m':{'k':{'b':1.5}}}");
        assertThat(decoded.types())
                .isEqualTo(
                        "id:int,items:array<struct<sku:string,n:bigint>>,m:map<string,struct<a:int,b:double>>,new:boolean");
        assertThat(decoded.text()).containsExactly("[1, [[a, 2]], {k=[null, 1.5]}, true]");
    }

    @Test
    void namesThatRarelyRecurBecomeAMapAndRegularOnesDoNot() {
        String[] varying = IntStream.range(0, 50)
                .mapToObj(i -> "{'v':" + object(i * 2, i * 2 + 2, "k") + "}")
                .toArray(String[]::new);
        assertThat(land("", varying).types()).isEqualTo("v:map<string,bigint>");
        assertThat(land("", "{'v':" + object(0, 6_000, "k") + "}").types()).isEqualTo("v:map<string,bigint>");
        String[] wide =
                Collections.nCopies(50, "{'v':" + object(0, 300, "k") + "}").toArray(String[]::new);
        assertThat(land("", wide).columns.leafCount()).isEqualTo(300);
    }

    @Test
    void twoFieldsNeverMerge() {
        Decoded decoded = land("", "{'userId':1,'Größe (cm)':3,'':4}", "{'userid':2}");
        assertThat(decoded.types()).isEqualTo("userid_2:bigint,grosse__cm_:bigint,_:bigint,userid:bigint");
        assertThat(decoded.add("{\"USERID\":5}").text().get(2)).isEqualTo("[null, null, null, null, 5]");
        assertThat(land("userid:int", "{'userId':1,'userid':2}").text()).containsExactly("[2, 1]");
        assertThat(land("userid:int", "{'userid':2,'userId':1}").text()).containsExactly("[2, 1]");
    }

    @Test
    void rulesChooseAndRenameFields() {
        FieldRules rules = new FieldRules(
                List.of(), List.of("secret", "user.token"), Map.of("user.name", "login"), Map.of(), ZoneOffset.UTC);
        Decoded decoded =
                land(rules, "", "{'secret':1,'user':{'token':'t'},'id':1}", "{'user':{'name':'n','token':'t'}}");
        assertThat(decoded.types()).isEqualTo("user:struct<login:string>,id:bigint");
        FieldRules only = new FieldRules(List.of("a.b"), List.of(), Map.of(), Map.of(), ZoneOffset.UTC);
        assertThat(land(only, "", "{'a':{'b':1,'c':2},'d':3}").types()).isEqualTo("a:struct<b:bigint>");
    }

    @Test
    void badRecordsHaveNoSayInTheColumns() {
        Decoded decoded = land("", "{'a':1}", "{'junk':1,'a':", object(0, Limits.COLUMNS + 1, "c"), "[1]");
        assertThat(decoded.types()).isEqualTo("a:bigint");
        assertThat(decoded.deadLetters)
                .extracting(BadRecordException::kind)
                .containsExactly(
                        BadRecordException.Kind.MALFORMED,
                        BadRecordException.Kind.LIMIT,
                        BadRecordException.Kind.MALFORMED);
    }

    @Test
    void tooManyColumnsStopTheTable() {
        assertThatThrownBy(() -> land("", object(0, 3_000, "a"), object(0, 3_000, "b")))
                .isInstanceOf(SchemaConflictException.class)
                .hasMessageContaining("`exclude`");
    }

    @Test
    void theDeepestRecordThatIsAllowedGetsItsColumns() {
        int depth = Limits.NESTING;
        assertThat(land("", "{'a':".repeat(depth) + 1 + "}".repeat(depth)).text())
                .hasSize(1);
        assertThat(land("", "{'a':".repeat(depth + 1) + 1 + "}".repeat(depth + 1))
                        .rejection())
                .startsWith("LIMIT");
    }

    @Test
    void workersThatMeetDifferentFieldsConverge() {
        List<Payload> mine = List.of(Payload.of("{\"s\":{\"b\":1},\"x\":1}".getBytes(UTF_8)));
        StructType theirs = land("s:struct<a:int>", "{'s':{'c':1},'X':1}").columns;
        assertThat(JsonFormat.of(FieldRules.DEFAULT).widen(theirs, Set.of("x_2"), mine))
                .hasToString("struct<s:struct<a:int,c:bigint,b:bigint>,x:bigint,x_3:bigint>");
    }
}
