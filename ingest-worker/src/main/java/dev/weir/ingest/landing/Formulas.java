package dev.weir.ingest.landing;

import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.dialect.batch.Evaluator;
import dev.weir.dialect.batch.RowExpression;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.formats.SchemaConflictException;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.Shaping.Formula;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A table's expressions, bound to the columns of its records. Each value has a slot: first the record's columns, then the Kafka
 * columns that are read, then one for each step.
 */
final class Formulas {
    /** @param fields the record's and Kafka's columns on which it depends, through other steps too */
    record Step(Formula formula, Evaluator evaluator, Batch input, List<Integer> slots, int slot, Set<String> fields) {
        Vector evaluate(Vector[] values, int size, int[] rows, int count, Map<Integer, String> failures) {
            for (int i = 0; i < slots.size(); i++) {
                input.vectors[i] = values[slots.get(i)];
            }
            input.size = size;
            return evaluator.evaluate(input, rows, count, failures);
        }
    }

    final StructType kafka;
    final List<Step> steps = new ArrayList<>();
    /** The computed columns that the table has, or must be given. */
    final List<Field> columns = new ArrayList<>();
    /** What expressions name and no record has had a value for. */
    final Set<String> unseen = new TreeSet<>();

    private final Shaping shaping;
    private final StructType table;
    private final List<Field> slots;
    private final List<Set<String>> dependsOn = new ArrayList<>();
    private final Map<String, Integer> slotOfName = new HashMap<>();
    private @Nullable String pointless;

    /** @throws WeirException with the place, if an expression is wrong, or its column cannot hold its values */
    Formulas(Shaping shaping, StructType ofRecords, StructType table) {
        this.shaping = shaping;
        this.table = table;
        kafka = new StructType(KafkaColumns.ALL.fields().stream()
                .filter(column -> !shaping.declared().has(column.name())
                        && shaping.formulas().stream()
                                .anyMatch(each -> each.inputs().contains(column.name())))
                .toList());
        slots = new ArrayList<>();
        ofRecords.fields().forEach(column -> addSlot(column, Set.of(column.name())));
        kafka.fields().forEach(column -> addSlot(column, Set.of(column.name())));
        Map<String, Integer> asTheyCame = Map.copyOf(slotOfName);
        for (Formula formula : shaping.formulas()) {
            Map<String, Integer> visible = new HashMap<>(slotOfName);
            if (formula.column() == null) {
                shaping.formulas().stream()
                        .filter(each -> each.rewritesField() && asTheyCame.containsKey(each.column()))
                        .forEach(each -> visible.put(each.column(), asTheyCame.get(each.column())));
            }
            try {
                bind(formula, visible);
            } catch (WeirException e) {
                throw new SchemaConflictException(
                        formula.place() + e.getMessage(),
                        e instanceof SchemaConflictException conflict ? conflict.outgrown() : null);
            }
        }
    }

    private void addSlot(Field column, Set<String> fields) {
        slotOfName.put(column.name(), slots.size());
        slots.add(column);
        dependsOn.add(fields);
    }

    private void bind(Formula formula, Map<String, Integer> visible) {
        List<Integer> read = formula.inputs().stream()
                .filter(visible::containsKey)
                .map(visible::get)
                .toList();
        StructType input = new StructType(read.stream().map(slots::get).toList());
        List<Name> missing = formula.expression().missingIn(input);
        missing.forEach(name -> unseen.add(name.toString()));
        RowExpression expression = formula.expression().within(input);
        String column = formula.column();
        if (!missing.isEmpty() && expression.isVoid()) {
            requireKnownFunctions(expression, input);
            pointless = pointless != null ? pointless : formula.place() + noSuchField(missing.get(0), visible);
            if (column != null) {
                return;
            }
            expression = RowExpression.parse("FALSE");
        }
        Evaluator evaluator = new Evaluator(expression, input);
        if (column == null && evaluator.type() != Primitive.BOOLEAN) {
            throw expression
                    .tree()
                    .at()
                    .refuse("a condition must be boolean, and this is " + evaluator.type()
                            + "; compare it with something");
        }
        if (column != null) {
            DataType type = typeOf(formula, column, evaluator.type(), !missing.isEmpty());
            if (!type.equals(evaluator.type())
                    && !(type.isNested() && evaluator.type().isNested())) {
                evaluator = new Evaluator(expression.castTo(type), input);
            }
            if (!shaping.excludes(column)) {
                Field existing = table.find(column);
                columns.add(existing == null ? new Field(column, type) : existing.withType(type));
            }
        }
        Set<String> fields = new HashSet<>();
        read.forEach(slot -> fields.addAll(dependsOn.get(slot)));
        steps.add(new Step(formula, evaluator, new Batch(input, 0), read, slots.size(), fields));
        addSlot(new Field(column == null ? " where" : column, evaluator.type()), fields);
    }

