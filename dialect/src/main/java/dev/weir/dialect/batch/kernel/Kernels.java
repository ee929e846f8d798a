package dev.weir.dialect.batch.kernel;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.StructVector;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.analysis.Analyzer;
import dev.weir.dialect.function.Functions;
import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the kernels of an expression. Every type is the one that the {@link Analyzer} gives. */
public final class Kernels {
    /** Past this, DuckDB's search of a list is the faster. */
    private static final int MAX_OPERANDS = 32;

    private final StructType columns;
    private final Functions functions = new Functions(sql -> {
        throw new Unsupported();
    });

    private Kernels(StructType columns) {
        this.columns = columns;
    }

    /**
     * Null unless every part has a kernel.
     *
     * @throws WeirException with the place, if the expression is wrong
     */
    public static @Nullable Kernel of(Expression expression, StructType columns) {
        Kernels kernels = new Kernels(columns);
        try {
            DataType type = known(kernels.typed(expression).type());
            return expression instanceof Expression.Name name
                    ? kernels.column(name, type)
                    : Numbers.packed(kernels.compile(expression));
        } catch (Unsupported e) {
            return null;
        }
    }

    private Typed typed(Expression expression) {
        return Analyzer.ofRow(expression, columns, functions).value();
    }

    private static DataType known(SqlType type) {
        if (type.dataType() == null) {
            throw new Unsupported();
        }
        return type.dataType();
    }

    private Kernel compile(Expression expression) {
        Typed typed = typed(expression);
        DataType type = known(typed.type());
        Kernel kernel = typed.constant() != null ? new Constant(type, typed.constant()) : dispatch(expression, type);
        Unsupported.unless(kernel.type().equals(type));
        return kernel;
    }

    private Kernel dispatch(Expression expression, DataType type) {
        if (expression instanceof Expression.Name it) {
            return Numbers.unpacked(column(it, type));
        } else if (expression instanceof Expression.Parentheses it && it.items().size() == 1) {
            return compile(it.items().get(0));
        } else if (expression instanceof Expression.Unary it) {
            return unary(it);
        } else if (expression instanceof Expression.Binary it) {
            return binary(it, type);
        } else if (expression instanceof Expression.Chain it && !it.operator().equals("||")) {
            return Logic.chain(it.operator().equals("OR") ? 1 : 0, as(it.operands(), Primitive.BOOLEAN));
        } else if (expression instanceof Expression.Between it) {
            List<Expression> operands = List.of(it.value(), it.low(), it.high());
            List<Kernel> all = comparable(operands);
            return Logic.chain(
                    0,
                    List.of(Logic.compare(">=", all.get(0), all.get(1)), Logic.compare("<=", all.get(0), all.get(2))));
        } else if (expression instanceof Expression.In it) {
            return Logic.in(comparable(Stream.concat(Stream.of(it.value()), it.candidates().stream())
                    .toList()));
        } else if (expression instanceof Expression.Like it
                && it.operator().equals("LIKE")
                && it.escape() == null
                && typed(it.pattern()).constant() instanceof String pattern) {
            return Texts.like(text(it.value()), pattern);
        } else if (expression instanceof Expression.Case it && it.subject() == null) {
            return choice(type, it.whens(), it.thens(), it.otherwise());
        } else if (expression instanceof Expression.Cast it && it.format() == null && !it.orNull()) {
            return as(it.value(), type);
        } else if (expression instanceof Expression.TypedText it) {
            return time(it.text(), type);
        } else if (expression instanceof Expression.Call it
                && it.equals(new Expression.Call(it.at(), it.name(), it.arguments()))) {
            return call(it.name().toLowerCase(Locale.ROOT), it.arguments(), type);
        }
        throw new Unsupported();
    }

    private Kernel column(Expression.Name name, DataType type) {
        int[] path = new int[name.parts().size()];
        DataType parent = columns;
        for (int i = 0; i < path.length; i++) {
            Unsupported.unless(parent instanceof StructType struct
                    && struct.has(name.parts().get(i)));
            path[i] = ((StructType) parent).indexOf(name.parts().get(i));
            parent = ((StructType) parent).field(path[i]).type();
        }
        return new Kernel() {
            @Override
            public DataType type() {
                return type;
            }

            @Override
            public Vector run(Evaluation pass) {
                Vector vector = pass.batch.vectors[path[0]];
                for (int i = 1; i < path.length; i++) {
                    vector = ((StructVector) vector).fields[path[i]];
                }
                return vector;
            }
        };
    }

    private Kernel unary(Expression.Unary unary) {
        return switch (unary.operator()) {
            case "NOT", "!" -> Logic.not(as(unary.operand(), Primitive.BOOLEAN));
            case "IS NULL" -> Logic.isNull(anyType(unary.operand()));
            case "IS NOT NULL" -> Logic.not(Logic.isNull(anyType(unary.operand())));
            default -> throw new Unsupported();
        };
    }

