package dev.weir.dialect.function;

import static dev.weir.dialect.function.Template.fill;

import dev.weir.columnar.type.Primitive;
import dev.weir.dialect.function.value.EditDistance;
import dev.weir.dialect.function.value.NumberText;
import dev.weir.dialect.function.value.StringBytes;
import dev.weir.dialect.function.value.Strings;
import dev.weir.dialect.function.value.UrlParts;
import java.util.List;

/** As under UTF8_MODE, in which most functions count characters and a few still count bytes. */
final class StringFunctions {
    private StringFunctions() {}

    static void addTo(FunctionTable table) {
        table.page("String");
        table.sql("length(char) int; Without the padding", "length($1)");
        table.sql("length|char_length|character_length|utf8_length(string) int", "length($1)");
        table.sql("length(binary) int", "octet_length($1)");
        table.sql("bytes(string) int", "strlen($1)");
        table.java(
                "ascii(string) int; The first byte",
                row -> row.text(0).isEmpty() ? 0 : StringBytes.bytes(row.text(0))[0] & 0xFF);
        table.sql(
                "chr(int) string; An error from 128 to 255, which are not UTF-8",
                "CASE WHEN $1 < 0 OR $1 > 255 THEN '' WHEN $1 > 127 THEN error('chr gives one byte, and from 128 on that is not UTF-8; write the character itself')"
                        + " ELSE chr($1) END");
        table.sql("lower|lcase(string) string", "lower($1)");
        // DuckDB has a capital for the sharp s, and Impala has none.
        table.sql(
                "upper|ucase(string) string",
                "CASE WHEN contains($1, 'ß') THEN array_to_string(list_transform(string_split($1, 'ß'), lambda part: upper(part)), 'ß') ELSE upper($1) END");
        table.java("initcap(string) string", row -> Strings.capitalize(row.text(0)));
        table.java(
                "reverse|utf8_reverse(string) string",
                row -> new StringBuilder(row.text(0)).reverse().toString());
        addBuilding(table);
        addCutting(table);
        addSearching(table);
        addDistances(table);
        table.sql("base64encode(string) string", "to_base64(encode($1))");
        table.java(
                "base64decode(string) string; An error if the bytes are not UTF-8",
                row -> Strings.fromBase64(row.text(0)));
        table.java(
                "parse_url(string, string, string?) string",
                row -> row.size() == 2
                        ? UrlParts.part(row.text(0), row.text(1))
                        : UrlParts.parameter(row.text(0), row.text(1), row.text(2)));
        table.java("prettyprint_bytes(bigint) string", row -> NumberText.ofBytes(row.integer(0)));
        table.refuse("prettyprint_duration(any)", "write `to_microseconds(nanoseconds DIV 1000)`");
        table.refuse(
                "aes_encrypt|aes_decrypt(any...)",
                "a string here holds only UTF-8; to hide a value, write `sha2` or `mask`");
    }

    private static void addBuilding(FunctionTable table) {
        table.rule("concat(any...) string, or binary of binaries; NULL if any is NULL", call -> {
            SqlType common = CommonType.of(call.arguments());
            boolean binary = common.is(Primitive.BINARY);
            if (call.arguments().stream()
                    .anyMatch(a ->
                            a.type().dataType() != null && a.type().dataType().isNested())) {
                return call.duckDb("concat");
            }
            List<Typed> parts =
                    call.arguments().stream().map(a -> part(call, a, binary)).toList();
            return Typed.of("(" + Template.join(parts, " || ") + ")", binary ? common : SqlType.STRING);
        });
        table.rule(
                "concat_ws(string, string...) string; Skips a NULL, as Impala has since 3.4",
                call -> Typed.of("concat_ws(" + Template.join(call.arguments(), ", ") + ")", SqlType.STRING));
        table.sql("repeat(string, bigint) string", "repeat($1, $2)");
        table.sql("space(bigint) string", "repeat(' ', $1)");
        table.java(
                "lpad(string, bigint, string) string; Counts bytes",
                row -> Strings.pad(row.text(0), row.integer(1), row.text(2), true));
        table.java(
                "rpad(string, bigint, string) string; Counts bytes",
                row -> Strings.pad(row.text(0), row.integer(1), row.text(2), false));
        table.sql("replace(string, string, string) string", "replace($1, $2, $3)");
        table.java(
                "translate(string, string, string) string; Maps bytes",
                row -> Strings.translate(row.text(0), row.text(1), row.text(2)));
    }

