package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;

import dev.weir.columnar.type.DataType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.Functions;
import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Binary;
import dev.weir.dialect.tree.Expression.Case;
import dev.weir.dialect.tree.Expression.Cast;
import dev.weir.dialect.tree.Expression.Chain;
import dev.weir.dialect.tree.Expression.Like;
import dev.weir.dialect.tree.Expression.Literal;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.dialect.tree.Expression.Parentheses;
import dev.weir.dialect.tree.Expression.Unary;
import dev.weir.dialect.tree.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Translates the expressions of one level of a statement. The rules of operators and functions are in {@link Functions}. */
final class Expressions {
    private static final Set<String> CALLED_BARE = Set.of("current_date", "current_timestamp", "current_user");

    final Analysis analysis;
    final Names names;

    /** Each column of this level that has been named, in order. */
    final List<Column> reads = new ArrayList<>();

    /** How often an expression has depended on more than those columns: an outer one, an alias, a subquery or chance. */
    int otherInputs;

    int randomCalls;
    int analyticCalls;
    boolean inAggregate;

    /** What DuckDB's {@code COLUMNS(...)} stands for. */
    Function<Expression.Call, Typed> columnsCall = call -> {
        throw call.at().refuse("COLUMNS can stand only in the select list");
    };

    private final Functions functions;

    Expressions(Analysis analysis, Names names) {
        this.analysis = analysis;
        this.functions = analysis.functions;
        this.names = names;
    }

    Typed translate(Expression expression) {
        return expression.at().blame(() -> dispatch(expression));
    }

    List<Typed> translate(List<Expression> expressions) {
        return expressions.stream().map(this::translate).toList();
    }

    Typed condition(Expression expression) {
        return expression.at().blame(() -> functions.condition(translate(expression)));
    }

    /** The expression without the parentheses around it, and with any {@code ||} in its place. */
    Expression plain(Expression expression) {
        if (expression instanceof Parentheses group && group.items().size() == 1) {
            return plain(group.items().get(0));
        }
        return expression instanceof Chain chain && chain.operator().equals("||")
                ? Pipes.regroup(chain, this::isBoolean)
                : expression;
    }

    Typed read(Column column) {
        reads.add(column);
        return Relations.read(column);
    }

    private Typed dispatch(Expression written) {
        Expression expression = plain(written);
        if (expression instanceof Name it) {
            return name(it);
        } else if (expression instanceof Literal it) {
            return literal(it);
        } else if (expression instanceof Unary it) {
            return unary(it);
        } else if (expression instanceof Binary it) {
            return binary(it);
        } else if (expression instanceof Chain it) {
            String sql = it.operands().stream()
                    .map(operand -> condition(operand).sql())
                    .collect(joining(" " + it.operator() + " ", "(", ")"));
            return Typed.of(sql, SqlType.BOOLEAN);
        } else if (expression instanceof Expression.Call it) {
            return new Calls(this, analysis).translate(it);
        } else if (expression instanceof Like it) {
            return like(it);
        } else if (expression instanceof Expression.Between it) {
            return functions.predicates.between(translate(it.value()), translate(it.low()), translate(it.high()));
        } else if (expression instanceof Expression.In it) {
            return functions.predicates.in(translate(it.value()), translate(it.candidates()));
        } else if (expression instanceof Case it) {
            return caseOf(it);
        } else if (expression instanceof Cast it) {
            return analysis.loose.mark(cast(it), false);
        } else if (expression instanceof Expression.TypedText it) {
            return typedText(it.type(), Typed.text(it.text()));
        } else if (expression instanceof Expression.Interval it) {
            return functions.interval(translate(it.amount()), it.unit());
        } else if (expression instanceof Expression.Subquery it) {
            return new Subqueries(this, analysis).scalar(it.query());
        } else if (expression instanceof Expression.Exists it) {
            return new Subqueries(this, analysis).exists(it.query());
        } else if (expression instanceof Expression.Quantified it) {
            return new Subqueries(this, analysis).quantified(it);
        }
        return new NestedValues(this, analysis.functions).translate(expression);
    }

    private boolean isBoolean(Expression expression) {
        Boolean known = analysis.knownConditions.get(expression);
        if (known == null) {
            SqlType type = translate(expression).type();
            known = type.equals(SqlType.BOOLEAN) || type.equals(SqlType.NULL);
            analysis.knownConditions.put(expression, known);
        }
        return known;
    }

