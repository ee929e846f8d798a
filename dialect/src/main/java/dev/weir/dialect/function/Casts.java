package dev.weir.dialect.function;

import static dev.weir.dialect.function.Template.fill;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.CharType;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.dialect.function.value.NumberText;
import dev.weir.dialect.function.value.SqlPattern;
import dev.weir.dialect.function.value.TimeText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Conversions, written and implicit. One that Impala does not have is DuckDB's. */
public record Casts(JavaFunctions java) {
    private static final String CAST = "CAST($1 AS $T)";
    private static final String INTEGER = "\\s*[-+]?\\d+\\s*";
    private static final String FINITE = "\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*";
    private static final String NOT_FINITE = "(?i)\\s*[-+]?(inf|infinity|nan)\\s*";

    /** What one of DuckDB's functions returned, such as a HUGEINT or JSON, as the Hive type that holds it. */
    static Typed adopt(Typed value) {
        DataType nearest =
                value.type().kind() == SqlType.Kind.UNKNOWN ? value.type().nearest() : null;
        return nearest == null || nearest.isNested() ? value : fill(nearest, CAST, value);
    }

    List<Typed> implicit(List<Typed> values, SqlType type) {
        return values.stream().map(value -> implicit(value, type)).toList();
    }

    /** A literal stays one, so that it can be told from a column. */
    public Typed implicit(Typed value, SqlType type) {
        DataType to = type.dataType();
        if (to == null || value.type().equals(type)) {
            return value;
        }
        if (value.constant() instanceof BigDecimal number && type.isNumber()) {
            return Typed.number(number, to);
        }
        return explicit(value, to);
    }

    Typed explicit(Typed operand, DataType to) {
        Typed value = adopt(operand);
        SqlType from = value.type();
        if (from.is(to)) {
            return value.constant() instanceof BigDecimal ? Typed.of(value.sql(), to) : value;
        }
        if (from.isNull()) {
            return fill(to, CAST, value);
        }
        if (value.constant() instanceof BigDecimal number && SqlType.of(to).isFloating()) {
            // From its digits, since DuckDB rounds a long decimal twice.
            return Typed.of(Typed.number(number, to).sql(), to);
        }
        if (to instanceof CharType text) {
            return cut(toText(value), text);
        }
        if (to == Primitive.STRING) {
            return toText(value);
        }
        if (from.isText()) {
            return fromText(value, to);
        }
        boolean numeric = from.isNumber() || from.is(Primitive.BOOLEAN);
        if (numeric && to == Primitive.TIMESTAMP) {
            return fromEpochSeconds(value);
        }
        if (from.is(Primitive.TIMESTAMP) && to != Primitive.DATE) {
            return explicit(
                    to.isInteger() || to == Primitive.BOOLEAN
                            ? epochSeconds(value)
                            : fill(Primitive.DOUBLE, "epoch($1)", value),
                    to);
        }
        if (numeric && to == Primitive.BOOLEAN) {
            return fill(to, "($1 <> 0)", value);
        }
        if (to.isInteger() && from.equals(SqlType.UNKNOWN)) {
            // Only DuckDB will know the type, and it would round a double.
            return fill(
                    to,
                    "CASE WHEN typeof($1) IN ('FLOAT', 'DOUBLE') THEN CAST(trunc(CAST($1 AS DOUBLE)) AS $T) ELSE CAST($1 AS $T) END",
                    value);
        }
        return fill(to, from.isFloating() && to.isInteger() ? "CAST(trunc($1) AS $T)" : CAST, value);
    }

    /** {@code CAST ... FORMAT}. */
    public Typed formatted(Typed operand, DataType to, String format) {
        Typed value = adopt(operand);
        SqlType from = value.type();
        if (from.isNull()) {
            return explicit(value, to);
        }
        if (from.isDateTime() && to.isText()) {
            SqlPattern.of(format).checkWrites(from.is(Primitive.TIMESTAMP));
            List<Typed> arguments = List.of(explicit(value, Primitive.TIMESTAMP), Typed.text(format));
            return explicit(
                    java.call(
                            "format",
                            SqlType.STRING,
                            arguments,
                            row -> SqlPattern.of(row.text(1)).write(row.timestamp(0))),
                    to);
        }
        if (from.isText() && SqlType.of(to).isDateTime()) {
            SqlPattern.of(format).checkReads(to == Primitive.TIMESTAMP);
            return java.call("parse", SqlType.of(to), List.of(toText(value), Typed.text(format)), row -> {
                SqlPattern pattern = SqlPattern.of(row.text(1));
                return to == Primitive.DATE
                        ? pattern.readDate(row.text(0))
                        : TimeText.inRange(pattern.read(row.text(0)));
            });
        }
        throw new WeirException("FORMAT converts between text and a date or timestamp, not from " + from + " to " + to);
    }

    /** {@code TRY_CAST}, which is DuckDB's. */
    public Typed lenient(Typed value, DataType to) {
        Typed cast = fill(to, "TRY_CAST($1 AS $T)", value);
        return to instanceof CharType text ? cut(cast, text) : cast;
    }

    static Typed epochSeconds(Typed timestamp) {
        return fill(Primitive.BIGINT, "(epoch_us(date_trunc('second', $1)) // 1000000)", timestamp);
    }

