package dev.weir.formats.avro;

import static dev.weir.formats.avro.AvroRecords.encode;
import static dev.weir.formats.avro.AvroRecords.record;
import static dev.weir.formats.avro.AvroRecords.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.base.WeirException;
import dev.weir.formats.Decoded;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.binary.BinarySchema;
import dev.weir.formats.registry.Framing;
import dev.weir.formats.registry.RegisteredSchema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroFormatTest {
    @TempDir
    Path directory;

    private Decoded decoded(Schema schema, String declared, Framing framing, FieldRules rules) throws IOException {
        return new Decoded(
                AvroFormat.of(Files.writeString(directory.resolve("s.avsc"), "\uFEFF" + schema), null, framing, rules),
                declared);
    }

    private Decoded decoded(Schema schema, String declared) throws IOException {
        return decoded(schema, declared, Framing.BARE, FieldRules.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
'long','logicalType':'timestamp-millis' | 1700000000123 | timestamp | 2023-11-14T22:13:20.123Z
'long','logicalType':'timestamp-micros' | -1 | timestamp | 1969-12-31T23:59:59.999999Z
'long','logicalType':'timestamp-nanos' | 1700000000123456000 | timestamp | 2023-11-14T22:13:20.123456Z
'long','logicalType':'local-timestamp-millis' | 0 | timestamp | 1970-01-01T00:00:00Z
'int','logicalType':'date' | 19723 | date | 2024-01-01
'int','logicalType':'time-millis' | 3600001 | string | 01:00:00.001
'long','logicalType':'time-micros' | 0 | string | 00:00:00
'long','logicalType':'unheard-of' | 5 | bigint | 5
'bytes','logicalType':'decimal','precision':9,'scale':2 | ff6a | decimal(9,2) | -1.50
'bytes','logicalType':'decimal','precision':38,'scale':1 | 010000000000000000 | decimal(38,1) | 1844674407370955161.6
'bytes','logicalType':'decimal','precision':50,'scale':1 | 0f | string | 1.5
'fixed','name':'F','size':10,'logicalType':'decimal','precision':20,'scale':0 | fffffffffffffffffffe | decimal(20,0) | -2
'bytes','logicalType':'big-decimal' | 020f02 | string | 1.5
'fixed','name':'F','size':16,'logicalType':'uuid' | 3f2504e04f8911d39a0c0305e82c3301 | string | 3f2504e0-4f89-11d3-9a0c-0305e82c3301
'fixed','name':'F','size':12,'logicalType':'duration' | 0100000002000000ffffffff | struct<months:bigint,days:bigint,millis:bigint> | [1, 2, 4294967295]
'int','connect.name':'io.debezium.time.Date' | 19723 | date | 2024-01-01
'long','connect.name':'io.debezium.time.Timestamp' | 1700000000000 | timestamp | 2023-11-14T22:13:20Z
'long','connect.name':'io.debezium.time.MicroTimestamp' | 1700000000000000 | timestamp | 2023-11-14T22:13:20Z
'string','connect.name':'io.debezium.time.ZonedTimestamp' | 2023-11-14T23:13:20+01:00 | timestamp | 2023-11-14T22:13:20Z
""")
    void logicalTypes(String type, String written, String column, String expected) throws IOException {
        Schema schema = record("v", "{'type':" + type + "}");
        Schema field = schema.getField("v").schema();
        Object value = switch (field.getType()) {
            case INT, LONG -> Long.valueOf(written);
            case BYTES -> ByteBuffer.wrap(HexFormat.of().parseHex(written));
            case FIXED -> new GenericData.Fixed(field, HexFormat.of().parseHex(written));
            default -> written;
        };
        Decoded decoded = decoded(schema, "").add(encode(schema, value));
        assertThat(decoded.types()).isEqualTo("v:" + column);
        assertThat(decoded.text()).containsExactly("[" + expected + "]");
    }

    @Test
    void aUnionKeepsItsBranchesApart() throws IOException {
        Schema schema = record("v", "['null','long','string']");
        byte[][] records = {encode(schema, 7L), encode(schema, "7"), encode(schema)};
        Decoded decoded = decoded(schema, "").add(records);
        assertThat(decoded.types()).isEqualTo("v:struct<long:bigint,string:string>");
        assertThat(decoded.text()).containsExactly("[[7, null]]", "[[null, 7]]", "[null]");
        assertThat(decoded(schema, "v:int").add(records).text()).containsExactly("[7]", "[7]", "[null]");
    }

    @Test
    void anEmptyRecordShowsItsPresence() throws IOException {
        Schema schema = record("ping", "['null',{'type':'record','name':'Ping','fields':[]}]");
        Decoded decoded = decoded(schema, "")
                .add(
                        encode(
                                schema,
                                row(schema.getField("ping").schema().getTypes().get(1))),
                        encode(schema));
        assertThat(decoded.types()).isEqualTo("ping:struct<is_present:boolean>");
        assertThat(decoded.text()).containsExactly("[[true]]", "[null]");
    }

    @Test
    void aRecursivePartIsJsonText() throws IOException {
        Schema schema = record("text", "'string'", "reply", "['null','R']");
        Decoded decoded = decoded(schema, "").add(encode(schema, "a", row(schema, "b", row(schema, "c"))));
        assertThat(decoded.text()).containsExactly("[a, {\"text\":\"b\",\"reply\":{\"text\":\"c\",\"reply\":null}}]");
        byte[] endless = new byte[200_000];
        IntStream.range(0, endless.length / 2).forEach(i -> endless[2 * i + 1] = 2);
        assertThat(decoded.add(endless).rejection()).startsWith("LIMIT");
    }

    @Test
    void aNullStaysNullWhateverTheDefault() throws IOException {
        Schema schema = record("tier", "['string','null'],'default':'basic'");
        assertThat(decoded(schema, "").add(encode(schema)).text()).containsExactly("[null]");
    }

    @Test
    void declaredColumnsConvertValues() throws IOException {
        Schema schema = record(
                "Price",
                "'double'",
                "ts",
                "'long'",
                "tags",
                "{'type':'array','items':'int'}",
                "n",
                "'long'",
                "secret",
                "{'type':'map','values':'string'}",
                "at",
                "{'type':'long','logicalType':'local-timestamp-millis'}");
        FieldRules rules = new FieldRules(List.of(), List.of("secret"), Map.of(), Map.of(), ZoneId.of("Asia/Tokyo"));
        Decoded decoded = decoded(schema, "price:decimal(5,2),ts:timestamp,tags:string,n:tinyint", Framing.BARE, rules)
                .add(encode(schema, 19.99, 1_700_000_000L, List.of(1, 2), 1L, Map.of("k", "v"), 0L));
        assertThat(decoded.text()).containsExactly("[19.99, 2023-11-14T22:13:20Z, [1,2], 1, 1969-12-31T15:00:00Z]");
        assertThat(decoded.add(encode(schema, 1.0, 1_700_000_000L, List.of(), 300L, Map.of(), 0L))
                        .rejection())
                .contains("field n: 300");
        assertThatThrownBy(() -> decoded(schema, "tags:int"))
                .isInstanceOf(SchemaConflictException.class)
                .hasMessageContaining("field tags is array<int>");
    }

    @Test
    void aSchemaThatIsNoRecordFillsOneColumn() throws IOException {
        Schema schema = AvroRecords.schema("'string'");
        assertThat(decoded(schema, "")
                        .add(AvroRecords.write(schema, "x", false))
                        .types())
                .isEqualTo("value:string");
    }

    @Test
    void theFramingIsToldFromTheRecords() throws IOException {
        Schema schema = record("s", "'string'");
        byte[] bare = encode(schema, "text");
        for (byte[] record : List.of(
                bare,
                AvroRecords.framed(7, bare),
                ByteBuffer.allocate(14).put((byte) 0).putLong(7).put(bare).array())) {
            assertThat(decoded(schema, "", null, FieldRules.DEFAULT).add(record).text())
                    .containsExactly("[text]");
        }
        assertThat(decoded(schema, "", Framing.CONFLUENT, FieldRules.DEFAULT)
                        .add(bare)
                        .rejection())
                .contains("framing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
'string' | feffffff0f61 | MALFORMED
'string' | 01 | MALFORMED
'string' | 02ff | VALUE
'int' | 0000 | MALFORMED
'int' | 8080808010 | MALFORMED
'long' | ffffffffffffffffffff01 | MALFORMED
{'type':'array','items':'null'} | feffffff0f00 | LIMIT
{'type':'array','items':'long'} | 80897a00 | MALFORMED
{'type':'map','values':'long'} | ffffffffffffffffff0100 | LIMIT
{'type':'int','logicalType':'date'} | 809bee02 | VALUE
['null','int'] | 04 | MALFORMED
""")
    void forgedRecordsAreRefused(String type, String hex, String kind) throws IOException {
        assertThat(decoded(record("v", type), "")
                        .add(HexFormat.of().parseHex(hex))
                        .rejection())
                .startsWith(kind);
    }

    @Test
    void aSchemaThatDoublesAtEveryLevelIsRefused() {
        String type = "'int'";
        String name = "int";
        for (int i = 0; i < 40; name = "T" + i++) {
            type = "{'type':'record','name':'T" + i + "','fields':[{'name':'a','type':" + type
                    + "},{'name':'b','type':'" + name + "'}]}";
        }
        String text = type.replace('\'', '"');
        assertThatThrownBy(() -> new Decoded(
                        AvroFormat.of(
                                Files.writeString(directory.resolve("s.avsc"), text), null, null, FieldRules.DEFAULT),
                        ""))
                .hasMessageContaining("more than 5000 columns");
    }

    @Test
    void aWrongSchemaFileIsNamed() throws IOException {
        Path file = Files.writeString(directory.resolve("s.avsc"), "{\"id\": 1}");
        assertThatThrownBy(() -> AvroFormat.of(file, null, null, FieldRules.DEFAULT))
                .isInstanceOf(WeirException.class)
                .hasMessageContaining("s.avsc is not an Avro schema");
        assertThatThrownBy(() -> AvroFormat.of(directory.resolve("none"), null, null, FieldRules.DEFAULT))
                .hasMessageContaining("does not exist");
    }

    @Test
    void readsWhatAvrosOwnReaderReads() throws Exception {
        for (int seed = 0; seed < 300; seed++) {
            RandomAvro random = new RandomAvro(seed);
            Schema schema = random.record(0);
            Decoded decoded = decoded(schema, "");
            List<String> expected = new ArrayList<>();
            byte[] record = {};
            for (int i = 0; i < 70; i++) {
                record = AvroRecords.write(schema, random.datum(schema), i % 2 == 0);
                decoded.add(record);
                Object read = new GenericDatumReader<>(schema)
                        .read(null, DecoderFactory.get().binaryDecoder(record, null));
                expected.add(Decoded.text(RandomAvro.asRow(schema, read)));
            }
            assertThat(decoded.text()).as("seed %d", seed).isEqualTo(expected);
            BinarySchema skipper = AvroSchema.parse(new RegisteredSchema(schema.toString(), List.of()));
            assertThat(skipper.explains(Payload.of(record), 0)).isTrue();
            assertThat(skipper.explains(Payload.of(Arrays.copyOf(record, record.length - 1)), 0))
                    .isFalse();
            assertThat(decoded.add(Arrays.copyOf(record, record.length - 1)).rejection())
                    .startsWith("MALFORMED");
        }
    }
}
