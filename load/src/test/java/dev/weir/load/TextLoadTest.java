package dev.weir.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.testkit.DuckDb;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextLoadTest extends LoadFixture {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            98765432109876543210 7;      string;        98765432109876543210 7
            +4930123 +3312345;           string;        +4930123 +3312345
            +12025550142 +442079460958;  string;        +12025550142 +442079460958
            +1202555014 01700000000;     string;        +1202555014 01700000000
            14E2 9E11;                   string;        14E2 9E11
            25e3 400;                    string;        25e3 400
            0042 17;                     string;        0042 17
            2E-5 8;                      double;        2e-05 8.0
            4e2 0.5;                     double;        400.0 0.5
            1e-300 1.5E3;                double;        1e-300 1500.0
            1.5 NaN Infinity -inf;       double;        1.5 nan inf -inf
            0.30000000000000004 nan;     double;        0.30000000000000004 nan
            Nan Ines;                    string;        Nan Ines
            -9223372036854775808 0;      bigint;        -9223372036854775808 0
            1234567890123456.70 2;       decimal(38,2); 1234567890123456.70 2.00
            03/04/2027 25/12/2026;       date;          2027-04-03 2026-12-25
            3/4/2027 12/25/2026;         date;          2027-03-04 2026-12-25
            1.2.2027 31.1.2027 5.5.2027; date;          2027-02-01 2027-01-31 2027-05-05
            """)
    void aColumnsValuesSettleItsType(String values, String type, String loaded) throws IOException {
        write("a.csv", "v\n" + values.replace(' ', '\n'));
        load("a.csv");
        assertThat(columns()).isEqualTo("v " + type);
        assertThat(rows("v")).containsExactly(loaded.split(" "));
    }

    @Test
    void anotherFileSettlesTheDayForATableThatExists() throws IOException {
        create("at:timestamp,other:date");
        write("a.csv", "at\n03/04/2027 9:30\n");
        assertThatThrownBy(() -> load("a.csv")).hasMessageContainingAll("line 2", "--date-format");
        write("b.csv", "at,other\n13/04/2027 10:00,04/13/2027\n");
        load("*.csv");
        assertThat(rows("\"at\"")).containsExactly("2027-04-03 09:30:00", "2027-04-13 10:00:00");
    }

    @Test
    void datesThatContradictEachOtherSettleNothing() throws IOException {
        write("a.csv", "day\n03/04/2027\n25/12/2026\n12/25/2026\n");
        assertThatThrownBy(() -> load("a.csv")).hasMessageContainingAll("03/04/2027", "--date-format");
    }

    @Test
    void aFieldKeepsItsSpacesButANumberOrAQuotedFieldIsFoundBetweenThem() throws IOException {
        write("a.csv", "n,text ,day\n 1 ,  padded , 2027-01-02\n2, \"a, b\" , \\N\n3, , \n");
        load("a.csv");
        assertThat(columns()).isEqualTo("n bigint, text string, day date");
        assertThat(rows("*")).containsExactly("1|  padded |2027-01-02", "2|a, b|NULL", "3| |NULL");
    }

    @Test
    void aSpaceAfterEveryDelimiterOfTheHeaderIsPartOfTheDelimiter() throws IOException {
        write("a.csv", "n, a, b\n1, x y , \" z\"\n");
        load("a.csv");
        assertThat(rows("*")).containsExactly("1|x y | z");
    }

    /** Fields of any length, so that quotes, line breaks and characters fall across the edge of the window. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void readsWhatAnotherLibraryWrites(int seed) throws IOException {
        Random random = new Random(seed);
        char delimiter = ",\t§".charAt(seed % 3);
        List<String> pieces = List.of("a", "é", "😀", " ", "\"", ",", "\t", "§", "¦", "\n", "\r\n", "\r", "plain text");
        List<String> expected = new ArrayList<>();
        try (CSVPrinter out = CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter)
                .setRecordSeparator(seed % 2 == 0 ? "\r\n" : "\n")
                .get()
                .print(path("a.csv"), seed < 5 ? UTF_8 : StandardCharsets.UTF_16)) {
            out.printRecord("id", "a", "b");
            for (int row = 0; row < 8000; row++) {
                List<String> texts = Stream.of(row == 100 ? 100_000 : 12, 4)
                        .map(most -> "x"
                                + random.ints(random.nextInt(most), 0, pieces.size())
                                        .mapToObj(pieces::get)
                                        .collect(joining()))
                        .toList();
                out.printRecord(row, texts.get(0), texts.get(1));
                expected.add(row + "|" + texts.get(0) + "|" + texts.get(1));
            }
        }
        load(
                "a.csv",
                new LoadOptions(List.of(), null, new LoadOptions.Csv(delimiter, UTF_8, 0, null, null, ""), false));
        assertThat(rows("*")).isEqualTo(expected);
    }

    /** Rows change length, so that blocks overflow their batches, and some have a line feed at which a block is cut. */
    @ParameterizedTest
    @ValueSource(strings = {"csv", "jsonl"})
    void aLongFileKeepsItsOrderItsLinesAndItsFirstEpochUnit(String format) throws IOException {
        create("id:bigint,note:string,at:timestamp");
        boolean csv = format.equals("csv");
        StringBuilder text = new StringBuilder(csv ? "id,note,at\r\n" : "");
        List<String> expected = new ArrayList<>();
        for (int id = 0; id < 90_000; id++) {
            String note = id / 20_000 == 1 ? "x".repeat(90) : id / 10_000 == 5 ? "a\"\n" + id + ",b," : "n";
            Long at = id < 70_000 ? null : 1_700_000_000_000L + id;
            text.append(
                    csv
                            ? id + ",\"" + note.replace("\"", "\"\"") + "\"," + requireNonNullElse(at, "") + "\r\n"
                            : "{\"id\":" + id + ",\"note\":\""
                                    + note.replace("\"", "\\\"").replace("\n", "\\n") + "\",\"at\":" + at + "}\n");
            expected.add(id + "|" + note + "|" + requireNonNullElse(at, 0));
        }
        String inSeconds = csv ? "1,n,1700000000\r\n" : "{\"at\":1700000000}\n";
        write("a." + format, text + inSeconds.repeat(20_000));
        assertThatThrownBy(() -> load("a." + format)).hasMessageContaining("line " + (csv ? 100_002 : 90_001) + ":");
        write("a." + format, text.toString().strip());
        load("a." + format);
        assertThat(rows("id, note, coalesce(epoch_ms(\"at\"), 0)")).isEqualTo(expected);
    }

    @Test
    void plainNumbersAreReadAsAnotherReaderReadsThem() throws IOException {
        create("small:smallint,big:bigint,exact:decimal(12,4),near:double");
        Random random = new Random(1);
        StringBuilder text =
                new StringBuilder("small,big,exact,near\n-32768,-0,-0.0,-0.0\n32767,1.0,99999999.9999,0.1\n");
        for (int row = 0; row < 20_000; row++) {
            long wide = random.nextLong() >> random.nextInt(64);
            text.append((short) wide + "," + wide + ","
                    + BigDecimal.valueOf(wide % 100_000_000, random.nextInt(5)).toPlainString() + ","
                    + BigDecimal.valueOf(wide >> 11, random.nextInt(18)).toPlainString() + "\n");
        }
        String file = DuckDb.literal(write("a.csv", text.toString()));
        load("a.csv");
        assertThat(rows("*"))
                .isEqualTo(DUCK.rows(
                        "FROM read_csv(" + file + ", types = ['SMALLINT', 'BIGINT', 'DECIMAL(12,4)', 'DOUBLE'])"));
        for (String misfit : List.of("32768,1,1,1", "1,1.5,1,1", "1,1,100000000,1", "1,1,0.00001,1")) {
            write("b.csv", "small,big,exact,near\n" + misfit);
            assertThatThrownBy(() -> load("b.csv")).hasMessageContaining("does not fit");
        }
    }

    @Test
    void aMessageCountsTheLinesWithinQuotes() throws IOException {
        write("a.csv", "\r\na,b\r\n1,\"x\r\ny\"\r\n2,\"z\"!\r\n");
        assertThatThrownBy(() -> load("a.csv")).hasMessageContainingAll("a.csv", "line 5", "closing quote");
    }

    @ParameterizedTest
    @CsvSource({
        "7, , n bigint; late string, 1",
        "0.5, , n double; late string, 2",
        "x7, , n string; late string, 2",
        "007, , n string; late string, 2",
        "7, 8, n bigint; late bigint, 2"
    })
    void textIsLoadedOnceUnlessALateValueChangesAType(String n, String late, String columns, int loads)
            throws IOException {
        write("a.csv", "n,late\n" + "1,\n".repeat(100_010) + n + "," + requireNonNullElse(late, "") + "\n");
        assertThat(load("a.csv").inserted()).isEqualTo(100_011);
        assertThat(columns()).isEqualTo(columns.replace(';', ','));
        assertThat(rows("count(*), max(n::VARCHAR) FILTER (n::VARCHAR NOT LIKE '1%')"))
                .containsExactly("100011|" + n);
        assertThat(jobs).filteredOn("loading"::equals).hasSize(loads);
    }

    @Test
    void aJsonFieldThatFirstAppearsAfterTheSampleGetsItsColumn() throws IOException {
        write("a.jsonl", "{\"n\":1}\n".repeat(540_000) + "{\"n\":2,\"late\":true}\n");
        load("a.jsonl");
        assertThat(rows("count(*), count(late), max(n)")).containsExactly("540001|1|2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{\"id\":1,\"s\":\"}\\\"]\"},{\"id\":2,\"x\":NaN}]",
                "\uFEFF\r\n[\r\n  {\r\n    \"id\": 1,\r\n    \"s\": \"}\\\"]\"\r\n  },\r\n  {\"id\": 2, \"x\": NaN}\r\n]\r\n",
                "{\n  \"id\": 1, \"s\": \"}\\\"]\"\n}\n{\n  \"id\": 2, \"x\": NaN\n}",
                "{\"id\":1,\"s\":\"}\\\"]\"}\r\n\r\n  {\"id\":2,\"x\":NaN}"
            })
    void jsonIsAnArrayOrObjectsOnAnyNumberOfLines(String text) throws IOException {
        write("a.json", text);
        load("a.json");
        assertThat(rows("id, s, x")).containsExactly("1|}\"]|NULL", "2|NULL|nan");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            [{"id":1},{"id":2};  cut short
            [{"id":1},{"id":;    cut short
            [{"id":1} {"id":2}]; where a comma should be
            // note;             where an object should be
            [1, 2];              where an object should be
            """)
    void aBrokenArrayLandsNothing(String text, String cause) throws IOException {
        write("a.json", text);
        assertThatThrownBy(() -> load("a.json")).hasMessageContainingAll("a.json", cause);
        assertThat(warehouse().table(NAME).head().exists()).isFalse();
    }
}
