package dev.weir.dialect.analysis;

import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.ArrayType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.MapType;
import dev.weir.columnar.type.StructType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.Functions;
import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import dev.weir.dialect.tree.Expression;
import dev.weir.dialect.tree.Expression.Labelled;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Translates the expressions that make arrays, structs and rows, or take them apart. */
record NestedValues(Expressions expressions, Functions functions) {

    Typed translate(Expression expression) {
        if (expression instanceof Expression.Member it) {
            return member(expressions.translate(it.value()), it.field());
        } else if (expression instanceof Expression.Subscript it) {
            return subscript(expressions.translate(it.value()), expressions.translate(it.index()));
        } else if (expression instanceof Expression.Slice it) {
            Typed value = expressions.translate(it.value());
            return Typed.of("(" + value.sql() + ")[" + end(it.from()) + ":" + end(it.to()) + "]", value.type());
        } else if (expression instanceof Expression.ArrayOf it) {
            return array(it.elements().stream().map(this::part).toList());
        } else if (expression instanceof Expression.StructOf it) {
            return struct(
                    it.fields().stream().map(Labelled::name).toList(),
                    it.fields().stream().map(field -> part(field.value())).toList());
        } else if (expression instanceof Expression.Parentheses it) {
            String row =
                    expressions.translate(it.items()).stream().map(Typed::sql).collect(joining(", ", "(", ")"));
            return Typed.of(row, SqlType.UNKNOWN);
        }
        throw new WeirException(
                expression instanceof Labelled it
                        ? "the name " + it.name() + " cannot be given here; is a comma or an operator missing?"
                        : "this cannot stand within an expression");
    }

    static Typed path(Typed value, List<String> fields) {
        Typed inner = value;
        for (String field : fields) {
            inner = member(inner, field);
        }
        return inner;
    }

    static Typed member(Typed value, String field) {
        String sql = "(" + value.sql() + ")." + DuckSql.name(field);
        DataType type = value.type().dataType();
        if (type == null) {
            return Typed.of(sql, SqlType.UNKNOWN);
        }
        if (type instanceof StructType struct && struct.indexOf(field) >= 0) {
            return Typed.of(sql, struct.field(struct.indexOf(field)).type());
        }
        throw new WeirException("there is no field " + field + " in a value of type " + type
                + (type instanceof ArrayType || type instanceof MapType
                        ? "; join to the collection, as in FROM t, t.c, or use element_at"
                        : ""));
    }

    /** Empty unless the value is a struct. */
    static List<Column> fields(Typed value) {
        return value.type().dataType() instanceof StructType struct
                ? struct.names().stream()
                        .map(name -> new Column(name, member(value, name), null))
                        .toList()
                : List.of();
    }

    static Typed struct(List<String> names, List<Typed> values) {
        StringJoiner sql = new StringJoiner(", ", "{", "}");
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            sql.add(DuckSql.text(names.get(i)) + ": " + values.get(i).sql());
            DataType type = values.get(i).type().dataType();
            if (type != null) {
                fields.add(new Field(names.get(i).toLowerCase(Locale.ROOT), type));
            }
        }
        return Typed.of(
                sql.toString(), fields.size() == names.size() ? SqlType.of(new StructType(fields)) : SqlType.UNKNOWN);
    }

    private Typed subscript(Typed value, Typed index) {
        DataType type = value.type().dataType();
        if (type instanceof MapType map) {
            return Typed.of("(" + value.sql() + ")[" + index.bare() + "]", map.value());
        }
        if (type instanceof StructType && index.constant() instanceof String field) {
            return member(value, field.toLowerCase(Locale.ROOT));
        }
        if (type == null && index.type().equals(SqlType.STRING)) {
            return Typed.of("(" + value.sql() + ")[" + index.sql() + "]", SqlType.UNKNOWN);
        }
        throw new WeirException("a subscript counts from 0 in Hive and from 1 in DuckDB; write element_at(array, n),"
                + " which counts from 1");
    }

    private Typed array(List<Typed> elements) {
        SqlType common = elements.isEmpty() ? SqlType.NULL : functions.commonType(elements);
        String sql = elements.stream()
                .map(element -> functions.casts.implicit(element, common).sql())
                .collect(joining(", ", "[", "]"));
        return Typed.of(
                sql, common.dataType() == null ? SqlType.UNKNOWN : SqlType.of(new ArrayType(common.dataType())));
    }

    Typed part(Expression expression) {
        Typed value = expressions.translate(expression);
        return functions.casts.implicit(value, LooseTypes.settled(value.type(), expressions.analysis.loose.has(value)));
    }

    private String end(@Nullable Expression end) {
        return end == null ? "" : expressions.translate(end).bare();
    }
}
