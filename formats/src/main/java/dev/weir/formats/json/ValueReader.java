package dev.weir.formats.json;

import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.MapKeys;

/** Reads one JSON value into one place in a batch. Each kind is a small class, so that each is compiled once. */
abstract class ValueReader {
    /** The cursor is on the first byte of a value that is not null, and ends just after it. */
    abstract void read(JsonCursor in, int position) throws BadRecordException;

    static ValueReader of(Target target, Unplaced unplaced) {
        if (target.type() instanceof StructType) {
            return new ObjectReader(target, unplaced);
        }
        if (target.type() instanceof ArrayType) {
            return new ArrayReader(target, unplaced);
        }
        return target.type() instanceof MapType ? new MapReader(target, unplaced) : ScalarReader.of(target);
    }

    private static final class ArrayReader extends ValueReader {
        private final Target target;
        private final ListVector list;
        private final ValueReader element;
        private final int leaves;

        ArrayReader(Target target, Unplaced unplaced) {
            this.target = target;
            this.list = (ListVector) target.vector();
            this.element = of(target.element(), unplaced);
            this.leaves = target.type().leafCount();
        }

        @Override
        void read(JsonCursor in, int position) throws BadRecordException {
            if (in.peek() != '[') {
                throw in.misfit(target, "it is not an array");
            }
            int first = list.elementCount;
            for (boolean more = in.enter(']'); more; more = in.next(']')) {
                in.countElements(leaves);
                int slot = list.addElements(1);
                if (!in.skipNull()) {
                    element.read(in, slot);
                }
            }
            list.set(position, first, list.elementCount - first);
        }
    }

    private static final class MapReader extends ValueReader {
        private final Target target;
        private final ListVector map;
        private final MapKeys keys;
        private final ValueReader key;
        private final ValueReader value;
        private final int leaves;

        MapReader(Target target, Unplaced unplaced) {
            this.target = target;
            this.map = (ListVector) target.vector();
            this.keys = new MapKeys(map);
            this.key = ScalarReader.of(target.mapKey());
            this.value = of(target.mapValue(), unplaced);
            this.leaves = target.type().leafCount();
        }

        @Override
        void read(JsonCursor in, int position) throws BadRecordException {
            if (in.peek() != '{') {
                throw in.misfit(target, "it is not an object");
            }
            int start = in.at;
            int first = map.elementCount;
            for (boolean more = in.enter('}'); more; more = in.next('}')) {
                in.countElements(leaves);
                in.requireName();
                int entry = keys.addEntry();
                key.read(in, entry);
                in.colon();
                if (!in.skipNull()) {
                    value.read(in, entry);
                }
            }
            if (!keys.areDistinct(first)) {
                in.at = start;
                throw in.misfit(target, "a key is repeated or blank");
            }
            map.set(position, first, map.elementCount - first);
        }
    }
}
