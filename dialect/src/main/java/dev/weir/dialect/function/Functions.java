package dev.weir.dialect.function;

import static dev.weir.dialect.function.Template.fill;
import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Writes Impala's operators and calls as DuckDB's SQL, for one DuckDB database. What Impala has no meaning for, by its name
 * or its types, keeps DuckDB's. Equal inputs give equal text. A refusal is a {@link WeirException}.
 */
public final class Functions {
    final JavaFunctions java = new JavaFunctions();
    public final Casts casts = new Casts(java);
    final Arithmetic arithmetic = new Arithmetic(casts, java);
    public final Predicates predicates = new Predicates(casts);
    private final UnaryOperator<String> probe;

    /** @param probe gives DuckDB's type for an expression that reads no column, or throws a {@link WeirException} */
    public Functions(UnaryOperator<String> probe) {
        this.probe = probe;
    }

    /** Registers the Java functions that have been needed since the last call, which are usually none. */
    public void install(Connection connection) {
        try {
            java.install(connection);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static boolean isAggregate(String name) {
        return AggregateFunctions.NAMES.contains(name.toLowerCase(Locale.ROOT));
    }

    public Typed call(String name, List<Typed> arguments) {
        return call(new Call(name, arguments, false, false, "", "", ""));
    }

    public Typed call(Call written) {
        Call call = written.with(written.name().toLowerCase(Locale.ROOT), written.arguments());
        List<Typed> arguments = call.arguments().stream().map(Casts::adopt).toList();
        List<Overload> overloads = FunctionTable.IMPALA.named(call.name());
        Overload chosen = Overload.choose(overloads, arguments);
        if (chosen != null) {
            return chosen.apply(this, call.with(call.name(), arguments));
        }
        try {
            return duckDb(call, !overloads.isEmpty());
        } catch (WeirException e) {
            if (overloads.isEmpty()) {
                throw e;
            }
            throw new WeirException(
                    call.name() + " does not take "
                            + arguments.stream().map(a -> a.type().toString()).collect(joining(", ", "(", ")"))
                            + "; it takes "
                            + overloads.stream().map(Overload::parameterList).collect(joining(" or ")),
                    e);
        }
    }

    /**
     * DuckDB's function of that name.
     *
     * @param strict whether every complaint about the probe counts. Otherwise it may be about the probe alone, which has
     *     NULLs where DuckDB may want constants.
     */
    Typed duckDb(Call call, boolean strict) {
        String function = call.name().matches("\\w+") ? call.name() : DuckSql.name(call.name());
        Call bare = new Call(
                function, List.of(), false, false, "", "", call.window().isEmpty() ? "" : "()");
        return Typed.of(
                call.write(function, call.arguments().stream().map(Typed::bare).collect(joining(", "))),
                typeOf(call.arguments(), strict, samples -> bare.write(function, String.join(", ", samples))));
    }

    /**
     * DuckDB's {@code list_reduce}, which widens its result to fit the lambda. So the lambda goes into the probe, and if it reads
     * a column, the type stays unknown.
     */
    public Typed reduce(String name, List<Typed> arguments) {
        List<Typed> values = new ArrayList<>(arguments);
        String lambda = values.remove(1).sql();
        Function<List<String>, String> write = texts -> {
            List<String> all = new ArrayList<>(texts);
            all.add(1, lambda);
            return name + "(" + String.join(", ", all) + ")";
        };
        return Typed.of(write.apply(values.stream().map(Typed::bare).toList()), typeOf(values, false, write));
    }

    private SqlType typeOf(List<Typed> operands, boolean strict, Function<List<String>, String> expression) {
        if (operands.stream().anyMatch(operand -> operand.type().equals(SqlType.UNKNOWN))) {
            return SqlType.UNKNOWN;
        }
        // A subquery, since DuckDB folds a call with a constant NULL into a NULL of no type.
        List<String> samples = operands.stream()
                .map(o -> o.constant() != null || o.type().isNull()
                        ? o.bare()
                        : "(SELECT CAST(NULL AS " + o.type().duckDb() + "))")
                .toList();
        try {
            return SqlType.ofDuckDb(probe.apply(expression.apply(samples)));
        } catch (WeirException e) {
            String message = String.valueOf(e.getMessage());
            if (message.contains("does not exist") || (strict && message.contains("No function matches"))) {
                throw e;
            }
            return SqlType.UNKNOWN;
        }
    }

    public Typed unary(String operator, Typed operand) {
        Typed value = Casts.adopt(operand);
        boolean number = value.type().isNumber() || value.type().isNull();
        String name = operator.toUpperCase(Locale.ROOT);
        if (name.equals("NOT") || name.equals("!")) {
            return fill(SqlType.BOOLEAN, "(NOT $1)", condition(value));
        }
        if (name.startsWith("IS ")) {
            return fill(SqlType.BOOLEAN, "($1 " + name + ")", operand);
        }
        if (number && name.equals("~")) {
            return call("bitnot", List.of(value));
        }
        if (number) {
            return name.equals("-") ? arithmetic.negate(value) : value;
        }
        if (value.type().dataType() != null) {
            throw new WeirException(operator + " takes a number, not " + value.type() + "; CAST it");
        }
        return Typed.of("(" + operator + " " + value.sql() + ")", value.type());
    }

    public Typed binary(String operator, Typed left, Typed right) {
        String name = operator.toUpperCase(Locale.ROOT);
        Typed a = Casts.adopt(left);
        Typed b = Casts.adopt(right);
        return switch (name) {
            case "AND", "&&" -> fill(SqlType.BOOLEAN, "($1 AND $2)", condition(a), condition(b));
            case "OR" -> fill(SqlType.BOOLEAN, "($1 OR $2)", condition(a), condition(b));
            case "||" -> orOrConcatenation(a, b);
            case "=", "==" -> predicates.compare("=", a, b);
            case "<>", "!=" -> predicates.compare("<>", a, b);
            case "<=>" -> predicates.compare("IS NOT DISTINCT FROM", a, b);
            case "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM" -> predicates.compare(name, a, b);
            case "LIKE", "ILIKE" -> predicates.like(name, a, b, null);
            case "RLIKE", "REGEXP", "IREGEXP" -> predicates.matches(name, a, b);
            case "+", "-", "*", "/", "%" -> calculate(name, a, b);
            case "DIV", "&", "|", "^" ->
                a.type().kind() == SqlType.Kind.UNKNOWN || b.type().kind() == SqlType.Kind.UNKNOWN
                        ? arithmetic.ofIntegers(name, asBigint(a), asBigint(b))
                        : arithmetic.ofIntegers(name, a, b);
            default -> duckDbOperator(name, left, right);
        };
    }

    private Typed asBigint(Typed value) {
        return value.type().kind() == SqlType.Kind.UNKNOWN ? cast(value, Primitive.BIGINT) : value;
    }

    private Typed orOrConcatenation(Typed a, Typed b) {
        SqlType common = CommonType.of(a.type(), b.type());
        if (common.isNull() || common.is(Primitive.BOOLEAN)) {
            return binary("OR", a, b);
        }
        return a.type().isText() || b.type().isText() ? call("concat", List.of(a, b)) : duckDbOperator("||", a, b);
    }

    private Typed calculate(String operator, Typed a, Typed b) {
        if ((a.type().isNumber() || a.type().isNull())
                && (b.type().isNumber() || b.type().isNull())) {
            return arithmetic.apply(operator.charAt(0), a, b);
        }
        if (operator.equals("+")
                && a.type().kind() == SqlType.Kind.INTERVAL
                && b.type().kind() != SqlType.Kind.INTERVAL) {
            return calculate(operator, b, a);
        }
        boolean time = a.type().isDateTime() || a.type().isText() || a.type().isNull();
        if (time && b.type().kind() == SqlType.Kind.INTERVAL && "+-".contains(operator)) {
            return Intervals.shift(a.type().isDateTime() ? a : casts.implicit(a, SqlType.TIMESTAMP), operator, b);
        }
        if ((a.type().isText() && b.type().isNumber())
                || (a.type().isNumber() && b.type().isText())) {
            throw new WeirException(operator + " takes numbers, not " + a.type() + " and " + b.type()
                    + "; CAST the text, or join it with concat");
        }
        return duckDbOperator(operator, a, b);
    }

    private Typed duckDbOperator(String operator, Typed left, Typed right) {
        String infix = " " + operator + " ";
        return Typed.of(
                "(" + left.bare() + infix + right.bare() + ")",
                typeOf(List.of(left, right), true, samples -> String.join(infix, samples)));
    }

    /** Refuses what is not boolean. */
    public Typed condition(Typed value) {
        return predicates.condition(value);
    }

    public Typed interval(Typed amount, String unit) {
        SqlType type = Casts.adopt(amount).type();
        if (type.isDecimal() || type.isFloating()) {
            throw new WeirException(
                    "an interval takes a whole number, not " + type + "; use a smaller unit, or CAST it");
        }
        // DuckDB's INTERVAL '3' DAY.
        return Intervals.of(
                amount.constant() instanceof String text ? wholeNumber(text) : casts.implicit(amount, SqlType.BIGINT),
                unit);
    }

    private static Typed wholeNumber(String amount) {
        if (!amount.matches("-?\\d{1,18}")) {
            throw new WeirException("an interval takes a whole number, not " + DuckSql.text(amount));
        }
        return Typed.number(new BigDecimal(amount), Primitive.BIGINT);
    }

    public Typed cast(Typed value, DataType type) {
        return casts.explicit(value, type);
    }

    /** For a column of a UNION or of VALUES. */
    public SqlType commonType(List<Typed> operands) {
        List<Typed> values = operands.stream().map(Casts::adopt).toList();
        SqlType common = CommonType.of(values);
        if (common.equals(SqlType.UNKNOWN)
                && values.stream()
                        .allMatch(v -> v.type().isNull()
                                || (v.type().dataType() != null
                                        && !v.type().dataType().isNested()))) {
            throw new WeirException("no type holds all of "
                    + values.stream().map(Typed::type).distinct().toList() + "; CAST them to one");
        }
        return common;
    }

    /** A column of a query's result: a {@code char(n)} is padded. */
    public Typed displayed(Typed value) {
        return value.type().isChar() ? Typed.of(cast(value, Primitive.STRING).sql(), value.type()) : value;
    }
}
