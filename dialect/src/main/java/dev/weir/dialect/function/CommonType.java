package dev.weir.dialect.function;

import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.Widening;
import java.util.List;

/** The type to which Impala converts values that meet in a comparison, a CASE or a UNION. */
final class CommonType {
    /** Each converts implicitly to those after it. */
    private static final List<SqlType> LADDER = List.of(
            SqlType.BOOLEAN,
            SqlType.TINYINT,
            SqlType.SMALLINT,
            SqlType.INT,
            SqlType.BIGINT,
            SqlType.FLOAT,
            SqlType.DOUBLE);

    private CommonType() {}

    /** {@link SqlType#UNKNOWN} where Impala has none. */
    static SqlType of(List<Typed> values) {
        return values.stream().map(Typed::type).reduce(SqlType.NULL, CommonType::of);
    }

    static SqlType of(SqlType a, SqlType b) {
        if (a.isNull() || b.isNull() || a.equals(b)) {
            return a.isNull() ? b : a;
        }
        if (a.dataType() instanceof CharType x && b.dataType() instanceof CharType y) {
            return SqlType.of(new CharType(Math.max(x.length(), y.length()), x.varying() || y.varying()));
        }
        if (a.isText() && b.isText()) {
            return SqlType.STRING;
        }
        if ((a.isText() || a.isDateTime()) && (b.isText() || b.isDateTime())) {
            return a.is(Primitive.TIMESTAMP) || b.is(Primitive.TIMESTAMP) ? SqlType.TIMESTAMP : SqlType.DATE;
        }
        if ((a.isDecimal() || b.isDecimal()) && a.isNumber() && b.isNumber()) {
            return a.isFloating() ? a : b.isFloating() ? b : SqlType.of(holding(decimal(a), decimal(b)));
        }
        if (!LADDER.contains(a) || !LADDER.contains(b)) {
            return SqlType.UNKNOWN;
        }
        SqlType wider = widens(a, b) ? b : a;
        SqlType narrower = widens(a, b) ? a : b;
        // A float has too few digits for an int.
        return wider.is(Primitive.FLOAT) && widens(SqlType.INT, narrower) ? SqlType.DOUBLE : wider;
    }

    static boolean widens(SqlType from, SqlType to) {
        return LADDER.contains(from) && LADDER.indexOf(from) <= LADDER.indexOf(to);
    }

    /** The type of a sum or product, which is one step wider than its operands'. */
    static SqlType next(SqlType type) {
        return type.is(Primitive.BIGINT) || type.is(Primitive.DOUBLE) ? type : LADDER.get(LADDER.indexOf(type) + 1);
    }

    /** The decimal that a number counts as when it meets one. */
    static DecimalType decimal(SqlType number) {
        DecimalType exact = number.dataType() == null ? null : Widening.asDecimal(number.dataType());
        if (number.isFloating()) {
            return new DecimalType(DecimalType.MAX_PRECISION, number.is(Primitive.FLOAT) ? 9 : 17);
        }
        return exact == null ? new DecimalType(1, 0) : exact;
    }

    private static DecimalType holding(DecimalType a, DecimalType b) {
        int scale = Math.max(a.scale(), b.scale());
        int whole = Math.max(a.precision() - a.scale(), b.precision() - b.scale());
        return new DecimalType(Math.min(DecimalType.MAX_PRECISION, whole + scale), scale);
    }
}
