package dev.weir.formats.avro;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.AsJsonReader;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.binary.BytesWriter;
import dev.weir.formats.binary.CommonReader;
import dev.weir.formats.binary.FieldReader;
import dev.weir.formats.binary.ShapeBudget;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.LeafWriter;
import dev.weir.formats.value.LogicalType;
import dev.weir.formats.value.MapKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Builds the reader that takes values of one Avro schema into one place in a batch. */
final class AvroReaders {
    private AvroReaders() {}

    /**
     * @param shape the schema's Hive type, as {@link AvroShape} gave it
     * @param target null to skip the value
     */
    static FieldReader of(Schema schema, @Nullable DataType shape, @Nullable Target target) {
        if (schema.getType() == Schema.Type.NULL) {
            return (in, position) -> {};
        }
        if (target == null || shape == null) {
            AvroLayout layout = AvroLayout.of(schema);
            return (in, position) -> layout.skip(in, 1);
        }
        if (schema.isUnion()) {
            return union(schema, shape, target);
        }
        LogicalType logical = AvroMeaning.logical(schema);
        return logical == null ? plain(schema, shape, target) : logical(schema, logical, target);
    }

    private static FieldReader logical(Schema schema, LogicalType logical, Target target) {
        Target branch = target.type() instanceof StructType ? target.field(schema.getName()) : null;
        if (branch != null) {
            // Another version made a union of this field.
            return struct(target, logical(schema, logical, branch));
        }
        // A column that was made for the plain type under one of Connect's goes on taking that.
        DataType plain = requireNonNull(new AvroShape().plain(schema, target.scope()));
        boolean madeForPlain = plain.isNested()
                ? target.type() instanceof StructType
                : !target.isDeclared() && target.type().equals(plain) && !plain.equals(logical.type());
        return madeForPlain && AvroMeaning.ofConnect(schema) != null
                ? plain(schema, plain, target)
                : AvroScalars.of(schema, logical, target);
    }

    private static FieldReader plain(Schema schema, DataType shape, Target target) {
        boolean recursive = schema.getType() == Schema.Type.RECORD && !shape.isNested();
        if (recursive || (shape.isNested() && !target.type().isNested())) {
            return json(schema, shape, target);
        }
        if (shape.getClass() != target.type().getClass() && target.type() instanceof StructType) {
            // Another version made a union of this field.
            Target branch = target.field(schema.getName());
            if (branch != null) {
                return struct(target, of(schema, shape, branch));
            }
        }
        if (!shape.isNested()) {
            return AvroScalars.of(schema, shape, target);
        }
        if (shape.getClass() != target.type().getClass()) {
            throw target.conflict(shape);
        }
        return switch (schema.getType()) {
            case ARRAY -> list(target, of(schema.getElementType(), ((ArrayType) shape).element(), target.element()));
            case MAP -> map(schema, (MapType) shape, target);
            case RECORD -> record(schema, (StructType) shape, target);
            default -> duration(target);
        };
    }

    private static FieldReader json(Schema schema, DataType shape, Target target) {
        return new AsJsonReader(target.writerOf(shape), (in, out) -> AvroJson.print(in, schema, out, 1));
    }

    private static FieldReader union(Schema union, DataType shape, Target target) {
        List<Schema> types = union.getTypes();
        boolean optional = AvroShape.branches(union).size() == 1;
        if (!optional
                && !(target.type() instanceof StructType)
                && (target.type().isNested() || !target.isDeclared())) {
            throw target.conflict(shape);
        }
        FieldReader[] branches = new FieldReader[types.size()];
        for (int i = 0; i < branches.length; i++) {
            Schema branch = types.get(i);
            if (optional || branch.getType() == Schema.Type.NULL) {
                branches[i] = of(branch, shape, target);
            } else if (target.type() instanceof StructType) {
                branches[i] = struct(
                        target, field(AvroShape.branchName(union, branch), branch, (StructType) shape, target, false));
            } else {
                branches[i] = of(branch, new AvroShape().of(branch, target.scope()), target);
            }
        }
        if (optional && branches.length == 2) {
            int value = types.get(0).getType() == Schema.Type.NULL ? 1 : 0;
            return new OrNull(value, branches[value]);
        }
        return (in, position) -> branches[AvroValues.index(in, branches.length)].read(in, position);
    }

    private static FieldReader field(String name, Schema schema, StructType shape, Target struct, boolean fromConnect) {
        int index = shape.indexOf(name);
        Target column = struct.field(name);
        FieldReader reader = of(schema, index < 0 ? null : shape.field(index).type(), column);
        Consumer<String> unchanged = struct.unchanged() == null && fromConnect ? Target.LEAVE_NULL : struct.unchanged();
        if (column == null || unchanged == null) {
            return reader;
        }
        Runnable onPlaceholder = () -> unchanged.accept(column.path());
        return reader instanceof OrNull optional
                ? new OrNull(
                        optional.valueIndex,
                        AvroPlaceholder.before(
                                optional.value, schema.getTypes().get(optional.valueIndex), onPlaceholder))
                : AvroPlaceholder.before(reader, schema, onPlaceholder);
    }

