package dev.weir.formats.protobuf;

import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.binary.CommonReader;
import dev.weir.formats.binary.FieldReader;
import dev.weir.formats.binary.ShapeBudget;
import dev.weir.formats.protobuf.ProtoField.Label;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.MapKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the fields up to the cursor's end, in any order, and then gives the absent ones their defaults. */
final class MessageReader implements FieldReader {
    /** Tags below this are found in an array. */
    private static final int DIRECT_TAGS = 1 << 13;

    /**
     * How a field reaches its column.
     *
     * @param value reads one occurrence
     * @param finish runs after the message
     */
    record Slot(
            ProtoField field,
            Vector vector,
            FieldReader value,
            @Nullable FieldReader finish) {}

    private final ProtoMessage message;
    private final @Nullable Vector struct;
    private final @Nullable FieldReader[] direct;
    /** By a tag of one byte or two. */
    private final @Nullable CommonReader[] common;

    private final Map<Integer, FieldReader> byTag = new HashMap<>();
    private final FieldReader[] finishers;
    /** By finisher: the vector that makes it needless where it has a value. */
    private final @Nullable Vector[] unlessPresent;

    MessageReader(ProtoMessage message, @Nullable Vector struct, List<Slot> slots) {
        this.message = message;
        this.struct = struct;
        for (Slot slot : slots) {
            int tag = slot.field.number() << 3;
            byTag.put(tag | slot.field.kind().wireType, clearingRivals(slot, slots));
            if (slot.field.isPackable()) {
                byTag.put(tag | ProtoWire.DELIMITED, ProtoValues.delimited((in, position) -> {
                    while (in.at < in.end) {
                        slot.value.read(in, position);
                    }
                }));
            }
        }
        direct = new FieldReader
                [byTag.keySet().stream()
                                .filter(tag -> tag > 0 && tag < DIRECT_TAGS)
                                .reduce(0, Math::max)
                        + 1];
        Arrays.setAll(direct, byTag::get);
        common = new CommonReader[direct.length];
        Arrays.setAll(common, tag -> direct[tag] instanceof CommonReader reader ? reader : null);
        List<Slot> finished = slots.stream().filter(slot -> slot.finish != null).toList();
        finishers = finished.stream().map(Slot::finish).toArray(FieldReader[]::new);
        unlessPresent = finished.stream()
                .map(slot -> slot.vector.type instanceof MapType ? null : slot.vector)
                .toArray(Vector[]::new);
    }

    static FieldReader of(ProtoMessage message, StructType shape, Target target) {
        List<Slot> slots = new ArrayList<>();
        List<Target> columns = new ArrayList<>();
        for (ProtoField field : message.fields) {
            Target column = target.field(field.name());
            int index = shape.indexOf(field.name());
            if (column != null && index >= 0) {
                slots.add(slot(field, shape.field(index).type(), column));
                columns.add(column);
            }
        }
        FieldReader reader =
                ShapeBudget.markingPresence(new MessageReader(message, target.structVector(), slots), target);
        Consumer<String> unchanged = target.unchanged();
        return unchanged == null ? reader : ProtoPlaceholder.after(reader, columns, unchanged);
    }

    static Slot slot(ProtoField field, DataType shape, Target target) {
        if (shape instanceof MapType map && target.type() instanceof ArrayType) {
            // The column was made for the map's entries.
            return repeated(field, new ArrayType(map.entry()), target);
        }
        boolean many = field.label() == Label.REPEATED || field.label() == Label.MAP;
        if (many && shape.getClass() != target.type().getClass()) {
            throw target.conflict(shape);
        }
        if (many) {
            return shape instanceof MapType map ? map(field, map, target) : repeated(field, (ArrayType) shape, target);
        }
        FieldReader value = ProtoValues.of(field, shape, target);
        BinaryCursor zeros = BinaryCursor.zeros();
        FieldReader zero = (in, position) -> {
            zeros.at = 0;
            value.read(zeros, position);
        };
        return new Slot(field, target.vector(), value, field.label() == Label.IMPLICIT ? zero : null);
    }

    private static Slot repeated(ProtoField field, ArrayType shape, Target target) {
        ListVector list = (ListVector) target.vector();
        FieldReader element = ProtoValues.of(field, shape.element(), target.element());
        return new Slot(
                field, list, appending(list, element), (in, position) -> list.set(position, list.elementCount, 0));
    }

    private static Slot map(ProtoField field, MapType shape, Target target) {
        ListVector list = (ListVector) target.vector();
        ProtoMessage entry = field.messageType();
        MapKeys keys = new MapKeys(list);
        List<Slot> parts = List.of(
                slot(entry.fields.get(0), shape.key(), target.mapKey()),
                slot(entry.fields.get(1), shape.value(), target.mapValue()));
        return new Slot(
                field,
                list,
                appending(list, ProtoValues.delimited(new MessageReader(entry, list.elements, parts))),
                (in, position) -> keys.setLastWins(
                        position, list.present[position] ? list.starts[position] : list.elementCount, target.path()));
    }

    /** No other list takes elements of this vector meanwhile, so a field's stay together even between other fields. */
    private static FieldReader appending(ListVector list, FieldReader element) {
        int leaves = list.type.leafCount();
        return (in, position) -> {
            in.countElements(1, leaves);
            if (!list.present[position]) {
                list.set(position, list.elementCount, 0);
            }
            list.lengths[position]++;
            element.read(in, list.addElements(1));
        };
    }

    /** Of the fields of a oneof, the last wins. */
    private static FieldReader clearingRivals(Slot slot, List<Slot> slots) {
        String oneOf = slot.field.oneOf();
        if (oneOf == null) {
            return slot.value;
        }
        Vector[] rivals = slots.stream()
                .filter(other -> other.field.number() != slot.field.number() && oneOf.equals(other.field.oneOf()))
                .map(Slot::vector)
                .toArray(Vector[]::new);
        return (in, position) -> {
            for (Vector rival : rivals) {
                if (rival.present[position]) {
                    rival.setNull(position);
                }
            }
            slot.value.read(in, position);
        };
    }

    /** Returns whether it stopped at a field of another kind, and not at the end. */
    private boolean readCommonFields(BinaryCursor in, int position) {
        byte[] record = in.bytes;
        int end = in.end;
        int at = in.at;
        while (at < end) {
            int tag = record[at];
            int value = at + 1;
            if (tag < 0) {
                tag = (tag & 0x7F) | record[value++] << 7;
            }
            CommonReader reader = tag >= 0 && tag < common.length ? common[tag] : null;
            int next = reader == null ? -1 : reader.tryRead(record, value, end, position);
            if (next < 0) {
                break;
            }
            at = next;
        }
        in.at = at;
        return at < end;
    }

    @Override
    public void read(BinaryCursor in, int position) throws BadRecordException {
        if (struct != null) {
            struct.present[position] = true;
        }
        while (readCommonFields(in, position)) {
            int tag = ProtoWire.tag(in);
            FieldReader reader = tag >= 0 && tag < direct.length ? direct[tag] : byTag.get(tag);
            if (reader != null) {
                reader.read(in, position);
            } else {
                // Excluded or reserved, unless this throws.
                message.field(tag, in);
                ProtoWire.skip(in, tag);
            }
        }
        for (int i = 0; i < finishers.length; i++) {
            Vector vector = unlessPresent[i];
            if (vector == null || !vector.present[position]) {
                finishers[i].read(in, position);
            }
        }
    }
}
