package dev.weir.formats.schema;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import dev.weir.formats.RecentMap;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.value.LeafWriter;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The place in a batch that a part of a record goes to: the row itself, a column, or something inside one. */
public final class Target {
    /** An appended table has no old value to keep, so the placeholder is just null there. */
    public static final Consumer<String> LEAVE_NULL = column -> {};

    private final DataType type;
    private final @Nullable Vector vector;
    private final Vector[] fields;
    private final String path;
    private final FieldScope scope;
    private final boolean declared;
    private final Setup setup;
    private final @Nullable Consumer<String> unchanged;
    private @Nullable ColumnMatcher matcher;
    private @Nullable Map<Object, Object> readers;
    private @Nullable Object lastSchema;
    private @Nullable Object lastReader;

    /** What all the places of a row share. */
    private record Setup(FieldRules rules, Conventions conventions, boolean fromDebezium) {}

    private Target(Batch batch, Setup setup, @Nullable Consumer<String> unchanged) {
        this.type = batch.columns;
        this.vector = null;
        this.fields = batch.vectors;
        this.path = "";
        this.scope = FieldScope.root(setup.rules);
        this.declared = false;
        this.setup = setup;
        this.unchanged = unchanged;
    }

    private Target(
            Vector vector,
            String path,
            FieldScope scope,
            boolean declared,
            Setup setup,
            @Nullable Consumer<String> unchanged) {
        this.type = vector.type;
        this.vector = vector;
        this.fields = vector instanceof StructVector struct ? struct.fields : new Vector[0];
        this.path = path;
        this.scope = scope;
        this.declared = declared;
        this.setup = setup;
        this.unchanged = unchanged;
    }

    public static Target row(Batch batch, FieldRules rules, Conventions conventions) {
        return row(batch, rules, conventions, false, null);
    }

    /**
     * @param fromDebezium whether the values are known to be Debezium's; the columns may show it too
     * @param unchanged is told each column that has the placeholder, and so stays null; null if no one asks
     */
    public static Target row(
            Batch batch,
            FieldRules rules,
            Conventions conventions,
            boolean fromDebezium,
            @Nullable Consumer<String> unchanged) {
        boolean flattened = Debezium.isFlattened(batch.columns.names());
        return new Target(
                batch,
                new Setup(rules, conventions, fromDebezium || flattened),
                unchanged == null && flattened ? LEAVE_NULL : unchanged);
    }

    public DataType type() {
        return type;
    }

    public Vector vector() {
        return requireNonNull(vector);
    }

    /** Null for the row itself. */
    public @Nullable Vector structVector() {
        return vector;
    }

    /** Column names joined by dots. */
    public String path() {
        return path;
    }

    public FieldScope scope() {
        return scope;
    }

    public FieldRules rules() {
        return setup.rules;
    }

    public boolean isFromDebezium() {
        return setup.fromDebezium;
    }

    public Conventions.Column convention() {
        return setup.conventions.column(path);
    }

    /** Set where the fields are known to be a database's columns, in which Debezium's placeholder is no value. */
    public @Nullable Consumer<String> unchanged() {
        return unchanged;
    }

    /** Whether a row has a column for every field of the shape that the rules keep. */
    public boolean holds(@Nullable DataType shape) {
        return vector != null
                || !(shape instanceof StructType wanted)
                || ColumnMerger.merge((StructType) type, Set.of(), wanted, rules())
                        .equals(type);
    }

    /** The reader of one schema's values into this place, which is built once. */
    @SuppressWarnings({"unchecked", "ReferenceEquality"})
    public <R> R reader(Object schema, Supplier<R> build) {
        if (schema == lastSchema && lastReader != null) {
            return (R) lastReader;
        }
        if (readers == null) {
            readers = new RecentMap<>();
        }
        Object reader = readers.get(schema);
        if (reader == null) {
            reader = build.get();
            readers.put(schema, reader);
        }
        lastSchema = schema;
        lastReader = reader;
        return (R) reader;
    }

    /** A column of this row, taking whatever it can convert as a declared one does. */
    public Target column(int index) {
        String name = ((StructType) type).field(index).name();
        return new Target(fields[index], name, scope.child(name), true, setup, null);
    }

    public boolean isDeclared() {
        return declared;
    }

    /** See {@link ColumnMatcher#find}. */
    public int find(String fieldName) {
        if (matcher == null) {
            matcher = new ColumnMatcher((StructType) type, scope);
        }
        return matcher.find(fieldName);
    }

    /** Where a field of this struct goes, if anywhere. */
    public @Nullable Target field(String fieldName) {
        int index = find(fieldName);
        if (index < 0) {
            return null;
        }
        Field column = ((StructType) type).field(index);
        String name = path.isEmpty() ? column.name() : path + "." + column.name();
        boolean isRowImage =
                vector == null && unchanged == null && Debezium.isRowImage(fieldName, ((StructType) type).names());
        return new Target(
                fields[index],
                name,
                scope.child(fieldName),
                column.isDeclared(),
                setup,
                isRowImage ? LEAVE_NULL : null);
    }

    public Target element() {
        return inside(((ListVector) vector()).elements);
    }

    public Target mapKey() {
        return inside(element().fields[0]);
    }

    public Target mapValue() {
        return inside(element().fields[1]);
    }

    public LeafWriter writer() {
        return new LeafWriter((LeafVector) vector(), path, setup.rules, setup.conventions, declared);
    }

    /**
     * A writer for values whose type a schema states. A declared column converts whatever it can; one that was made
     * from a schema takes only its own kind of value, unless it mirrors a database's column, which may be altered.
     */
    public LeafWriter writerOf(DataType source) {
        if (type.isNested()
                || !((declared || isFromDebezium()) ? !source.isNested() || type.isText() : isSameKind(source))) {
            throw conflict(source);
        }
        Outgrown outgrown = outgrownBy(source);
        if (outgrown != null) {
            setup.conventions.note(outgrown);
        }
        return writer();
    }

    public SchemaConflictException conflict(DataType source) {
        return new SchemaConflictException(
                "field " + scope.path() + " is " + source + " in the record's schema, but its"
                        + " column " + path + " is " + type
                        + "; send the field to a new column with `rename` (declared as string,"
                        + " it takes every version), or leave it out with `exclude`",
                outgrownBy(source));
    }

    private @Nullable Outgrown outgrownBy(DataType source) {
        return declared ? null : Outgrown.byType(path, type, source);
    }

    /** Whether this column may have been made for values of that type, in this or another size. */
    public boolean isSameKind(DataType source) {
        if (source.isInteger()) {
            return type.isInteger()
                    || type instanceof DecimalType
                    || type == Primitive.FLOAT
                    || type == Primitive.DOUBLE;
        }
        if (source.isText() || source == Primitive.BINARY) {
            return type.isText() || type == Primitive.BINARY;
        }
        return source.equals(type)
                || (source == Primitive.FLOAT && type == Primitive.DOUBLE)
                || (source instanceof DecimalType && type instanceof DecimalType);
    }

    private Target inside(Vector part) {
        return new Target(part, path, scope, declared, setup, null);
    }
}
