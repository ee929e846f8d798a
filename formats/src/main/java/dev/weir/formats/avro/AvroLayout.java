package dev.weir.formats.avro;

import dev.weir.columnar.batch.Words;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.binary.BinaryCursor;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** How the values of one schema lie in a record, in a form that is quick to walk. Avro's own costs a virtual call at each step. */
final class AvroLayout {
    private static final int OTHER = 0;
    private static final int LONG = 1;
    private static final int INT = 2;
    private static final int DELIMITED = 3;
    private static final int DOUBLE = 4;
    private static final int KIND = 7;
    private static final int NULL_FIRST = 8;
    private static final int NULL_LAST = 16;

    final Schema schema;
    final Schema.Type type;
    /** A record's fields, a union's branches, or the elements of an array or map. */
    final AvroLayout[] parts;

    /** By field of a record: how to skip it, plus {@link #NULL_FIRST} or {@link #NULL_LAST} if it is optional. */
    private final byte[] steps;

    private final Map<String, Integer> positions = new HashMap<>();

    private AvroLayout(Schema schema, IdentityHashMap<Schema, AvroLayout> known) {
        this.schema = schema;
        this.type = schema.getType();
        List<Schema> inner = switch (type) {
            case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
            case UNION -> schema.getTypes();
            case ARRAY -> List.of(schema.getElementType());
            case MAP -> List.of(schema.getValueType());
            default -> List.of();
        };
        if (type == Schema.Type.RECORD) {
            // Names are looked up by literals, which then match by identity.
            schema.getFields().forEach(field -> positions.put(field.name().intern(), field.pos()));
        }
        parts = new AvroLayout[inner.size()];
        steps = new byte[inner.size()];
        for (int i = 0; i < steps.length; i++) {
            steps[i] = (byte) step(inner.get(i));
        }
        // A record may be inside itself.
        known.put(schema, this);
        for (int i = 0; i < parts.length; i++) {
            AvroLayout part = known.get(inner.get(i));
            parts[i] = part != null ? part : new AvroLayout(inner.get(i), known);
        }
    }

    private static int step(Schema field) {
        return switch (field.getType()) {
            case LONG -> LONG;
            case INT -> INT;
            case STRING, BYTES -> DELIMITED;
            case DOUBLE -> DOUBLE;
            case UNION -> {
                List<Schema> types = field.getTypes();
                if (types.size() != 2 || !field.isNullable()) {
                    yield OTHER;
                }
                yield types.get(0).isNullable() ? NULL_FIRST + step(types.get(1)) : NULL_LAST + step(types.get(0));
            }
            default -> OTHER;
        };
    }

    static AvroLayout of(Schema schema) {
        return new AvroLayout(schema, new IdentityHashMap<>());
    }

    /** Of a record's field, or -1. */
    int position(String field) {
        return positions.getOrDefault(field, -1);
    }

    /** Reads which of a union's branches follows. */
    AvroLayout branch(BinaryCursor in) throws BadRecordException {
        return parts[parts.length == 2 ? AvroValues.branchOfTwo(in) : AvroValues.index(in, parts.length)];
    }

    /** Steps past a value, and checks its structure. */
    void skip(BinaryCursor in, int depth) throws BadRecordException {
        AvroLayout value = type == Schema.Type.UNION ? branch(in) : this;
        Schema.Type kind = value.type;
        if (kind == Schema.Type.LONG) {
            in.varint();
        } else if (kind == Schema.Type.STRING || kind == Schema.Type.BYTES) {
            in.take(in.zigzag());
        } else if (kind == Schema.Type.INT) {
            AvroValues.int32(in);
        } else if (kind != Schema.Type.NULL) {
            value.skipRare(in, depth);
        }
    }

    /**
     * Steps past a record's fields.
     *
     * @param starts if not null, is told where each starts
     */
    void skipFields(BinaryCursor in, int depth, int @Nullable [] starts) throws BadRecordException {
        byte[] record = in.bytes;
        int end = in.end;
        int at = in.at;
        for (int i = 0; i < steps.length; i++) {
            if (starts != null) {
                starts[i] = at;
            }
            long next = endOf(steps[i], record, at);
            if (next < 0 || next > end) {
                in.at = at;
                parts[i].skip(in, depth);
                next = in.at;
            }
            at = (int) next;
        }
        in.at = at;
    }

    /** Where a usual value ends, or -1 for one that needs a closer look. */
    private static long endOf(int step, byte[] record, int start) {
        int at = start;
        if (step >= NULL_FIRST) {
            int nullBranch = step >= NULL_LAST ? 2 : 0;
            if (record[at] != 2 - nullBranch) {
                return record[at] == nullBranch ? at + 1 : -1;
            }
            at++;
        }
        int kind = step & KIND;
        if (kind == DELIMITED) {
            return (record[at] & 0x81) == 0 ? at + 1L + (record[at] >> 1) : -1;
        }
        if (kind == DOUBLE) {
            return at + (long) Double.BYTES;
        }
        int length = (Long.numberOfTrailingZeros(~Words.getLong(record, at) & Utf8.HIGH_BITS) >>> 3) + 1;
        if (length > Long.BYTES && record[at + Long.BYTES] < 0) {
            return -1;
        }
        return kind == LONG || (kind == INT && length <= Integer.BYTES) ? at + length : -1;
    }

    private void skipRare(BinaryCursor in, int depth) throws BadRecordException {
        switch (type) {
            case BOOLEAN -> AvroValues.bool(in);
            case FLOAT -> in.take(Float.BYTES);
            case DOUBLE -> in.take(Double.BYTES);
            case FIXED -> in.take(schema.getFixedSize());
            case ENUM -> AvroValues.index(in, schema.getEnumSymbols().size());
            case RECORD -> {
                Limits.checkNesting(depth);
                in.countElements(1, 1);
                skipFields(in, depth + 1, null);
            }
            default -> {
                Limits.checkNesting(depth);
                for (long count = AvroValues.block(in, 1);
                        count > 0;
                        count = count > 1 ? count - 1 : AvroValues.block(in, 1)) {
                    if (type == Schema.Type.MAP) {
                        in.take(in.zigzag());
                    }
                    parts[0].skip(in, depth + 1);
                }
            }
        }
    }
}
