package dev.weir.sql.engine;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.dialect.analysis.Catalog.Described;
import dev.weir.dialect.function.DuckSql;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;

/** Puts a query's columns into a table's, by position. No value changes on the way: one that would is an error. */
public final class Assignment {
    private Assignment() {}

    /** A query with exactly the targets' names and types. */
    public static String of(Engine engine, String query, List<Field> targets) throws IOException {
        List<Described> sources = engine.columns(query);
        if (sources.size() != targets.size()) {
            throw new WeirException("there are " + sources.size() + " values for the " + targets.size() + " columns "
                    + targets.stream().map(Field::name).toList()
                    + "; values go to columns by position, with partition columns last");
        }
        StringJoiner values = new StringJoiner(", ");
        StringJoiner aliases = new StringJoiner(", ");
        for (int i = 0; i < targets.size(); i++) {
            aliases.add("weir_c" + i);
            values.add(convert("weir_c" + i, sources.get(i).type(), targets.get(i)) + " AS "
                    + DuckSql.name(targets.get(i).name()));
        }
        return "SELECT " + values + " FROM (" + query + ") weir_values(" + aliases + ")";
    }

    private static String convert(String value, String sourceType, Field target) {
        DataType to = target.type();
        String cast = DuckSql.cast(value, to);
        if (sourceType.equals("\"NULL\"")) {
            return cast;
        }
        String column = "column " + target.name() + " is " + to;
        DataType from = DuckSql.hiveType(sourceType);
        if (!mayHold(to, from)) {
            return unless(
                    value + " IS NULL",
                    DuckSql.cast("NULL", to),
                    column + " and is given " + from + "; CAST the value if you mean to convert it");
        }
        if (to instanceof CharType text) {
            return unless(
                    value + " IS NULL OR length(" + cast + ") <= " + text.length(),
                    cast,
                    column + " and a value is longer; shorten it with left(), or widen the column");
        }
        if (to == Primitive.TIMESTAMP && from.isText()) {
            // A plain cast would drop an offset rather than apply it.
            cast = DuckSql.cast("CAST(" + value + " AS TIMESTAMPTZ)", to);
        }
        if (to == Primitive.TIMESTAMP || to == Primitive.DATE) {
            return unless(
                    value + " IS NULL OR isfinite(" + cast + ")", cast, column + ", which Hive cannot set to infinity");
        }
        if (sourceType.equals(DuckSql.type(to))
                || from.isText()
                || to.isFloating()
                || sourceType.contains("\"NULL\"")) {
            return cast;
        }
        return unless(
                "TRY_CAST(TRY_CAST(" + value + " AS " + DuckSql.type(to) + ") AS " + sourceType
                        + ") IS NOT DISTINCT FROM " + value,
                cast,
                column + " and a value does not fit it exactly; round or CAST it, or widen the column");
    }

    /** Literals and arithmetic have wider types in DuckDB than in Impala, so some narrowing is judged by value. */
    private static boolean mayHold(DataType to, DataType from) {
        if (to.isNested()) {
            return to.getClass() == from.getClass();
        }
        if (to.isInteger()) {
            return from.isInteger() && (from != Primitive.BIGINT || to == from);
        }
        if (to instanceof DecimalType || to.isFloating()) {
            return from.isInteger()
                    || from instanceof DecimalType
                    || (from.isFloating() && (to != Primitive.FLOAT || from == to));
        }
        if (from.isText()) {
            return to != Primitive.BOOLEAN;
        }
        return to == from || (to == Primitive.TIMESTAMP && from == Primitive.DATE);
    }

    private static String unless(String fits, String value, String problem) {
        return "CASE WHEN " + fits + " THEN " + value + " ELSE error(" + DuckSql.text(problem) + ") END";
    }
}
