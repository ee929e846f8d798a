package dev.weir.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.formats.binary.FieldReader;
import dev.weir.formats.schema.Debezium;
import dev.weir.formats.schema.Target;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Finds {@link Debezium#PLACEHOLDER} among a message's values once they are read, since a field may come in several parts. */
final class ProtoPlaceholder {
    private static final byte[] BYTES = Debezium.PLACEHOLDER.getBytes(UTF_8);
    private static final byte[][] TEXTS = Debezium.PLACEHOLDER_TEXTS.stream()
            .map(text -> text.getBytes(UTF_8))
            .toArray(byte[][]::new);

    private ProtoPlaceholder() {}

    /** A reader that makes each placeholder null, and reports its column. */
    static FieldReader after(FieldReader message, List<Target> columns, Consumer<String> unchanged) {
        Target[] suspects = columns.stream()
                .filter(column -> column.type().isBytes() || column.vector() instanceof ListVector)
                .toArray(Target[]::new);
        return (in, position) -> {
            message.read(in, position);
            for (Target column : suspects) {
                if (isAt(column.vector(), position)) {
                    column.vector().setNull(position);
                    unchanged.accept(column.path());
                }
            }
        };
    }

    private static boolean isAt(Vector vector, int position) {
        if (!(vector.present[position] && vector instanceof ListVector list)) {
            return isText(vector, position);
        }
        int first = list.starts[position];
        if (list.lengths[position] == 1) {
            return list.elements instanceof StructVector entry
                    ? Arrays.stream(entry.fields).allMatch(part -> isText(part, first))
                    : isText(list.elements, first);
        }
        return list.lengths[position] == BYTES.length
                && list.elements instanceof LeafVector numbers
                && numbers.type.isInteger()
                && IntStream.range(0, BYTES.length).allMatch(i -> numbers.values[first + i] == BYTES[i]);
    }

    private static boolean isText(Vector vector, int position) {
        if (vector.present[position] && vector instanceof LeafVector leaf && leaf.isBytes) {
            int start = ByteHeap.start(leaf.values[position]);
            int length = ByteHeap.length(leaf.values[position]);
            for (byte[] text : TEXTS) {
                if (length == text.length && Arrays.equals(leaf.heap.bytes, start, start + length, text, 0, length)) {
                    return true;
                }
            }
        }
        return false;
    }
}
