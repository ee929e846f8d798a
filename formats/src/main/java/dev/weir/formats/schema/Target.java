package dev.weir.formats.schema;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.ListVector;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.FieldRules;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.value.LeafWriter;
import org.jspecify.annotations.Nullable;

/** The place in a batch that a part of a record goes to: the row itself, a column, or something inside one. */
public final class Target {
    private final DataType type;
    private final @Nullable Vector vector;
    private final Vector[] fields;
    private final String path;
    private final FieldScope scope;
    private final boolean declared;
    private final FieldRules rules;
    private @Nullable ColumnMatcher matcher;

    private Target(Batch batch, FieldRules rules) {
        this.type = batch.columns;
        this.vector = null;
        this.fields = batch.vectors;
        this.path = "";
        this.scope = FieldScope.root(rules);
        this.declared = false;
        this.rules = rules;
    }

    private Target(Vector vector, String path, FieldScope scope, boolean declared, FieldRules rules) {
        this.type = vector.type;
        this.vector = vector;
        this.fields = vector instanceof StructVector struct ? struct.fields : new Vector[0];
        this.path = path;
        this.scope = scope;
        this.declared = declared;
        this.rules = rules;
    }

    public static Target row(Batch batch, FieldRules rules) {
        return new Target(batch, rules);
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
        return rules;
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
        return new Target(fields[index], name, scope.child(fieldName), ColumnMatcher.isDeclared(column), rules);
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
        return new LeafWriter((LeafVector) vector(), path, rules, declared);
    }

    /**
     * A writer for values whose type a schema states. A declared column converts whatever it can; one that was made
     * from a schema takes only its own kind of value.
     */
    public LeafWriter writerOf(DataType source) {
        if (type.isNested() || !(declared ? !source.isNested() || type.isText() : isSameKind(source))) {
            throw conflict(source);
        }
        return writer();
    }

    public SchemaConflictException conflict(DataType source) {
        return new SchemaConflictException(
                "field " + scope.path() + " is " + source + " in the record's schema, but its"
                        + " column " + path + " is " + type
                        + "; send the field to a new column with `rename` (declared as string,"
                        + " it takes every version), or leave it out with `exclude`");
    }

    private boolean isSameKind(DataType source) {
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
        return new Target(part, path, scope, declared, rules);
    }
}
