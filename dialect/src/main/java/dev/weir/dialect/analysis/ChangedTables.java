package dev.weir.dialect.analysis;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.type.DataType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import java.util.List;

/** The tables of an UPDATE, DELETE or MERGE, against which its other clauses are translated. */
public record ChangedTables(Analysis analysis, Names outer, From from) {
    /** As it follows the word FROM. */
    public String sql() {
        return from.sql();
    }

    /** As the SQL spells it. Only for one table or subquery. */
    public String alias() {
        return requireNonNull(from.alias());
    }

    /** The name by which the statement knows the one table or subquery. */
    public List<String> qualifier() {
        List<List<String>> names = from.frame().sources().get(0).qualifiers();
        return names.get(names.size() - 1);
    }

    public boolean isJoin() {
        return from.alias() == null;
    }

    /** Every row of these tables with every row of the others. */
    public ChangedTables times(ChangedTables other) {
        return new ChangedTables(
                analysis,
                outer,
                new From(
                        sql() + " CROSS JOIN " + other.from.operand(),
                        from.frame().plus(other.from.frame()),
                        null));
    }

    /** The same tables, all of whose rows count whatever {@link #where} says. */
    public ChangedTables unfiltered() {
        return new ChangedTables(analysis, outer, from.with(from.frame().unfilterable()));
    }

    /** A condition that a row must meet to count at all, so that the scans may leave out the others. */
    public String where(Expression condition) {
        return Analyzer.guarded(() -> new Conditions(expressions()).translate(condition));
    }

    public Typed value(Expression expression) {
        return Analyzer.guarded(() -> expressions().translate(expression));
    }

    /** Whether a value comes from one row's columns alone, with no aggregate, window, subquery or chance in it. */
    public boolean isOfOneRow(Expression expression) {
        Expressions expressions = expressions();
        Analyzer.guarded(() -> expressions.translate(expression));
        return expressions.otherInputs == 0;
    }

    /** A value that is to go into a column of this type. */
    public String valueFor(DataType column, Expression expression) {
        return analysis.toward(value(expression), column);
    }

    private Expressions expressions() {
        return new Expressions(analysis, outer.nested(from.frame()));
    }
}
