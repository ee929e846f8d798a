package dev.weir.formats.json;

import dev.weir.columnar.type.DataType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.schema.ColumnMerger;
import dev.weir.formats.schema.FieldScope;

/** Counts the values of one record that have no column. Nulls, and empty arrays and objects, need none yet. */
final class Unplaced {
    /** The columns, nested ones included, that the record lacks. */
    int leaves;

    ValueReader reader(FieldScope scope) {
        return new ValueReader() {
            @Override
            void read(JsonCursor in, int position) throws BadRecordException {
                int closer = in.bytes[in.at] == '[' ? ']' : in.bytes[in.at] == '{' ? '}' : -1;
                if (closer > 0 && in.bytes[in.at + 1] == closer) {
                    in.skipValue();
                    return;
                }
                Shape shape = new Shape();
                shape.observe(in);
                DataType type = shape.type();
                DataType kept = type == null ? null : ColumnMerger.keptPart(type, scope);
                leaves += kept == null ? 0 : kept.leafCount();
                if (leaves > Limits.COLUMNS) {
                    throw Limits.exceeded("needs more than " + Limits.COLUMNS + " new columns");
                }
            }
        };
    }
}