    /** Impala joins only text. A boolean, a double or a time is spelled as DuckDB spells it. */
    private static Typed part(Invocation call, Typed value, boolean binary) {
        return binary || value.type().isText() || value.type().isDecimal()
                ? call.functions().casts.implicit(value, binary ? SqlType.BINARY : SqlType.STRING)
                : fill(SqlType.STRING, "CAST($1 AS VARCHAR)", value);
    }

    private static void addCutting(FunctionTable table) {
        table.rule(
                "substr|substring|utf8_substr|utf8_substring(string, bigint, bigint?) string; Empty at position 0",
                call -> {
                    String length = call.size() == 3 ? "$3" : "2147483647";
                    String plain = call.size() == 3 ? "substr($1, $2, $3)" : "substr($1, $2)";
                    // The product is there to pass on a NULL.
                    return call.sql(
                            call.isPositive(1) && (call.size() == 2 || call.isPositive(2))
                                    ? plain
                                    : "CASE WHEN $2 = 0 OR $2 < -length($1) OR $2 > length($1) OR " + length
                                            + " <= 0 THEN left($1, 0 * $2 * " + length + ") ELSE " + plain + " END");
                });
        for (String side : List.of("left", "right")) {
            table.sql(
                    side + "|str" + side + "(string, bigint) string",
                    side + "($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)");
        }
        for (String names : List.of("btrim|trim|utf8_btrim|utf8_trim", "ltrim|utf8_ltrim", "rtrim|utf8_rtrim")) {
            String function = names.startsWith("b") ? "trim" : names.substring(0, names.indexOf('|'));
            table.rule(
                    names + "(string, string?) string",
                    call -> call.sql(function + (call.size() == 1 ? "($1, ' ')" : "($1, coalesce($2, ''))")));
        }
        table.rule(
                "split_part(string, string, bigint) string; A negative field counts from the end",
                call -> call.isPositive(2) && call.get(1).constant() instanceof String delimiter && !delimiter.isEmpty()
                        ? call.sql("split_part($1, $2, $3)")
                        : call.java(row -> Strings.field(row.text(0), row.text(1), row.integer(2))));
    }

    private static void addSearching(FunctionTable table) {
        table.sql("instr(string, string) int", "instr($1, $2) * CAST($2 <> '' AS INTEGER)");
        table.java(
                "instr(string, string, bigint, bigint?) int",
                row -> Strings.find(row.text(0), row.text(1), row.integer(2), row.integer(3, 1)));
        table.sql("locate(string, string) int", "instr($2, $1) * CAST($1 <> '' AS INTEGER)");
        table.java(
                "locate(string, string, bigint) int",
                row -> Strings.find(row.text(1), row.text(0), Math.max(0, row.integer(2)), 1));
        table.java("find_in_set(string, string) int", row -> Strings.findInSet(row.text(0), row.text(1)));
    }

    private static void addDistances(FunctionTable table) {
        table.sql("levenshtein|le_dst(string, string) int; Distances count bytes", "levenshtein($1, $2)");
        table.java(
                "damerau_levenshtein|dle_dst(string, string) int",
                row -> EditDistance.withSwaps(EditDistance.bytes(row.text(0)), EditDistance.bytes(row.text(1))));
        table.java(
                "jaro_similarity|jaro_sim(string, string) double", row -> EditDistance.jaro(row.text(0), row.text(1)));
        table.java(
                "jaro_distance|jaro_dst(string, string) double",
                row -> 1 - EditDistance.jaro(row.text(0), row.text(1)));
        table.java(
                "jaro_winkler_similarity|jw_sim(string, string, double?, double?) double",
                StringFunctions::jaroWinkler);
        table.java(
                "jaro_winkler_distance|jw_dst(string, string, double?, double?) double", row -> 1 - jaroWinkler(row));
    }

    private static double jaroWinkler(JavaFunctions.Row row) {
        return EditDistance.jaroWinkler(
                row.text(0), row.text(1), row.size() > 2 ? row.real(2) : 0.1, row.size() > 3 ? row.real(3) : 0.7);
    }
}
