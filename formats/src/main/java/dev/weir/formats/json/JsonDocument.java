package dev.weir.formats.json;

import dev.weir.columnar.type.DataType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.schema.Document;
import dev.weir.formats.schema.FieldScope;
import dev.weir.formats.schema.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in a JSON record, with its Connect schema if the record has one. */
final class JsonDocument implements Document {
    private static final Object NO_SCHEMA = new Object();
    private static final int NO_WRAPPER = -1;

    private final JsonCursor in;
    private final int at;
    private final @Nullable ConnectSchema schema;
    /** Whether it is the whole record, and nothing has yet checked what follows it. */
    private final boolean whole;

    private int wrapperAt = NO_WRAPPER;
    private @Nullable Members members;

    /** A reader, and where it counts the values that have no column. */
    private record Reader(ValueReader value, Unplaced unplaced, boolean hasColumns) {}

    private JsonDocument(JsonCursor in, int at, @Nullable ConnectSchema schema, boolean whole) {
        this.in = in;
        this.at = at;
        this.schema = schema;
        this.whole = whole;
    }

    /** The record that the cursor has been started on. */
    static JsonDocument whole(JsonCursor in) {
        return new JsonDocument(in, in.at, null, true);
    }

    static JsonDocument payload(
            JsonCursor in, int at, @Nullable ConnectSchema schema, @Nullable Members members, int wrapperAt) {
        JsonDocument payload = new JsonDocument(in, at, schema, false);
        payload.members = members;
        payload.wrapperAt = wrapperAt;
        return payload;
    }

    /** What becomes a row of this table: the document, or the wrapper around it. */
    JsonDocument rowFor(Target row) throws BadRecordException {
        boolean keepsWrapper = wrapperAt != NO_WRAPPER
                && row.structVector() == null
                && ((!isObject() && !isNull()) || ConnectWrapper.isLandedWhole(row, this));
        return keepsWrapper ? new JsonDocument(in, wrapperAt, null, false) : this;
    }

    boolean isNull() throws BadRecordException {
        in.moveTo(at);
        boolean isNull = in.skipNull();
        if (isNull) {
            finish();
        }
        return isNull;
    }

    @Override
    public boolean isObject() {
        return in.bytes[at] == '{';
    }

    @Override
    public List<String> names() throws BadRecordException {
        return schema != null ? List.copyOf(schema.fields.keySet()) : members().names(in);
    }

    @Override
    public @Nullable Document field(String name) throws BadRecordException {
        int value = members().find(in, name);
        if (value < 0 || in.bytes[value] == 'n') {
            return null;
        }
        JsonDocument field = new JsonDocument(in, value, schema == null ? null : schema.fields.get(name), false);
        field.members = members().inside(value);
        return field;
    }

    private Members members() throws BadRecordException {
        if (members == null) {
            in.moveTo(at);
            members = Members.scan(in);
            finish();
        }
        return members;
    }

    @Override
    public @Nullable String text() throws BadRecordException {
        in.moveTo(at);
        return switch (in.bytes[at]) {
            case '"' -> in.string();
            case 't', 'f' -> Boolean.toString(in.bool());
            default -> in.wholeNumber() ? Long.toString(in.digits) : null;
        };
    }

    @Override
    public @Nullable Long number(String field) throws BadRecordException {
        int value = members().find(in, field);
        in.moveTo(Math.max(0, value));
        return value >= 0 && in.wholeNumber() ? in.digits : null;
    }

    @Override
    public @Nullable Object schema() {
        return schema;
    }

    @Override
    public @Nullable DataType type(FieldScope scope) throws BadRecordException {
        if (schema != null) {
            return schema.type;
        }
        Shape shape = new Shape();
        observe(shape);
        return shape.type();
    }

    void observe(Shape shape) throws BadRecordException {
        in.moveTo(at);
        shape.observe(in);
    }

    @Override
    public boolean read(Target target, int position) throws BadRecordException {
        return rowFor(target).readAsItIs(target, position);
    }

    private boolean readAsItIs(Target target, int position) throws BadRecordException {
        Reader reader = target.reader(schema == null ? NO_SCHEMA : schema, () -> {
            Unplaced unplaced = new Unplaced();
            return new Reader(
                    ValueReader.of(target, schema, unplaced), unplaced, schema == null || target.holds(schema.type));
        });
        in.moveTo(at);
        if (target.structVector() == null) {
            in.requireObject();
        }
        if (!reader.hasColumns) {
            return false;
        }
        reader.unplaced.leaves = 0;
        reader.value.read(in, position);
        finish();
        return reader.unplaced.leaves == 0;
    }

    private void finish() throws BadRecordException {
        if (whole) {
            in.finish();
        }
    }
}