    private Kernel binary(Expression.Binary binary, DataType type) {
        if (type == Primitive.BOOLEAN) {
            List<Kernel> sides = comparable(List.of(binary.left(), binary.right()));
            return Logic.compare(binary.operator(), sides.get(0), sides.get(1));
        }
        return type == Primitive.DOUBLE
                ? Numbers.ofDoubles(binary.operator(), as(binary.left(), type), as(binary.right(), type))
                : Numbers.ofExact(binary.operator(), type, compile(binary.left()), compile(binary.right()));
    }

    private Kernel call(String name, List<Expression> arguments, DataType type) {
        Unsupported.unless(!arguments.isEmpty());
        Expression first = arguments.get(0);
        return switch (name) {
            case "coalesce", "ifnull", "isnull", "nvl" -> Logic.coalesce(type, as(arguments, type));
            case "if" -> choice(type, List.of(first), List.of(arguments.get(1)), arguments.get(2));
            case "lower", "lcase" -> Texts.flipCase(text(first), 'A');
            case "upper", "ucase" -> Texts.flipCase(text(first), 'a');
            case "length" -> Texts.characters(text(first));
            case "concat" -> Texts.concat(arguments.stream().map(this::text).toList());
            case "md5" -> Texts.digest(text(first), "MD5");
            case "sha1" -> Texts.digest(text(first), "SHA-1");
            case "sha2" -> {
                Unsupported.unless(
                        typed(arguments.get(1)).constant() instanceof BigDecimal bits && bits.intValue() == 256);
                yield Texts.digest(text(first), "SHA-256");
            }
            case "year" -> Numbers.datePart(type, compile(first), LocalDate::getYear);
            case "month" -> Numbers.datePart(type, compile(first), LocalDate::getMonthValue);
            case "day", "dayofmonth" -> Numbers.datePart(type, compile(first), LocalDate::getDayOfMonth);
            case "datediff" -> Numbers.dateDiff(compile(first), compile(arguments.get(arguments.size() - 1)));
            default -> throw new Unsupported();
        };
    }

    private Kernel choice(
            DataType type, List<Expression> whens, List<Expression> thens, @Nullable Expression otherwise) {
        List<Kernel> operands = new ArrayList<>();
        for (int i = 0; i < whens.size(); i++) {
            operands.add(as(whens.get(i), Primitive.BOOLEAN));
            operands.add(as(thens.get(i), type));
        }
        operands.add(otherwise == null ? new Constant(type, null) : as(otherwise, type));
        return Logic.choice(type, operands);
    }

    private Kernel text(Expression expression) {
        SqlType type = typed(expression).type();
        Unsupported.unless(type.equals(SqlType.STRING) || type.equals(SqlType.NULL));
        return as(expression, Primitive.STRING);
    }

    private Kernel anyType(Expression expression) {
        return typed(expression).type().equals(SqlType.NULL)
                ? new Constant(Primitive.BOOLEAN, null)
                : compile(expression);
    }

    private List<Kernel> comparable(List<Expression> operands) {
        Unsupported.unless(operands.size() <= MAX_OPERANDS);
        List<Typed> typed = operands.stream().map(this::typed).toList();
        DataType common;
        try {
            common = known(functions.commonType(typed));
        } catch (WeirException e) {
            throw new Unsupported();
        }
        return Numbers.isExact(common)
                ? operands.stream()
                        .map(operand -> Numbers.scaled(anyType(operand), common))
                        .toList()
                : as(operands, common);
    }

    private List<Kernel> as(List<Expression> expressions, DataType type) {
        Unsupported.unless(expressions.size() <= MAX_OPERANDS);
        return expressions.stream().map(expression -> as(expression, type)).toList();
    }

    private Kernel as(Expression expression, DataType type) {
        Typed typed = typed(expression);
        if (typed.type().equals(SqlType.NULL)) {
            return new Constant(type, null);
        }
        if (typed.constant() instanceof BigDecimal number && type == Primitive.DOUBLE) {
            return new Constant(type, number.doubleValue());
        }
        return typed.constant() instanceof String text && type != Primitive.STRING
                ? time(text, type)
                : Numbers.convert(compile(expression), type);
    }

    private static Kernel time(String text, DataType type) {
        Unsupported.unless(text.matches("(19|2\\d)\\d\\d-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?"));
        try {
            if (type == Primitive.DATE) {
                return new Constant(type, LocalDate.parse(text));
            }
            Unsupported.unless(type == Primitive.TIMESTAMP);
            String iso = text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00";
            return new Constant(type, LocalDateTime.parse(iso).toInstant(ZoneOffset.UTC));
        } catch (DateTimeParseException e) {
            throw new Unsupported();
        }
    }
}
