package dev.weir.formats.avro;

import dev.weir.columnar.type.DataType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.binary.AsJsonReader;
import dev.weir.formats.binary.BinaryCursor;
import dev.weir.formats.binary.BinaryDocument;
import dev.weir.formats.binary.FieldReader;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.FieldScope;
import dev.weir.formats.schema.Target;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A value in an Avro record. */
final class AvroDocument extends BinaryDocument {
    private final AvroLayout layout;
    /** Where each field of a record starts, once one has been asked for. */
    private int @Nullable [] starts;

    AvroDocument(BinaryCursor in, AvroLayout layout, boolean whole) {
        super(in, whole);
        this.layout = layout;
    }

    /** The value at the cursor, or null if that is what it is. */
    static @Nullable Document at(BinaryCursor in, AvroLayout layout, boolean whole) throws BadRecordException {
        AvroLayout value = unlessOptional(in, layout);
        if (value.type != Schema.Type.NULL) {
            return new AvroDocument(in, value, whole);
        }
        if (whole) {
            in.finish();
        }
        return null;
    }

    /** Steps into a union of one type, with or without null. */
    private static AvroLayout unlessOptional(BinaryCursor in, AvroLayout layout) throws BadRecordException {
        AvroLayout[] parts = layout.parts;
        boolean optional = layout.type == Schema.Type.UNION
                && (parts.length == 1
                        || (parts.length == 2
                                && (parts[0].type == Schema.Type.NULL || parts[1].type == Schema.Type.NULL)));
        return optional ? layout.branch(in) : layout;
    }

    @Override
    public boolean isObject() {
        return layout.type == Schema.Type.RECORD;
    }

    @Override
    public List<String> names() {
        return isObject()
                ? layout.schema.getFields().stream().map(Schema.Field::name).toList()
                : List.of();
    }

    @Override
    public @Nullable Document field(String name) throws BadRecordException {
        AvroLayout field = moveTo(name);
        return field == null ? null : at(in, field, false);
    }

    private @Nullable AvroLayout moveTo(String field) throws BadRecordException {
        int position = layout.position(field);
        if (position < 0) {
            return null;
        }
        if (starts == null) {
            starts = findFields();
        }
        in.at = starts[position];
        return layout.parts[position];
    }

    private int[] findFields() throws BadRecordException {
        int[] found = new int[layout.parts.length];
        in.at = at;
        layout.skipFields(in, 2, found);
        if (whole) {
            in.finish();
        }
        return found;
    }

    @Override
    public @Nullable String text() throws BadRecordException {
        in.at = at;
        return textHere(layout);
    }

    @Override
    public @Nullable String text(String name) throws BadRecordException {
        AvroLayout field = moveTo(name);
        return field == null ? null : textHere(unlessOptional(in, field));
    }

    private @Nullable String textHere(AvroLayout value) throws BadRecordException {
        return switch (value.type) {
            case STRING -> AsJsonReader.string(in, in.zigzag());
            case ENUM -> AvroValues.symbol(in, value.schema);
            case BOOLEAN -> Boolean.toString(AvroValues.bool(in));
            case INT, LONG -> Long.toString(in.zigzag());
            default -> null;
        };
    }

    @Override
    public @Nullable Long number(String name) throws BadRecordException {
        AvroLayout field = moveTo(name);
        Schema.Type type = field == null ? null : unlessOptional(in, field).type;
        return type == Schema.Type.INT || type == Schema.Type.LONG ? in.zigzag() : null;
    }

    @Override
    public Object schema() {
        return layout;
    }

    @Override
    public @Nullable DataType type(FieldScope scope) {
        return new AvroShape().of(layout.schema, scope);
    }

    @Override
    protected FieldReader reader(@Nullable DataType shape, Target target) {
        return AvroReaders.of(layout.schema, shape, target);
    }
}
