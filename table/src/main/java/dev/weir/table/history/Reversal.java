package dev.weir.table.history;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.table.definition.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The definition that a table has once an edit is taken back: the earlier one, with what other commits have added since. */
final class Reversal {
    interface Usage {
        /** Whether a row that has landed since the edit has a value in the column. */
        boolean hasValues(Field column) throws IOException;
    }

    private Reversal() {}

    static TableDefinition of(TableDefinition before, TableDefinition after, TableDefinition now, Usage landed)
            throws IOException {
        TableDefinition reverted = now;
        Set<String> keys = new HashSet<>(before.properties().keySet());
        keys.addAll(after.properties().keySet());
        for (String key : keys) {
            if (!Objects.equals(before.properties().get(key), after.properties().get(key))) {
                reverted = reverted.withProperty(key, before.properties().get(key));
            }
        }
        return before.columns().equals(after.columns())
                ? reverted
                : reverted.withColumns(columns(before.columns(), after.columns(), now.columns(), landed));
    }

    private static StructType columns(StructType before, StructType after, StructType now, Usage landed)
            throws IOException {
        List<Field> columns = new ArrayList<>();
        List<Field> others = new ArrayList<>(now.fields());
        for (Field old : before.fields()) {
            Field edited = counterpart(after, old);
            Field current = counterpart(now, old);
            others.remove(current);
            boolean grown = edited != null && current != null && edited.type().equals(old.type());
            columns.add(current != null && grown ? old.withType(current.type()) : old);
        }
        for (Field column : others) {
            if (counterpart(after, column) == null || landed.hasValues(column)) {
                if (columns.stream().anyMatch(other -> other.name().equals(column.name()))) {
                    throw new WeirException("another column has been named " + column.name() + " since");
                }
                columns.add(column);
            }
        }
        return new StructType(columns);
    }

    /** The same column under another definition, or null. One that is renamed keeps its source. */
    static @Nullable Field counterpart(StructType columns, Field column) {
        Field named = columns.find(column.name());
        return named != null && named.source().equals(column.source())
                ? named
                : columns.fields().stream()
                        .filter(other -> other.source().equals(column.source()))
                        .findFirst()
                        .orElse(named);
    }
}
