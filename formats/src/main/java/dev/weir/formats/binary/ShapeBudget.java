package dev.weir.formats.binary;

import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.Limits;
import dev.weir.formats.schema.ColumnMerger;
import dev.weir.formats.schema.FieldScope;
import java.util.HashSet;
import java.util.Set;

/** Bounds the walk over one schema, whose named types can be reused to describe more columns than memory holds. */
public final class ShapeBudget {
    /** Stands in for the fields of a record that has none, so that its presence can be queried. */
    public static final String PRESENT = "is present";

    public static final StructType EMPTY_RECORD = StructType.of(new Field(PRESENT, Primitive.BOOLEAN));

    private final Set<String> open = new HashSet<>();
    private int fields;

    /** False if the record is inside itself, and so is to be kept as JSON text. Otherwise {@link #leave} follows. */
    public boolean enter(String recordName, FieldScope scope) {
        if (open.size() > Limits.NESTING) {
            throw ColumnMerger.tooDeep(scope.path());
        }
        return open.add(recordName);
    }

    public void leave(String recordName) {
        open.remove(recordName);
    }

    public void countField() {
        // Structs are counted along with their leaves, hence the margin; the exact limit is the merger's.
        if (++fields > 20 * Limits.COLUMNS) {
            throw ColumnMerger.tooManyColumns();
        }
    }
}
