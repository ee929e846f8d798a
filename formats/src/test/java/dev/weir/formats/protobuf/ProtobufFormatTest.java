package dev.weir.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Int64Value;
import com.google.protobuf.ListValue;
import com.google.protobuf.Message;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.Value;
import dev.weir.base.WeirException;
import dev.weir.formats.Decoded;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Randoms;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.registry.Framing;
import dev.weir.formats.schema.Debezium;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtobufFormatTest {
    private static final List<String> SCALARS = List.of(
            "double",
            "float",
            "int32",
            "int64",
            "uint32",
            "uint64",
            "sint32",
            "sint64",
            "fixed32",
            "fixed64",
            "sfixed32",
            "sfixed64",
            "bool",
            "string",
            "bytes");

    @TempDir
    Path directory;

    private Decoded decoded(String proto, String message, Framing framing) throws IOException {
        return new Decoded(
                ProtobufFormat.of(
                        Files.writeString(directory.resolve("s.proto"), proto),
                        message,
                        null,
                        framing,
                        FieldRules.DEFAULT),
                "");
    }

    private Decoded decoded(String proto) throws IOException {
        return decoded("syntax = \"proto3\";\n" + proto, null, Framing.BARE);
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    @Test
    void wellKnownTypesBecomeValues() throws IOException {
        Value list = Value.newBuilder()
                .setListValue(ListValue.newBuilder()
                        .addValues(Value.newBuilder().setNumberValue(1.5))
                        .addValues(Value.newBuilder().setNullValueValue(0)))
                .build();
        List<Message> values = List.of(
                Timestamp.newBuilder()
                        .setSeconds(1_700_000_000)
                        .setNanos(123_456_000)
                        .build(),
                com.google.protobuf.Duration.newBuilder()
                        .setSeconds(-1)
                        .setNanos(-5)
                        .build(),
                Int64Value.of(0),
                Struct.newBuilder().putFields("a", list).build(),
                Struct.getDefaultInstance());
        UnknownFieldSet.Builder record = UnknownFieldSet.newBuilder();
        for (int i = 0; i < values.size(); i++) {
            record.addField(
                    i + 1,
                    UnknownFieldSet.Field.newBuilder()
                            .addLengthDelimited(values.get(i).toByteString())
                            .build());
        }
        String imports = Stream.of("timestamp", "duration", "wrappers", "struct", "empty")
                .map(name -> "import \"google/protobuf/" + name + ".proto\";")
                .collect(joining());
        Decoded decoded = decoded(imports + """
import "google/type/date.proto"; import "validate/validate.proto";
message M { google.protobuf.Timestamp at = 1; google.protobuf.Duration took = 2; google.protobuf.Int64Value n = 3;
google.protobuf.Struct extra = 4; google.protobuf.Empty ping = 5; google.type.Date day = 6 [(validate.rules).message.required = true]; }
""").add(record.build().toByteArray(), hex("3207 08e80f 1002 181d"));
        assertThat(decoded.types())
                .isEqualTo(
                        "at:timestamp,took:decimal(21,9),n:bigint,extra:string,ping:struct<is_present:boolean>,day:date");
        assertThat(decoded.text())
                .containsExactly(
                        "[2023-11-14T22:13:20.123456Z, -1.000000005, 0, {\"a\":[1.5,null]}, [true], null]",
                        "[null, null, null, null, null, 2024-02-29]");
    }

    @Test
    void absentFieldsAreZeroUnlessTheyTrackPresence() throws IOException {
        Decoded decoded = decoded(
                        "message M { enum E { NONE = 0; ONE = 1; } int32 a = 1; optional int32 b = 2; E e = 3; oneof o { string s = 4; int32 i = 5; } map<string, int32> m = 6; }")
                .add(new byte[0], hex("1000 1809 220178 2801 3205 0a016b 1001 3203 0a016b 3202 1007"));
        assertThat(decoded.text()).containsExactly("[0, null, NONE, null, null, {}]", "[0, 0, 9, null, 1, {=7, k=0}]");
    }

    @Test
    void debeziumsPlaceholderIsNullInAFlattenedEvent() throws IOException {
        String fields = "string s = 1; optional bytes b = 2; repeated string a = 3; repeated int32 n = 4;"
                + " map<string, string> m = 5; string kept = 6;";
        String text = "1c" + HexFormat.of().formatHex(Debezium.PLACEHOLDER.getBytes(UTF_8));
        byte[] record =
                hex("0a" + text + "12" + text + "1a" + text + "22" + text + "2a3c 0a" + text + "12" + text + "320178");
        assertThat(decoded("message M { " + fields + " string __op = 7; }")
                        .add(record)
                        .text())
                .containsExactly("[null, null, null, null, null, x, ]");
        assertThat(decoded("message M { " + fields + " }").add(record).text().get(0))
                .startsWith("[" + Debezium.PLACEHOLDER);
    }

    @Test
    void aRecursivePartIsJsonText() throws IOException {
        Decoded decoded = decoded("message M { string text = 1; M reply = 2; repeated sint32 n = 3; }")
                .add(hex("0a0161 120c 0a0162 1203 0a0163 1a020102"));
        assertThat(decoded.text()).containsExactly("[a, {\"text\":\"b\",\"reply\":{\"text\":\"c\"},\"n\":[-1,1]}, []]");
    }

    @Test
    void aFieldThatTheSchemaLacksIsNotDroppedSilently() throws IOException {
        Decoded decoded =
                decoded("message M { int32 a = 1; reserved 2, 4 to 6; }").add(hex("0801 1001 2801"), hex("0801 1801"));
        assertThat(decoded.rows).hasSize(1);
        assertThat(decoded.rejection()).contains("field 3 of M");
        assertThat(decoded("message M { int32 a = 1; }").add(hex("0a0161")).rejection())
                .contains("field a is not encoded as int32");
        assertThat(decoded("message M { string a = 1; }")
                        .add(hex("0affffffff07"))
                        .rejection())
                .contains("past the end");
    }

    @Test
    void confluentIndexesChooseTheMessage() throws IOException {
        String proto =
                "syntax = \"proto3\"; message A { int32 a = 1; } message B { map<int32, int32> m = 1; message C { int32 c = 1; } }";
        Decoded decoded = decoded(proto, null, null).add(hex("0000000001 00 0801"), hex("0000000001 040202 0802"));
        assertThat(decoded.types()).isEqualTo("a:int,c:int");
        assertThat(decoded.text()).containsExactly("[1, null]", "[null, 2]");
        assertThat(decoded(proto, "A", Framing.CONFLUENT)
                        .add(hex("0000000001 0202"))
                        .rejection())
                .contains("is a B");
        assertThatThrownBy(() -> decoded(proto, "Z", null))
                .isInstanceOf(WeirException.class)
                .hasMessageContaining("no message Z, but [A, B]");
    }

    @Test
    void anIndexThatSkipsMapEntriesIsUnderstoodToo() throws IOException {
        String proto = "syntax = \"proto3\"; message B { map<int32, int32> m = 1; message C { int32 c = 1; } }";
        Decoded decoded = decoded(proto, null, Framing.CONFLUENT).add(hex("0000000001 040000 0802"));
        assertThat(decoded.types()).endsWith("c:int");
        assertThat(decoded.text()).containsExactly("[null, 2]");
    }

    @Test
    void aMapThatIsSpeltOutIsAMapUnlessItsColumnIsAnArray() throws IOException {
        Decoded decoded = decoded("message M { repeated .M.TagsEntry tags = 1;"
                + " message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; } }");
        assertThat(decoded.add(hex("0a05 0a016b 1001")).text()).containsExactly("[{k=1}]");
        RecordFormat format =
                ProtobufFormat.of(directory.resolve("s.proto"), null, null, Framing.BARE, FieldRules.DEFAULT);
        assertThat(new Decoded(format, "tags:array<struct<key:string,value:int>>")
                        .add(hex("0a05 0a016b 1001"))
                        .text())
                .containsExactly("[[[k, 1]]]");
    }

    @Test
    void typesThatRegistriesKnowNeedNoFile() throws IOException {
        Decoded decoded = decoded("""
import "confluent/meta.proto"; import "confluent/type/decimal.proto"; import "google/type/decimal.proto";
import "google/type/dayofweek.proto"; import "google/type/interval.proto";
message M {
  confluent.type.Decimal price = 1 [(confluent.field_meta) = { params: [{ value: "9", key: "precision" }, { key: "scale", value: "2" }] }];
  confluent.type.Decimal any = 2; google.type.Decimal text = 3; google.type.DayOfWeek day = 4; google.type.Interval span = 5;
}""")
                .add(hex("0a08 0a02ff6a 1003 1802  1205 0a0107 1803  1a05 0a03312e35  2002  2a04 0a020801"));
        assertThat(decoded.types())
                .isEqualTo(
                        "price:decimal(9,2),any:string,text:string,day:string,span:struct<start_time:timestamp,end_time:timestamp>");
        assertThat(decoded.text()).containsExactly("[-1.50, 0.007, 1.5, TUESDAY, [1970-01-01T00:00:01Z, null]]");
        RecordFormat format =
                ProtobufFormat.of(directory.resolve("s.proto"), null, null, Framing.BARE, FieldRules.DEFAULT);
        assertThat(new Decoded(format, "any:struct<value:binary,scale:int>")
                        .add(hex("1205 0a0107 1803"))
                        .text()
                        .get(0))
                .startsWith("[[0x07, 3]");
    }

    @Test
    void importsAreFoundFromTheFile() throws IOException {
        Files.writeString(
                Files.createDirectory(directory.resolve("geo")).resolve("point.proto"),
                "syntax = \"proto3\"; package shop.geo; message Point { float x = 1; }");
        assertThat(decoded("package shop; import \"geo/point.proto\"; message M { geo.Point p = 1; }")
                        .types())
                .isEqualTo("p:struct<x:float>");
        assertThatThrownBy(() -> decoded("import \"gone.proto\"; message M { Gone g = 1; }"))
                .isInstanceOf(WeirException.class)
                .hasMessageContaining("type Gone of M.g");
        assertThatThrownBy(() -> decoded("message M { int32 = }"))
                .isInstanceOf(WeirException.class)
                .hasMessageContaining("is not a Protobuf schema");
    }

    @Test
    void readsWhatProtobufsOwnReaderReads() throws Exception {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            StringBuilder proto = new StringBuilder();
            Descriptor type = randomSchema(random, seed % 2 == 0, proto);
            Decoded decoded = decoded(proto.toString(), "M0", Framing.BARE);
            List<String> expected = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                // Two messages in a row are one message, merged.
                ByteString record = message(random, type)
                        .toByteString()
                        .concat(
                                i % 2 == 0
                                        ? ByteString.EMPTY
                                        : message(random, type).toByteString());
                decoded.add(record.toByteArray());
                expected.add(Decoded.text(asRow(DynamicMessage.parseFrom(type, record))));
            }
            assertThat(decoded.text()).as("seed %d", seed).isEqualTo(expected);
        }
    }

    /** The same schema as text and as a descriptor. */
    private static Descriptor randomSchema(Random random, boolean proto3, StringBuilder text) throws Exception {
        FileDescriptorProto.Builder file =
                FileDescriptorProto.newBuilder().setName("s.proto").setSyntax(proto3 ? "proto3" : "proto2");
        text.append("syntax = \"" + file.getSyntax() + "\";\n");
        for (int m = 0; m < 3; m++) {
            DescriptorProto.Builder message = file.addMessageTypeBuilder().setName("M" + m);
            text.append("message M" + m + " {\n");
            for (int i = random.nextInt(8), number = 1;
                    i >= 0;
                    i--, number += 1 + random.nextInt(random.nextBoolean() ? 3 : 2_000)) {
                boolean repeated = random.nextInt(3) == 0;
                boolean nested = m < 2 && random.nextInt(4) == 0;
                String type = nested ? "M" + (m + 1) : SCALARS.get(random.nextInt(SCALARS.size()));
                FieldDescriptorProto.Builder field = message.addFieldBuilder()
                        .setName("f" + i)
                        .setNumber(number)
                        .setLabel(
                                repeated
                                        ? FieldDescriptorProto.Label.LABEL_REPEATED
                                        : FieldDescriptorProto.Label.LABEL_OPTIONAL)
                        .setType(FieldDescriptorProto.Type.valueOf(
                                "TYPE_" + (nested ? "MESSAGE" : type.toUpperCase(Locale.ROOT))));
                if (nested) {
                    field.setTypeName(type);
                }
                text.append((repeated ? "repeated " : proto3 ? "" : "optional ") + type + " f" + i + " = " + number
                        + ";\n");
            }
            text.append("}\n");
        }
        return FileDescriptor.buildFrom(file.build(), new FileDescriptor[0])
                .getMessageTypes()
                .get(0);
    }

    private static Message message(Random random, Descriptor type) {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        for (FieldDescriptor field : type.getFields()) {
            List<Object> values = IntStream.range(0, random.nextInt(4))
                    .mapToObj(i -> value(random, field))
                    .toList();
            if (!values.isEmpty()) {
                message.setField(field, field.isRepeated() ? values : values.get(0));
            }
        }
        return message.build();
    }

    private static Object value(Random random, FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case INT -> (int) Randoms.number(random);
            case LONG -> Randoms.number(random);
            case FLOAT -> random.nextFloat();
            case DOUBLE -> Randoms.finite(random);
            case BOOLEAN -> random.nextBoolean();
            case STRING -> Randoms.text(random);
            case BYTE_STRING -> ByteString.copyFrom(Randoms.bytes(random, random.nextInt(9)));
            default -> message(random, field.getMessageType());
        };
    }

    private static List<Object> asRow(Message message) {
        return message.getDescriptorForType().getFields().stream()
                .map(field -> field.hasPresence() && !message.hasField(field)
                        ? null
                        : asValue(field, message.getField(field)))
                .toList();
    }

    private static Object asValue(FieldDescriptor field, Object value) {
        if (value instanceof List<?> values) {
            return values.stream().map(each -> asValue(field, each)).toList();
        }
        return switch (field.getType()) {
            case UINT32, FIXED32 -> Integer.toUnsignedString((Integer) value);
            case UINT64, FIXED64 -> Long.toUnsignedString((Long) value);
            case BYTES -> ((ByteString) value).toByteArray();
            case MESSAGE -> asRow((Message) value);
            default -> value;
        };
    }
}
