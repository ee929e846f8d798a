package dev.weir.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.columnar.type.StructType;
import dev.weir.formats.avro.AvroFormat;
import dev.weir.formats.json.JsonFormat;
import dev.weir.formats.protobuf.ProtobufFormat;
import dev.weir.formats.registry.Framing;
import dev.weir.testkit.Checkout;
import java.util.List;

/** Whatever the bytes, each decoder gives a row or a dead letter. */
public final class FuzzTarget {
    private static final List<Decoded> DECODERS = List.of(
            new Decoded(
                    JsonFormat.of(FieldRules.DEFAULT),
                    "i:int,d:decimal(30,4),f:float,t:timestamp,day:date,b:binary,v:varchar(3),m:map<date,array<struct<x:double>>>"),
            new Decoded(
                    AvroFormat.of(
                            Checkout.path("formats/src/test/resources/fuzz.avsc"),
                            null,
                            Framing.BARE,
                            FieldRules.DEFAULT),
                    ""),
            new Decoded(
                    ProtobufFormat.of(
                            Checkout.path("formats/src/test/resources/fuzz.proto"),
                            null,
                            null,
                            null,
                            FieldRules.DEFAULT),
                    ""));

    private static final List<StructType> COLUMNS =
            DECODERS.stream().map(decoded -> decoded.columns).toList();

    private FuzzTarget() {}

    public static void fuzzerTestOneInput(byte[] record) {
        for (int i = 0; i < DECODERS.size(); i++) {
            Decoded decoded = DECODERS.get(i).add(record);
            assertThat(decoded.rows.size() + decoded.deadLetters.size()).isOne();
            decoded.restart(COLUMNS.get(i));
        }
    }
}
