package dev.weir.sql.statement;

import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.Field;
import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.analysis.ChangedTables;
import dev.weir.dialect.analysis.Scan;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.dialect.tree.Relation;
import dev.weir.dialect.tree.RowChange;
import dev.weir.dialect.tree.RowChange.Match;
import dev.weir.sql.engine.Context;
import dev.weir.sql.write.Mutation;
import dev.weir.table.TableView;
import dev.weir.table.change.Report;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** MERGE INTO. Each WHEN clause is a join of its own, over the rows that no earlier clause of its kind took. */
final class Merge {
    /** A WHEN clause, translated. */
    private interface Step {
        void apply(Mutation mutation) throws IOException;
    }

    private final RowChange.Merge merge;
    private final TableDefinition definition;
    private final ChangedTables target;
    private final ChangedTables source;
    private final ChangedTables both;
    private final Set<String> setColumns = new LinkedHashSet<>();

    private Merge(RowChange.Merge merge, TableDefinition definition, Analyzer analyzer) {
        this.merge = merge;
        this.definition = definition;
        this.target = analyzer.from(merge.target());
        this.source = analyzer.from(merge.source());
        this.both = (readsWholeTarget(merge) ? target.unfiltered() : target).times(source.unfiltered());
    }

    static Report run(RowChange.Merge merge, Context context) throws IOException {
        TableView view = context.target(context.scope().name(merge.target().name()));
        return new Merge(merge, view.definition(), context.scope().analyzer()).run(view, context);
    }

    static boolean readsWholeTarget(RowChange.Merge merge) {
        return merge.clauses().stream().anyMatch(clause -> clause.match() == Match.NOT_MATCHED_BY_SOURCE);
    }

    private Report run(TableView view, Context context) throws IOException {
        if (source.isJoin()) {
            throw merge.source().at().refuse("USING takes one table or subquery; put the join in a SELECT");
        }
        String on = " ON " + both.where(merge.on());
        Scan scan = context.scope().analyzer().scanOf(merge.target());
        List<String> key = Update.keyColumns(view, scan);
        // Any other source is evaluated once, since it may be dear or may not give the same rows twice.
        boolean stored = merge.source() instanceof Relation.Named table
                && context.scope().find(table.name()) != null;
        String held = context.engine().newName();
        List<Step> steps = steps(stored ? source.sql() : held + " AS " + source.alias(), on);
        scan.columns().addAll(Mutation.carried(definition, setColumns));

        Mutation mutation = new Mutation(context, context.scope().target(view, scan), scan.alias());
        if (!stored) {
            context.engine().execute("CREATE TEMP TABLE " + held + " AS SELECT * FROM " + source.sql());
        }
        mutation.matchBy(key);
        mutation.willSet(setColumns);
        for (Step step : steps) {
            step.apply(mutation);
        }
        return mutation.asEdit(Edit.MERGE).commit(Rewrite.Operation.MERGE);
    }

    private List<Step> steps(String sourceRows, String on) {
        List<Step> steps = new ArrayList<>();
        Map<Match, String> notYetTaken = new EnumMap<>(Match.class);
        for (RowChange.When clause : merge.clauses()) {
            ChangedTables visible = switch (clause.match()) {
                case MATCHED -> both;
                case NOT_MATCHED -> source;
                case NOT_MATCHED_BY_SOURCE -> target;
            };
            String join = switch (clause.match()) {
                case MATCHED -> target.sql() + " JOIN " + sourceRows;
                case NOT_MATCHED -> sourceRows + " ANTI JOIN " + target.sql();
                case NOT_MATCHED_BY_SOURCE -> target.sql() + " ANTI JOIN " + sourceRows;
            };
            String own =
                    clause.condition() == null ? "true" : visible.unfiltered().where(clause.condition());
            String earlier = notYetTaken.getOrDefault(clause.match(), "");
            notYetTaken.put(clause.match(), earlier + "(" + own + " IS NOT TRUE) AND ");
            steps.add(step(clause.action(), visible, join + on + " WHERE " + earlier + own));
        }
        return steps;
    }

    private Step step(RowChange.Action action, ChangedTables visible, String rows) {
        if (action instanceof RowChange.UpdateRow update) {
            Map<String, String> values = Update.assignments(
                    update.set().isEmpty() ? namesakes() : update.set(), merge.target(), definition, visible);
            setColumns.addAll(values.keySet());
            return mutation -> mutation.update(values, rows);
        }
        if (action instanceof RowChange.InsertRow insert) {
            boolean star = insert.values().isEmpty();
            List<Expression> values =
                    star ? namesakes().stream().map(RowChange.SetClause::value).toList() : insert.values();
            List<Field> targets = Insert.targets(
                    definition,
                    star ? namesakes().stream().map(it -> it.column().last()).toList() : insert.columns(),
                    new PartitionSpec(Map.of(), List.of()),
                    values.size());
            String query = IntStream.range(0, values.size())
                    .mapToObj(i -> i < targets.size()
                            ? visible.valueFor(targets.get(i).type(), values.get(i))
                            : visible.value(values.get(i)).sql())
                    .collect(joining(", ", "SELECT ", " FROM " + rows));
            return mutation -> mutation.insert(targets.stream().map(Field::name).toList(), query);
        }
        return mutation -> mutation.delete(rows);
    }

    /** For {@code *}: each column takes the source's of the same name. */
    private List<RowChange.SetClause> namesakes() {
        List<String> names = new ArrayList<>(definition.queryColumns().names());
        definition.partitionBy().stream().filter(definition::isComputed).forEach(key -> names.remove(key.name()));
        return names.stream()
                .map(name -> new RowChange.SetClause(
                        new Name(merge.source().at(), List.of(name)),
                        new Name(
                                merge.source().at(),
                                Stream.concat(source.qualifier().stream(), Stream.of(name))
                                        .toList())))
                .toList();
    }
}