    /** With NULL in the place of a field, any other complaint may be of the NULL. */
    private static void requireKnownFunctions(RowExpression expression, StructType input) {
        try {
            var unused = new Evaluator(expression, input);
        } catch (WeirException e) {
            if (String.valueOf(e.getMessage()).matches("(?s).*(does not exist|there is no function|sees one row).*")) {
                throw e;
            }
        }
    }

    private String noSuchField(Name name, Map<String, Integer> visible) {
        String known = visible.keySet().stream()
                .filter(each -> !each.startsWith("weir_") && !each.startsWith(" "))
                .sorted()
                .limit(40)
                .collect(joining(", "));
        return name.at() + ": no record has a value for " + name + (known.isEmpty() ? "" : ", only for " + known)
                + "; correct the name or, if it comes later, declare its type under columns";
    }

    /** @param provisional whether a field that has not come yet may give the expression a wider type */
    private DataType typeOf(Formula formula, String column, DataType found, boolean provisional) {
        Field declared = formula.rewritesField() ? null : shaping.declared().find(column);
        Field existing = shaping.excludes(column) ? declared : table.find(column);
        if (existing == null) {
            return provisional && found.isInteger()
                    ? Primitive.BIGINT
                    : provisional && found instanceof DecimalType ? Primitive.DOUBLE : found;
        }
        DataType type = existing.type();
        boolean number = found.isInteger() || found instanceof DecimalType;
        DataType holding = type.isNested() || found.isNested()
                ? Widening.union(type, found, "", (path, a, b) -> null)
                : declared != null || Widening.holds(type, found) || (number && type == Primitive.DOUBLE) ? type : null;
        if (holding == null) {
            throw new SchemaConflictException(
                    "this gives " + found + ", but column " + column + " is " + type
                            + "; CAST it, widen the column with ALTER TABLE ... CHANGE in weir sql, or use a new name",
                    outgrown(column, type, found));
        }
        return holding;
    }

    /** The first number in the column that must widen for the expression's values, or null. */
    private static @Nullable Outgrown outgrown(String column, DataType type, DataType found) {
        List<Outgrown> numbers = new ArrayList<>();
        Widening.union(type, found, column, (path, has, comes) -> {
            // price * 1.19 is a decimal while the prices are whole, and a double once they are not.
            Outgrown number = has instanceof DecimalType && comes == Primitive.DOUBLE
                    ? new Outgrown(path, has, null, comes)
                    : Outgrown.byType(path, has, comes);
            if (number != null) {
                numbers.add(number);
            }
            return has;
        });
        return numbers.isEmpty() ? null : numbers.get(0);
    }

    /** Why an expression would be NULL, or drop the record, whatever the record. Null if none would. */
    @Nullable
    String pointless() {
        return pointless;
    }

    Set<String> fieldsOf(int slot) {
        return dependsOn.get(slot);
    }

    int slotCount() {
        return slots.size();
    }

    /** The last that has this name, or -1. */
    int slotOf(String name) {
        return slotOfName.getOrDefault(name, -1);
    }

    Field fieldAt(int slot) {
        return slots.get(slot);
    }

    /** The slots of these columns, and those from which they are computed. */
    Set<Integer> behind(List<String> names) {
        Set<Integer> needed = new HashSet<>();
        names.forEach(name -> needed.add(slotOf(name)));
        for (int i = steps.size() - 1; i >= 0; i--) {
            if (needed.contains(steps.get(i).slot())) {
                needed.addAll(steps.get(i).slots());
            }
        }
        return needed;
    }
}
