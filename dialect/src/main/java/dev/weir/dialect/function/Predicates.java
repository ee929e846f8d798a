package dev.weir.dialect.function;

import static dev.weir.dialect.function.Template.fill;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Comparisons, pattern matching and CASE. */
public record Predicates(Casts casts) {

    Typed condition(Typed value) {
        SqlType type = value.type();
        if (type.dataType() != null && !type.is(Primitive.BOOLEAN)) {
            throw new WeirException("a condition must be boolean, and this is " + type + "; compare it with something");
        }
        return casts.implicit(value, SqlType.BOOLEAN);
    }

    /** Integers and decimals stay as they are: DuckDB compares them exactly, and skips row groups by a bare column. */
    public List<Typed> comparable(List<Typed> operands) {
        List<Typed> values = operands.stream().map(Casts::adopt).toList();
        SqlType common = CommonType.of(values);
        if (common.dataType() == null
                || values.stream()
                        .allMatch(v -> v.type().isInteger() || v.type().isDecimal())) {
            return values.stream()
                    .map(v -> new Typed(v.bare(), v.type(), v.constant()))
                    .toList();
        }
        if (common.isText()) {
            return common.isChar() ? values : casts.implicit(values, SqlType.STRING);
        }
        return casts.implicit(values, common);
    }

    /** @param operator one of {@code = <> < <= > >=}, or IS [NOT] DISTINCT FROM */
    Typed compare(String operator, Typed left, Typed right) {
        List<Typed> operands = comparable(List.of(left, right));
        // In DuckDB, NaN equals itself and is above every number. In Impala, every comparison with it fails.
        boolean nanMatters = switch (operator) {
            case ">", ">=" -> mayBeNan(left);
            case "<", "<=" -> mayBeNan(right);
            default -> mayBeNan(left) && mayBeNan(right);
        };
        String plain = "$1 " + operator + " $2";
        if (!nanMatters || !operands.get(0).type().isFloating()) {
            return fill(SqlType.BOOLEAN, "(" + plain + ")", operands);
        }
        return fill(
                SqlType.BOOLEAN,
                switch (operator) {
                    case "<", "<=" -> "(" + plain + " AND (NOT isnan($2) OR $1 IS NULL))";
                    case "<>" -> "(" + plain + " OR (isnan($1) AND isnan($2)))";
                    case "IS DISTINCT FROM" -> "((" + plain + ") OR isnan($1) IS TRUE)";
                    case "IS NOT DISTINCT FROM" -> "((" + plain + ") AND isnan($1) IS NOT TRUE)";
                    default -> "(" + plain + " AND (NOT isnan($1) OR $2 IS NULL))";
                },
                operands);
    }

    public Typed between(Typed value, Typed low, Typed high) {
        List<Typed> operands = comparable(List.of(value, low, high));
        boolean nanMatters = mayBeNan(high) && operands.get(2).type().isFloating();
        return fill(
                SqlType.BOOLEAN,
                "($1 BETWEEN $2 AND $3" + (nanMatters ? " AND (NOT isnan($3) OR $1 IS NULL))" : ")"),
                operands);
    }

    public Typed in(Typed value, List<Typed> candidates) {
        List<Typed> operands = comparable(prepend(value, candidates));
        String test = "$1 IN (" + Template.each("%s", 2, operands.size(), ", ") + ")";
        boolean nanMatters = mayBeNan(value) && candidates.stream().anyMatch(Predicates::mayBeNan);
        return fill(SqlType.BOOLEAN, "(" + test + (nanMatters ? " AND NOT isnan($1))" : ")"), operands);
    }

    /** @param operator LIKE or ILIKE */
    public Typed like(String operator, Typed value, Typed pattern, @Nullable Typed escape) {
        // DuckDB turns a pattern into a plain search only if it has no ESCAPE.
        boolean plain = escape == null && pattern.constant() instanceof String text && text.indexOf('\\') < 0;
        return fill(
                SqlType.BOOLEAN,
                "($1 " + operator + " $2" + (plain ? ")" : " ESCAPE $3)"),
                text(operator, value),
                text(operator, pattern),
                escape == null ? Typed.text("\\") : escape);
    }

    Typed matches(String operator, Typed value, Typed pattern) {
        String options = operator.equals("IREGEXP") ? ", 'i'" : "";
        return fill(
                SqlType.BOOLEAN,
                "regexp_matches($1, $2" + options + ")",
                text(operator, value),
                text(operator, pattern));
    }

    /** @param equality how a subject is compared with each of {@code whens} */
    public Typed caseOf(
            @Nullable Typed subject, String equality, List<Typed> whens, List<Typed> thens, @Nullable Typed otherwise) {
        List<Typed> results = unify(prepend(otherwise == null ? Typed.NULL : otherwise, thens));
        List<Typed> tests =
                subject == null ? whens.stream().map(this::condition).toList() : comparable(prepend(subject, whens));
        // The results must stay lazy, so only the subject is bound. A lambda cannot hold a subquery.
        boolean bind = subject != null
                && !Template.isRepeatable(tests.get(0))
                && Stream.concat(tests.stream().skip(1), results.stream())
                        .noneMatch(part -> part.sql().contains("SELECT "));
        String compared =
                subject == null ? "" : (bind ? "weir_subject" : tests.get(0).sql()) + " " + equality + " ";
        StringBuilder sql = new StringBuilder("CASE");
        for (int i = 0; i < whens.size(); i++) {
            sql.append(" WHEN ")
                    .append(compared)
                    .append(tests.get(subject == null ? i : i + 1).sql());
            sql.append(" THEN ").append(results.get(i + 1).sql());
        }
        sql.append(" ELSE ").append(results.get(0).sql()).append(" END");
        return Typed.of(
                bind
                        ? "invoke(lambda weir_subject: " + sql + ", "
                                + tests.get(0).sql() + ")"
                        : sql.toString(),
                CommonType.of(results));
    }

    /** The values in their common type. Where Impala has none, DuckDB finds one or refuses. */
    List<Typed> unify(List<Typed> operands) {
        List<Typed> values = operands.stream().map(Casts::adopt).toList();
        return casts.implicit(values, CommonType.of(values));
    }

    private Typed text(String operator, Typed operand) {
        Typed value = Casts.adopt(operand);
        if (value.type().dataType() != null && !value.type().isText()) {
            throw new WeirException(operator + " takes text, not " + value.type() + "; CAST it AS STRING");
        }
        return casts.implicit(value, SqlType.STRING);
    }

    private static boolean mayBeNan(Typed value) {
        return value.type().isFloating() && value.constant() == null;
    }

    private static List<Typed> prepend(Typed first, List<Typed> rest) {
        List<Typed> all = new ArrayList<>(rest);
        all.add(0, first);
        return all;
    }
}