    static Typed fromEpochSeconds(Typed seconds) {
        SqlType type = seconds.type();
        String micros = type.isFloating()
                ? "CAST($1 AS DOUBLE)"
                : type.isDecimal() ? "CAST(trunc($1, 6) AS DECIMAL(24,6))" : "CAST($1 AS BIGINT)";
        return fill(
                Primitive.TIMESTAMP,
                "CASE WHEN $1 >= -17987443200 AND $1 < 253402300800 THEN make_timestamp(CAST(" + micros
                        + " * 1000000 AS BIGINT)) END",
                type.is(Primitive.BOOLEAN) ? fill(Primitive.INT, CAST, seconds) : seconds);
    }

    private static Typed cut(Typed text, CharType to) {
        String left = "left($1, " + to.length() + ")";
        return fill(to, to.varying() ? left : "rtrim(" + left + ", ' ')", text);
    }

    private Typed toText(Typed value) {
        DataType from = value.type().dataType();
        if (from instanceof CharType text) {
            return fill(SqlType.STRING, text.varying() ? "$1" : "rpad($1, " + text.length() + ", ' ')", value);
        }
        if (from instanceof DecimalType decimal && decimal.precision() == decimal.scale()) {
            // DuckDB leaves out the zero before the point.
            return fill(SqlType.STRING, "replace(CAST($1 AS VARCHAR), '.', '0.')", value);
        }
        return switch (from instanceof Primitive primitive ? primitive : Primitive.INT) {
            case STRING -> value;
            case BOOLEAN -> fill(SqlType.STRING, "CAST(CAST($1 AS INTEGER) AS VARCHAR)", value);
            case FLOAT ->
                java.call("text", SqlType.STRING, List.of(value), row -> NumberText.ofFloat((float) row.real(0)));
            case DOUBLE -> java.call("text", SqlType.STRING, List.of(value), row -> NumberText.ofDouble(row.real(0)));
            case TIMESTAMP ->
                fill(SqlType.STRING, "replace(strftime($1, '%Y-%m-%d %H:%M:%S.%f000'), '.000000000', '')", value);
            case BINARY -> fill(SqlType.STRING, "decode($1)", value);
            default -> fill(SqlType.STRING, CAST, value);
        };
    }

    /** A column's value that does not convert is NULL, as in Impala. A literal that does not can only be a mistake. */
    private static boolean converts(String literal, DataType to) {
        if (to.isInteger()) {
            return literal.matches(INTEGER)
                    && new BigInteger(literal.strip()).bitLength() < BitFunctions.width(to.toString());
        }
        if (SqlType.of(to).isFloating()) {
            return literal.matches(NOT_FINITE)
                    || (literal.matches(FINITE)
                            && Double.isFinite(
                                    to == Primitive.FLOAT ? Float.parseFloat(literal) : Double.parseDouble(literal)));
        }
        return to != Primitive.TIMESTAMP || TimeText.timestamp(literal) != null;
    }

    private Typed fromText(Typed text, DataType to) {
        if (text.constant() instanceof String literal && !converts(literal, to)) {
            throw new WeirException(DuckSql.text(literal) + " is not "
                    + (to == Primitive.TIMESTAMP
                            ? "a timestamp; write 'yyyy-MM-dd' or 'yyyy-MM-dd HH:mm:ss', from the year 1400"
                            : "a value of " + to + ", so it cannot be converted; for a NULL, write CAST(NULL AS " + to
                                    + ")"));
        }
        if (to instanceof DecimalType) {
            // DuckDB would take 1_000 for a thousand.
            return fill(to, "CAST(replace($1, '_', ' _') AS $T)", text);
        }
        return switch (to instanceof Primitive primitive ? primitive : Primitive.BOOLEAN) {
            case TINYINT, SMALLINT, INT, BIGINT ->
                fill(to, "CASE WHEN regexp_full_match($1, $2) THEN TRY_CAST($1 AS $T) END", text, Typed.text(INTEGER));
            case FLOAT, DOUBLE ->
                fill(
                        to,
                        "CASE WHEN (regexp_full_match($1, $2) AND isfinite(TRY_CAST($1 AS $T))) OR regexp_full_match($1, $3) THEN TRY_CAST($1 AS $T) END",
                        text,
                        Typed.text(FINITE),
                        Typed.text(NOT_FINITE));
            case DATE ->
                text.constant() instanceof String date
                        ? literal(TimeText.date(date))
                        : java.call("cast", SqlType.DATE, List.of(text), row -> TimeText.date(row.text(0)));
            case TIMESTAMP -> toTimestamp(text, false);
            case BINARY -> fill(to, "encode($1)", toText(text));
            default -> fill(to, CAST, text);
        };
    }

    /** @param wholeSeconds whether to drop the fraction, which may be finer than a timestamp holds */
    Typed toTimestamp(Typed text, boolean wholeSeconds) {
        Function<String, @Nullable LocalDateTime> read = wholeSeconds ? TimeText::wholeSeconds : TimeText::timestamp;
        LocalDateTime time = text.constant() instanceof String constant ? read.apply(constant) : null;
        return time != null
                ? literal(time)
                : java.call(
                        wholeSeconds ? "seconds" : "cast",
                        SqlType.TIMESTAMP,
                        List.of(text),
                        row -> read.apply(row.text(0)));
    }

    private static Typed literal(LocalDate date) {
        return new Typed("CAST('" + date + "' AS DATE)", SqlType.DATE, date);
    }

    private static Typed literal(LocalDateTime time) {
        return Typed.of(
                "CAST('" + JavaFunctions.inMicroseconds(time)
                        + (time.getSecond() + time.get(NANO_OF_SECOND) == 0 ? ":00" : "") + "' AS TIMESTAMP)",
                SqlType.TIMESTAMP);
    }
}
