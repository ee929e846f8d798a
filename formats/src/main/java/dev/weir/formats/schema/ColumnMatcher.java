package dev.weir.formats.schema;

import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Finds the column of each field of one struct.
 *
 * <p>A column's {@link Field#source} reads like an SQL identifier. In double quotes, as on every column that was made
 * for a field, it matches that spelling alone, so two fields never merge. Unquoted, as on a declared column, it
 * matches any field whose legal name is the column's.
 */
public final class ColumnMatcher {
    /** The field has no column yet. */
    public static final int MISSING = -1;
    /** The user does not want the field. */
    public static final int EXCLUDED = -2;

    private final FieldScope scope;
    private final Map<String, Integer> byName = new HashMap<>();
    private final Map<String, Integer> bySpelling = new HashMap<>();
    private final Map<String, Integer> declared = new HashMap<>();

    public ColumnMatcher(StructType columns, FieldScope scope) {
        this.scope = scope;
        Set<String> promised = scope.renameTargets();
        for (int i = 0; i < columns.size(); i++) {
            Field column = columns.field(i);
            byName.put(column.name(), i);
            if (!column.isDeclared()) {
                bySpelling.put(column.spelling(), i);
            } else if (!promised.contains(column.name())) {
                bySpelling.putIfAbsent(column.source(), i);
                declared.put(column.name(), i);
                // They differ once the column has been renamed.
                declared.putIfAbsent(column.source(), i);
            }
        }
    }

    /**
     * The position of the field's column, {@link #MISSING} or {@link #EXCLUDED}. Two fields of one record can find the
     * same declared column; {@link ColumnMerger} then gives one of them a column of its own.
     */
    public int find(String fieldName) {
        if (!scope.keeps(fieldName)) {
            return EXCLUDED;
        }
        String renamed = scope.renamed(fieldName);
        if (renamed != null) {
            return byName.getOrDefault(renamed, MISSING);
        }
        Integer exact = bySpelling.get(fieldName);
        return exact != null ? exact : declared.getOrDefault(ColumnNames.legal(fieldName), MISSING);
    }

    static String exactSource(String fieldName) {
        return '"' + fieldName + '"';
    }
}
