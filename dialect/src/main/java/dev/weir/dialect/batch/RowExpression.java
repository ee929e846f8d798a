package dev.weir.dialect.batch;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.parse.Parser;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Literal;
import dev.weir.dialect.tree.Expression.Name;
import dev.weir.dialect.tree.TypeName;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An expression over one row, and what can be told of it before the row's columns are known. */
public record RowExpression(Expression tree) {
    private static final Set<String> CALLED_BARE = Set.of("current_date", "current_timestamp", "current_user");
    private static final Set<String> FIRST_NOT_NULL = Set.of("coalesce", "ifnull", "isnull", "nvl");
    private static final String TAKES_NULL =
            "if|nvl2|decode|nullif|zeroifnull|is(not)?(true|false)|(non)?nullvalue|concat_ws|typeof"
                    + "|struct|named_struct|struct_pack|array|map|list_value|json_object";
    private static final String VARIES = "rand|random|uuid|gen_random_uuid|now|today|timeofday|(current|utc)_\\w+";

    /** @throws WeirException with the place */
    public static RowExpression parse(String text) {
        Expression tree = Parser.expression(text);
        RowExpression parsed = new RowExpression(tree);
        parsed.replace(part -> {
            if (part instanceof Expression.Subquery
                    || part instanceof Expression.Exists
                    || part instanceof Expression.Quantified) {
                throw part.at().refuse("this expression sees one row, and cannot hold a query");
            }
            return null;
        });
        return parsed;
    }

    /** The columns and nested fields that it reads, each where it is first named. */
    public List<Name> names() {
        Set<List<String>> seen = new LinkedHashSet<>();
        List<Name> names = new ArrayList<>();
        replaceNames(name -> {
            if (seen.add(name.parts())) {
                names.add(name);
            }
            return name;
        });
        return names;
    }

    /** Those of its names that a row of these columns lacks. */
    public List<Name> missingIn(StructType columns) {
        return names().stream().filter(name -> isMissing(name, columns)).toList();
    }

    private static boolean isMissing(Name name, StructType columns) {
        DataType type = columns;
        for (int i = 0; i < name.parts().size() && type instanceof StructType struct; i++) {
            int index = struct.indexOf(name.parts().get(i));
            if (index < 0) {
                return true;
            }
            type = struct.field(index).type();
        }
        return false;
    }

    /** With NULL for each name that the columns lack. */
    public RowExpression within(StructType columns) {
        return replaceNames(
                name -> isMissing(name, columns) ? new Literal(name.at(), Literal.Kind.NULL, "NULL") : name);
    }

    public RowExpression castTo(DataType type) {
        return new RowExpression(
                new Expression.Cast(tree.at(), tree, new TypeName(tree.at(), type.toString(), type), null, false));
    }

    /** Whether the clock or chance has a say in it. */
    public boolean varies() {
        List<Expression> found = new ArrayList<>();
        replace(part -> {
            if ((part instanceof Expression.Call call
                            && call.arguments().isEmpty()
                            && call.name().toLowerCase(Locale.ROOT).matches(VARIES + "|unix_timestamp"))
                    || (part instanceof Name name && CALLED_BARE.contains(name.toString()))) {
                found.add(part);
            }
            return null;
        });
        return !found.isEmpty();
    }

    /** Whether its NULL literals keep it from being anything but NULL, or as a condition from being true. */
    public boolean isVoid() {
        return isVoid(tree);
    }

    private static boolean isVoid(Expression part) {
        if (part instanceof Expression.Chain it && it.operator().equals("OR")) {
            return it.operands().stream().allMatch(RowExpression::isVoid);
        } else if (part instanceof Expression.Chain it && it.operator().equals("AND")) {
            return it.operands().stream().anyMatch(RowExpression::isVoid);
        } else if (part instanceof Expression.Parentheses it && it.items().size() == 1) {
            return isVoid(it.items().get(0));
        } else if (part instanceof Expression.Unary it && it.operator().matches("IS (NOT NULL|TRUE|FALSE)")) {
            return isNull(it.operand());
        }
        return isNull(part);
    }

    private static boolean isNull(Expression part) {
        List<Expression> decisive = List.of();
        if (part instanceof Expression.Parentheses it && it.items().size() == 1) {
            decisive = it.items();
        } else if (part instanceof Expression.Unary it && !it.operator().startsWith("IS ")) {
            decisive = List.of(it.operand());
        } else if (part instanceof Expression.Binary it && !it.operator().matches("IS .*|<=>")) {
            decisive = List.of(it.left(), it.right());
        } else if (part instanceof Expression.Like it) {
            decisive = List.of(it.value(), it.pattern());
        } else if (part instanceof Expression.Between it) {
            decisive = List.of(it.value());
        } else if (part instanceof Expression.In it) {
            decisive = List.of(it.value());
        } else if (part instanceof Expression.Cast it) {
            decisive = List.of(it.value());
        } else if (part instanceof Expression.Member it) {
            decisive = List.of(it.value());
        } else if (part instanceof Expression.Subscript it) {
            decisive = List.of(it.value());
        } else if (part instanceof Expression.Call it) {
            String name = it.name().toLowerCase(Locale.ROOT);
            if (FIRST_NOT_NULL.contains(name)) {
                return it.arguments().stream().allMatch(RowExpression::isNull);
            }
            decisive = name.matches(TAKES_NULL) ? List.of() : it.arguments();
        }
        return (part instanceof Literal literal && literal.kind() == Literal.Kind.NULL)
                || decisive.stream().anyMatch(RowExpression::isNull);
    }

    /** The same for expressions that differ only in spacing, comments and the case of names. */
    public String canonical() {
        return tree.toString().replaceAll("at=line \\d+, column \\d+", "");
    }

    private RowExpression replaceNames(Function<Name, Expression> change) {
        return replace(part ->
                part instanceof Name name && !CALLED_BARE.contains(name.toString()) ? change.apply(name) : null);
    }

    /** @param change gives null to go on into the part */
    private RowExpression replace(Function<Expression, @Nullable Expression> change) {
        try {
            return new RowExpression((Expression) replace(tree, Set.of(), change));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Every node is a record, so one walk serves all kinds. */
    private static Object replace(Object node, Set<String> bound, Function<Expression, @Nullable Expression> change)
            throws ReflectiveOperationException {
        if (node instanceof List<?> list) {
            List<Object> items = new ArrayList<>();
            for (Object item : list) {
                items.add(replace(item, bound, change));
            }
            return items;
        }
        if (!(node instanceof Expression part)
                || (part instanceof Name name && bound.contains(name.parts().get(0)))) {
            return node;
        }
        Expression changed = change.apply(part);
        if (changed != null) {
            return changed;
        }
        Set<String> inner = new HashSet<>(bound);
        if (part instanceof Expression.Lambda lambda) {
            inner.addAll(lambda.parameters());
        }
        RecordComponent[] components = part.getClass().getRecordComponents();
        @Nullable Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            Object value = components[i].getAccessor().invoke(part);
            values[i] = value == null ? null : replace(value, inner, change);
        }
        Class<?>[] types =
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        return part.getClass().getConstructor(types).newInstance(values);
    }
}