    private static FieldReader record(Schema record, StructType shape, Target target) {
        List<FieldReader> fields = new ArrayList<>();
        boolean fromConnect = record.getProp("connect.name") != null;
        record.getFields()
                .forEach(field -> fields.add(field(field.name(), field.schema(), shape, target, fromConnect)));
        return ShapeBudget.markingPresence(struct(target, fields.toArray(FieldReader[]::new)), target);
    }

    private static FieldReader duration(Target target) {
        return struct(
                target,
                AvroShape.DURATION.names().stream()
                        .map(target::field)
                        .map(AvroReaders::unsigned)
                        .toArray(FieldReader[]::new));
    }

    private static FieldReader unsigned(@Nullable Target target) {
        if (target == null) {
            return (in, position) -> in.fixed32();
        }
        LeafWriter writer = target.writerOf(Primitive.BIGINT);
        return (in, position) -> writer.integer(position, Integer.toUnsignedLong(in.fixed32()));
    }

    static FieldReader struct(Target target, FieldReader... fields) {
        return new Struct(target.structVector(), fields);
    }

    private static FieldReader map(Schema map, MapType shape, Target target) {
        ListVector list = (ListVector) target.vector();
        MapKeys keys = new MapKeys(list);
        BytesWriter key = new BytesWriter(target.mapKey(), Primitive.STRING);
        FieldReader value = of(map.getValueType(), shape.value(), target.mapValue());
        FieldReader entries = list(target, (in, entry) -> {
            list.elements.present[entry] = true;
            key.write(in, in.zigzag(), entry);
            value.read(in, entry);
        });
        return (in, position) -> {
            entries.read(in, position);
            keys.setLastWins(position, list.starts[position], target.path());
        };
    }

    private static FieldReader list(Target target, FieldReader element) {
        ListVector list = (ListVector) target.vector();
        int leaves = target.type().leafCount();
        return (in, position) -> {
            int first = list.elementCount;
            for (long count = AvroValues.block(in, leaves); count > 0; count = AvroValues.block(in, leaves)) {
                // One at a time, so that room is made only for elements that the record really has.
                for (int i = 0; i < count; i++) {
                    element.read(in, list.addElements(1));
                }
            }
            list.set(position, first, list.elementCount - first);
        };
    }

    /** A union of null and one type. */
    private record OrNull(int valueIndex, FieldReader value) implements FieldReader {
        @Override
        public void read(BinaryCursor in, int position) throws BadRecordException {
            if (AvroValues.branchOfTwo(in) == valueIndex) {
                value.read(in, position);
            }
        }
    }

    /** Reads the branch of an optional field itself, which saves most fields a call. */
    private static final class Struct implements FieldReader {
        private static final int REQUIRED = -1;

        private final @Nullable Vector vector;
        private final FieldReader[] fields;
        private final @Nullable CommonReader[] common;
        private final int[] valueIndexes;

        Struct(@Nullable Vector vector, FieldReader[] readers) {
            this.vector = vector;
            this.fields = new FieldReader[readers.length];
            this.common = new CommonReader[readers.length];
            this.valueIndexes = new int[readers.length];
            for (int i = 0; i < readers.length; i++) {
                fields[i] = readers[i] instanceof OrNull optional ? optional.value : readers[i];
                valueIndexes[i] = readers[i] instanceof OrNull optional ? optional.valueIndex : REQUIRED;
                FieldReader usual = fields[i] instanceof AvroPlaceholder guard ? guard.reader : fields[i];
                common[i] = usual instanceof CommonReader reader ? reader : null;
            }
        }

        @Override
        public void read(BinaryCursor in, int position) throws BadRecordException {
            if (vector != null) {
                vector.present[position] = true;
            }
            byte[] record = in.bytes;
            int end = in.end;
            int at = in.at;
            for (int i = 0; i < common.length; i++) {
                if (valueIndexes[i] != REQUIRED) {
                    if (!AvroValues.isBranchOfTwo(record, at, end)) {
                        in.at = at;
                        throw AvroValues.badBranch(in);
                    }
                    if (record[at++] >> 1 != valueIndexes[i]) {
                        continue;
                    }
                }
                CommonReader reader = common[i];
                int next = reader == null ? -1 : reader.tryRead(record, at, end, position);
                if (next < 0) {
                    in.at = at;
                    fields[i].read(in, position);
                    next = in.at;
                }
                at = next;
            }
            in.at = at;
        }
    }
}
