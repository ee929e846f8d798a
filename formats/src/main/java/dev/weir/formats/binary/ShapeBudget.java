package dev.weir.formats.binary;

import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.Limits;
import dev.weir.formats.schema.ColumnMerger;
import dev.weir.formats.schema.FieldScope;
import dev.weir.formats.schema.Target;
import dev.weir.formats.value.LeafWriter;
import java.util.HashSet;
import java.util.Set;

/** Bounds the walk over one schema, whose named types can be reused to describe more columns than memory holds. */
public final class ShapeBudget {
    /** Stands in for the fields of a record that has none, so that its presence can be queried. */
    private static final String PRESENT = "is present";

    public static final StructType EMPTY_RECORD = StructType.of(new Field(PRESENT, Primitive.BOOLEAN));

    private final Set<String> open = new HashSet<>();
    private int fields;

    /** The reader of a record, which also fills the column that an empty version of the record was given. */
    public static FieldReader markingPresence(FieldReader reader, Target struct) {
        Target present = struct.field(PRESENT);
        if (present == null || present.isDeclared()) {
            return reader;
        }
        LeafWriter writer = present.writer();
        return (in, position) -> {
            reader.read(in, position);
            writer.bool(position, true);
        };
    }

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
