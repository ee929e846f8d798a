package dev.weir.ingest.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.batch.RowExpression;
import dev.weir.dialect.tree.Expression;
import dev.weir.formats.FieldRules;
import dev.weir.formats.schema.FieldScope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a table's records between their decoding and its rows.
 *
 * @param formulas in the order of their evaluation
 * @param rules those that the table's format decodes by
 * @param declared the columns that the config declares, also those that only an expression sees
 * @param encoding equal for tables whose formats differ in nothing but their choice of fields; empty if that is not known
 */
public record Shaping(List<Formula> formulas, FieldRules rules, StructType declared, List<?> encoding) {
    public static final Shaping NONE = new Shaping(List.of(), FieldRules.DEFAULT, StructType.EMPTY, List.of());

    /**
     * @param column null for {@code where}
     * @param place in the config, to start a message with
     */
    public record Formula(@Nullable String column, RowExpression expression, String place) {
        public List<String> inputs() {
            return expression.names().stream()
                    .map(name -> name.parts().get(0))
                    .distinct()
                    .toList();
        }

        /** Whether it reads the field that it takes the place of. */
        public boolean rewritesField() {
            return column != null && inputs().contains(column);
        }

        public String title() {
            return column == null ? "where" : "computed column " + column;
        }
    }

    /** {@code where} goes as early as it can, so that no column is computed for a record that it drops. */
    public static Shaping of(
            @Nullable Formula where, List<Formula> computed, FieldRules rules, StructType declared, List<?> encoding) {
        List<Formula> formulas = new ArrayList<>(computed);
        if (where != null) {
            int position = computed.size();
            while (position > 0
                    && (computed.get(position - 1).rewritesField()
                            || !where.inputs()
                                    .contains(computed.get(position - 1).column()))) {
                position--;
            }
            formulas.add(position, where);
        }
        Set<String> made = new HashSet<>();
        List<String> needed = new ArrayList<>();
        for (Formula formula : formulas) {
            formula.expression().names().stream()
                    .filter(name -> formula.column() == null
                            || !made.contains(name.parts().get(0)))
                    .map(Expression.Name::toString)
                    .forEach(needed::add);
            if (formula.column() != null) {
                made.add(formula.column());
            }
        }
        return new Shaping(formulas, rules.needing(needed), declared, encoding);
    }

    public boolean filters() {
        return formulas.stream().anyMatch(formula -> formula.column() == null);
    }

    /** Without the columns that are computed after {@code where}, which it must have. */
    public Shaping upToWhere() {
        int end = formulas.stream().map(Formula::title).toList().indexOf("where") + 1;
        return new Shaping(formulas.subList(0, end), rules, declared, encoding);
    }

    public @Nullable Formula computed(String column) {
        return formulas.stream()
                .filter(formula -> column.equals(formula.column()))
                .findFirst()
                .orElse(null);
    }

    /** The formulas from which these columns come, in order. */
    public List<Formula> behind(List<String> columns) {
        Deque<Formula> behind = new ArrayDeque<>();
        trace(columns, behind);
        return List.copyOf(behind);
    }

    /** The record's and Kafka's columns from which these come. */
    public List<String> fieldsBehind(List<String> columns) {
        return trace(columns, new ArrayDeque<>());
    }

    private List<String> trace(List<String> columns, Deque<Formula> behind) {
        Set<String> names = new LinkedHashSet<>(columns);
        for (int i = formulas.size() - 1; i >= 0; i--) {
            if (names.remove(formulas.get(i).column())) {
                behind.addFirst(formulas.get(i));
                names.addAll(formulas.get(i).inputs());
            }
        }
        return List.copyOf(names);
    }

    /** Changes with the way that these columns are computed. Null if none is. */
    public @Nullable String digestOf(List<String> columns) {
        List<String> all = behind(columns).stream()
                .map(formula -> formula.column() + "=" + formula.expression().canonical())
                .toList();
        return all.isEmpty()
                ? null
                : UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
    }

    /** Whether a record may hold a value that must be kept nowhere: one that is excluded, or masked under its own name. */
    public boolean withholds() {
        return excludesFields() || formulas.stream().anyMatch(Formula::rewritesField);
    }

    public boolean excludesFields() {
        return rules.exclude().stream().anyMatch(path -> {
            Formula formula = computed(path.toLowerCase(Locale.ROOT));
            return formula == null || formula.rewritesField();
        });
    }

    /** Whether {@code exclude} names this column. */
    public boolean excludes(String column) {
        return rules.exclude().stream().anyMatch(column::equalsIgnoreCase);
    }

    /** Whether {@code exclude} names this column, or the field that feeds it. */
    public boolean leavesOut(String column) {
        String field = FieldScope.root(rules).fieldOf(new Field(column, Primitive.STRING));
        return excludes(computed(column) == null ? field : column);
    }

    /** The declared columns that the table has. A field that is rewritten is declared as the records have it. */
    public StructType declaredOfTable() {
        if (formulas.isEmpty()) {
            return declared;
        }
        StructType ofRecords = stored(declared, Set.of());
        List<Field> fields = new ArrayList<>();
        for (Field field : declared.fields()) {
            Formula formula = computed(field.name());
            Field stored = formula == null
                    ? ofRecords.find(field.name())
                    : formula.rewritesField() || excludes(field.name()) ? null : field;
            if (stored != null) {
                fields.add(stored);
            }
        }
        return new StructType(fields);
    }

    /**
     * The parts of a record's columns that go into the table as they are.
     *
     * @param always columns that no rule leaves out
     */
    public StructType stored(StructType ofRecords, Set<String> always) {
        List<Field> fields = new ArrayList<>();
        for (Field field : ofRecords.fields()) {
            Field stored = always.contains(field.name()) ? field : stored(field, FieldScope.root(rules));
            if (stored != null && computed(field.name()) == null) {
                fields.add(stored);
            }
        }
        return new StructType(fields);
    }

    private static @Nullable Field stored(Field column, FieldScope scope) {
        String field = scope.fieldOf(column);
        DataType type = scope.stores(field) ? stored(column.type(), scope.child(field)) : null;
        return type == null ? null : column.withType(type);
    }

    private static @Nullable DataType stored(DataType type, FieldScope scope) {
        if (type instanceof StructType struct) {
            List<Field> fields = new ArrayList<>();
            for (Field field : struct.fields()) {
                Field stored = stored(field, scope);
                if (stored != null) {
                    fields.add(stored);
                }
            }
            return fields.isEmpty() ? null : new StructType(fields);
        }
        if (type instanceof ArrayType array) {
            DataType element = stored(array.element(), scope);
            return element == null ? null : new ArrayType(element);
        }
        if (type instanceof MapType map) {
            DataType value = stored(map.value(), scope);
            return value == null ? null : new MapType(map.key(), value);
        }
        return type;
    }
}
