package dev.weir.formats.protobuf;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.type.DataType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param message set if the kind is a message; a map is a repeated message of key (1) and value (2)
 * @param symbols an enum's names, the default first
 * @param oneOf the name of the oneof that it belongs to
 * @param decimal the type that its options give to a decimal
 */
record ProtoField(
        String name,
        int number,
        Label label,
        ProtoKind kind,
        @Nullable ProtoMessage message,
        Map<Integer, String> symbols,
        @Nullable String oneOf,
        @Nullable DataType decimal) {
    enum Label {
        /** Absent means zero, false or empty. */
        IMPLICIT,
        /** Absent means null. */
        OPTIONAL,
        REPEATED,
        MAP
    }

    static ProtoField map(String name, int number, ProtoMessage entry) {
        return new ProtoField(name, number, Label.MAP, ProtoKind.MESSAGE, entry, Map.of(), null, null);
    }

    ProtoMessage messageType() {
        return requireNonNull(message);
    }

    boolean isPackable() {
        return label == Label.REPEATED && kind.wireType != ProtoWire.DELIMITED;
    }

    /** A number that the schema has no name for is kept as its digits. */
    String symbol(long value) {
        return symbols.getOrDefault((int) value, Long.toString(value));
    }
}