    private Typed name(Name name) {
        String first = name.parts().get(0);
        boolean bare = name.parts().size() == 1;
        if (!(bare && !inAggregate && names.overriding.contains(first))) {
            Frame.Match own = names.frame.find(name);
            if (own != null) {
                return NestedValues.path(read(own.column()), own.fields());
            }
            Frame.Match outer = names.find(name);
            if (outer != null) {
                otherInputs++;
                return NestedValues.path(Relations.read(outer.column()), outer.fields());
            }
        }
        otherInputs++;
        Typed alias = names.alias(first);
        if (alias != null) {
            return NestedValues.path(alias, name.parts().subList(1, name.parts().size()));
        }
        if (bare && CALLED_BARE.contains(first)) {
            return functions.call(first, List.of());
        }
        List<Frame.Source> table = names.frame.named(name.parts());
        if (table.size() == 1) {
            List<Column> row = table.get(0).star();
            return NestedValues.struct(
                    row.stream().map(Column::name).toList(),
                    row.stream().map(this::read).toList());
        }
        throw name.at().refuse("there is no column " + name + candidates(name));
    }

    private String candidates(Name name) {
        List<Frame.Source> named =
                names.frame.named(name.parts().subList(0, name.parts().size() - 1));
        List<String> known = Frame.columnsOf(named.isEmpty() ? names.frame.sources() : named)
                .map(Column::name)
                .distinct()
                .toList();
        if (named.isEmpty() && name.parts().size() > 1) {
            return "; no table or column here is called " + name.parts().get(0);
        }
        return known.isEmpty()
                ? "; text goes in 'single quotes'"
                : "; the columns are " + known.stream().limit(40).collect(joining(", "))
                        + (known.size() > 40 ? " and more" : "");
    }

    private Typed literal(Literal literal) {
        String text = literal.text();
        if (literal.kind() == Literal.Kind.DOUBLE_QUOTED) {
            Name name = new Name(literal.at(), List.of(text.toLowerCase(Locale.ROOT)));
            if (names.find(name) != null || names.alias(name.last()) != null) {
                throw literal.at()
                        .refuse("\"" + text + "\" is text in Impala and a name in other engines; write a name in"
                                + " `backticks`, and text in 'single quotes'");
            }
        }
        return switch (literal.kind()) {
            case NULL -> Typed.NULL;
            case BOOLEAN -> Typed.bool(text.equals("TRUE"));
            case NUMBER -> analysis.loose.literal(Typed.number(text));
            case STRING, DOUBLE_QUOTED -> Typed.text(text);
        };
    }

    private Typed unary(Unary unary) {
        Typed operand = translate(unary.operand());
        String operator = unary.operator();
        if (operator.endsWith("TRUE") || operator.endsWith("FALSE")) {
            return functions.call(operator.replace(" ", ""), List.of(operand));
        }
        Typed result = functions.unary(operator, operand);
        return operand.constant() != null && analysis.loose.has(operand)
                ? analysis.loose.literal(result)
                : analysis.loose.result(result, List.of(operand));
    }

    private Typed binary(Binary binary) {
        Typed left = translate(binary.left());
        if (binary.operator().equals("COLLATE")) {
            String collation =
                    ((Name) binary.right()).parts().stream().map(DuckSql::name).collect(joining("."));
            otherInputs++;
            return Typed.of("(" + left.sql() + " COLLATE " + collation + ")", left.type());
        }
        Typed right = translate(binary.right());
        return analysis.loose.result(functions.binary(binary.operator(), left, right), List.of(left, right));
    }

    private Typed like(Like like) {
        Typed value = translate(like.value());
        Typed pattern = translate(like.pattern());
        return like.escape() == null
                ? functions.binary(like.operator(), value, pattern)
                : functions.predicates.like(like.operator(), value, pattern, translate(like.escape()));
    }

    private Typed caseOf(Case choice) {
        List<Typed> results = new ArrayList<>(translate(choice.thens()));
        Typed otherwise = optional(choice.otherwise());
        Typed result = functions.predicates.caseOf(
                optional(choice.subject()), "=", translate(choice.whens()), List.copyOf(results), otherwise);
        if (otherwise != null) {
            results.add(otherwise);
        }
        return analysis.loose.result(result, results);
    }

    private @Nullable Typed optional(@Nullable Expression expression) {
        return expression == null ? null : translate(expression);
    }

    private Typed cast(Cast cast) {
        Typed value = translate(cast.value());
        if (cast.format() != null) {
            return functions.casts.formatted(value, cast.type().required(), cast.format());
        }
        DataType type = cast.type().type();
        if (type == null) {
            return foreignCast(cast.orNull() ? "TRY_CAST" : "CAST", value, cast.type());
        }
        return cast.orNull() ? functions.casts.lenient(value, type) : functions.cast(value, type);
    }

    private Typed typedText(TypeName type, Typed text) {
        return type.type() == null
                ? foreignCast("CAST", text, type)
                : functions.casts.implicit(text, SqlType.of(type.type()));
    }

    private Typed foreignCast(String cast, Typed value, TypeName type) {
        String canonical = type.at()
                .blame(() -> analysis.catalog.describe("SELECT CAST(NULL AS " + type.name() + ")"))
                .get(0)
                .type();
        return Typed.of(cast + "(" + value.sql() + " AS " + canonical + ")", SqlType.ofDuckDb(canonical));
    }
}
