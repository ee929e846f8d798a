package dev.weir.formats.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.JavaValues;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.text.Fit;
import dev.weir.columnar.text.Numeral;
import dev.weir.columnar.text.Outgrown;
import dev.weir.columnar.text.Utf8;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.FieldRules;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Puts values into one column, whatever its type. Each method takes the position to fill first, and refuses a value
 * that does not fit with a message that names the field, the value and the cause. Byte ranges exclude their end.
 */
public final class LeafWriter {
    private enum Target {
        TEXT,
        INTEGER,
        DECIMAL,
        DOUBLE,
        FLOAT,
        TIME,
        BOOLEAN,
        BINARY
    }

    private final LeafVector vector;
    private final String path;
    private final Target target;
    private final boolean declared;
    private final Numeral numeral = new Numeral();
    private final @Nullable TimeReader time;

    /** The largest value, unscaled value or length. */
    private final long max;

    private final int scale;
    private final int decimalBytes;

    /** @param path the column's name, after those of the structs around it */
    public LeafWriter(LeafVector vector, String path, FieldRules rules) {
        this(vector, path, rules, Conventions.byFirstValue(), true);
    }

    /** @param declared whether the user chose the type, so that it never widens, and a double takes more digits than it has */
    public LeafWriter(LeafVector vector, String path, FieldRules rules, Conventions conventions, boolean declared) {
        this.vector = vector;
        this.path = path;
        this.declared = declared;
        DecimalType decimal = vector.type instanceof DecimalType type ? type : null;
        target = decimal != null
                ? Target.DECIMAL
                : targetOf(vector.type instanceof Primitive type ? type : Primitive.STRING);
        max = Fit.max(vector.type);
        scale = decimal == null ? 0 : decimal.scale();
        decimalBytes = decimal == null || decimal.fitsLong() ? 0 : decimal.byteLength();
        time = target == Target.TIME ? new TimeReader(path, vector.type == Primitive.DATE, rules, conventions) : null;
    }

    /** The largest value of an integer column, or unscaled value of a decimal one. */
    public long max() {
        return max;
    }

    public void text(int position, String text) throws BadRecordException {
        byte[] bytes = text.getBytes(UTF_8);
        validText(position, bytes, 0, bytes.length);
    }

    /** Text that may not be UTF-8. */
    public void text(int position, byte[] bytes, int from, int to) throws BadRecordException {
        if (!Utf8.isValid(bytes, from, to)) {
            throw refusal(quoted(bytes, from, to), "it is not UTF-8");
        }
        validText(position, bytes, from, to);
    }

    /** Text known to be UTF-8. Where the column is not text or binary, blank text leaves it null. */
    public void validText(int position, byte[] bytes, int from, int to) throws BadRecordException {
        try {
            if (target == Target.TEXT) {
                vector.set(position, copyText(bytes, from, to));
                return;
            }
            int start = from;
            int end = to;
            while (start < end && isSpace(bytes[start])) {
                start++;
            }
            while (start < end && isSpace(bytes[end - 1])) {
                end--;
            }
            if (start < end || target == Target.BINARY) {
                parse(position, bytes, start, end);
            }
        } catch (Misfit e) {
            throw refusal(quoted(bytes, from, to), e);
        }
    }

    /** A number as a record spells it. A text column keeps the spelling. */
    public void number(int position, byte[] bytes, int from, int to) throws BadRecordException {
        try {
            if (target == Target.TEXT) {
                vector.set(position, copyText(bytes, from, to));
            } else if (target == Target.BINARY) {
                throw new Misfit("it is a number, not base64 text");
            } else {
                parse(position, bytes, from, to);
            }
        } catch (Misfit e) {
            throw refusal(Utf8.excerpt(bytes, from, to), e);
        }
    }

    public void integer(int position, long value) throws BadRecordException {
        try {
            if (target == Target.INTEGER) {
                vector.set(position, checkInteger(value));
            } else if (time != null) {
                vector.set(position, time.fromInteger(value));
            } else {
                number(position, Long.toString(value));
            }
        } catch (Misfit e) {
            throw refusal(Long.toString(value), e);
        }
    }

    /** The number {@code unscaled / 10^valueScale}. */
    public void decimal(int position, long unscaled, int valueScale) throws BadRecordException {
        if (target == Target.DECIMAL && valueScale == scale && unscaled >= -max && unscaled <= max) {
            setUnscaled(position, unscaled);
        } else {
            decimal(position, BigDecimal.valueOf(unscaled, valueScale));
        }
    }

    /** The same, with {@code unscaled} in two's complement, highest byte first. */
    public void decimal(int position, byte[] bytes, int from, int to, int valueScale) throws BadRecordException {
        if (to > from && to - from <= Long.BYTES) {
            long unscaled = bytes[from];
            for (int at = from + 1; at < to; at++) {
                unscaled = unscaled << Byte.SIZE | (bytes[at] & 0xFF);
            }
            decimal(position, unscaled, valueScale);
            return;
        }
        BigInteger unscaled = LogicalType.unscaled(bytes, from, to);
        if (unscaled.bitLength() < Long.SIZE) {
            decimal(position, unscaled.longValue(), valueScale);
        } else {
            decimal(position, new BigDecimal(unscaled, valueScale));
        }
    }

    public void decimal(int position, BigDecimal value) throws BadRecordException {
        boolean plain = value.scale() > -Numeral.MAX_LENGTH && value.scale() < Numeral.MAX_LENGTH;
        number(position, plain ? value.toPlainString() : value.toString());
    }

    /** A column that is not a double takes the digits that the value prints as. */
    public void floating(int position, double value) throws BadRecordException {
        if (target == Target.DOUBLE) {
            vector.set(position, Double.doubleToRawLongBits(value));
        } else {
            number(position, Double.toString(value));
        }
    }

    /** A column that is not a double takes the digits that the value prints as. */
    public void floating(int position, float value) throws BadRecordException {
        if (target == Target.DOUBLE) {
            floating(position, (double) value);
        } else {
            number(position, Float.toString(value));
        }
    }

    /** Days since 1970, for a date column. */
    public void day(int position, int day) throws BadRecordException {
        if (Fit.day(day)) {
            vector.set(position, day);
        } else {
            epoch(position, day, TimeUnit.DAYS);
        }
    }

    public void bool(int position, boolean value) throws BadRecordException {
        if (target == Target.BOOLEAN) {
            vector.set(position, value ? 1 : 0);
        } else if (target == Target.TEXT) {
            text(position, Boolean.toString(value));
        } else {
            throw refusal(Boolean.toString(value), "it is a boolean");
        }
    }

    /** Time since 1970 in a unit that a schema states. Other columns than dates and timestamps take the count. */
    public void epoch(int position, long count, TimeUnit unit) throws BadRecordException {
        count(position, count, unit, false);
    }

    /** The same for a time that names no zone. */
    public void wallClock(int position, long count, TimeUnit unit) throws BadRecordException {
        count(position, count, unit, true);
    }

    /** A date or zoneless time from Debezium, with no schema to state its unit. */
    public void databaseTime(int position, long count) throws BadRecordException {
        count(position, count, null, true);
    }

    private void count(int position, long count, @Nullable TimeUnit unit, boolean zoneless) throws BadRecordException {
        if (time == null) {
            integer(position, count);
            return;
        }
        try {
            vector.set(
                    position,
                    unit == null
                            ? time.fromDatabase(count)
                            : zoneless ? time.fromWallClock(count, unit) : time.fromInstant(count, unit));
        } catch (Misfit e) {
            throw refusal(Long.toString(count), e);
        }
    }

    public BadRecordException refusal(String value, @Nullable String cause) {
        return refusal(value, cause, null);
    }

    private BadRecordException refusal(String value, Misfit misfit) {
        return refusal(
                value,
                misfit.getMessage(),
                declared || misfit.digits == null ? null : new Outgrown(path, vector.type, misfit.digits, null));
    }

    private BadRecordException refusal(String value, @Nullable String cause, @Nullable Outgrown outgrown) {
        return new BadRecordException(
                BadRecordException.Kind.VALUE,
                "field " + path + ": " + value + " does not fit " + vector.type + ": " + cause,
                outgrown);
    }

    private void number(int position, String digits) throws BadRecordException {
        byte[] bytes = digits.getBytes(UTF_8);
        number(position, bytes, 0, bytes.length);
    }

    private void parse(int position, byte[] bytes, int from, int to) throws Misfit {
        switch (target) {
            case TIME -> vector.set(position, requireNonNull(time).fromText(bytes, from, to));
            case BOOLEAN -> vector.set(position, parseBoolean(word(bytes, from, to)));
            case BINARY -> vector.set(position, vector.heap.append(decodeBase64(bytes, from, to)));
            default -> {
                if (!numeral.read(bytes, from, to)) {
                    setNonFinite(position, bytes, from, to);
                } else {
                    setNumeral(position, bytes, from, to);
                }
            }
        }
    }

    private void setNumeral(int position, byte[] bytes, int from, int to) throws Misfit {
        try {
            if (target == Target.INTEGER) {
                vector.set(position, toInteger());
            } else if (target == Target.DECIMAL) {
                setDecimal(position);
            } else {
                setFloating(position, toFloating());
            }
        } catch (Misfit e) {
            throw target == Target.FLOAT ? e : new Misfit(String.valueOf(e.getMessage()), word(bytes, from, to));
        }
    }

    private long copyText(byte[] bytes, int from, int to) throws Misfit {
        require(Fit.text(bytes, from, to, max));
        return vector.heap.append(bytes, from, to - from);
    }

    private static void require(@Nullable String cause) throws Misfit {
        if (cause != null) {
            throw new Misfit(cause);
        }
    }

    private long toInteger() throws Misfit {
        if (numeral.fractionDigits() > 0) {
            throw new Misfit("it is not a whole number");
        }
        if (!numeral.isLong()) {
            throw outOfRange(null);
        }
        return checkInteger(numeral.scaled(0));
    }

    private long checkInteger(long value) throws Misfit {
        if (!Fit.integer(value, max)) {
            throw outOfRange(Long.toString(value));
        }
        return value;
    }

    private Misfit outOfRange(@Nullable String digits) {
        return new Misfit(
                "it is outside " + (-max - 1) + " to " + max
                        + (max == Long.MAX_VALUE ? "" : "; widen the column with ALTER TABLE ... CHANGE"),
                digits);
    }

    private void setDecimal(int position) throws Misfit {
        require(Fit.decimal((DecimalType) vector.type, numeral.integerDigits(), numeral.fractionDigits()));
        long unscaled = numeral.scaled(scale);
        if (unscaled == Numeral.TOO_LARGE) {
            JavaValues.set(vector, position, numeral.toBigDecimal());
        } else {
            setUnscaled(position, unscaled);
        }
    }

    private void setUnscaled(int position, long unscaled) {
        if (decimalBytes == 0) {
            vector.set(position, unscaled);
            return;
        }
        ByteHeap heap = vector.heap;
        heap.reserve(decimalBytes);
        long rest = unscaled;
        for (int i = decimalBytes - 1; i >= 0; i--, rest >>= Byte.SIZE) {
            heap.bytes[heap.size + i] = (byte) rest;
        }
        vector.set(position, ByteHeap.slice(heap.size, decimalBytes));
        heap.size += decimalBytes;
    }

    private double toFloating() throws Misfit {
        double value = target == Target.FLOAT ? numeral.toFloat() : numeral.toDouble();
        if (!numeral.isInRange(value)) {
            throw new Misfit(value == 0 ? "it is too close to zero" : "it is too large");
        }

        boolean mustBeKept = numeral.isWrittenWhole()
                ? Math.abs(value) >= (target == Target.FLOAT ? 0x1p24 : 0x1p53)
                : !declared && numeral.precision() > Numeral.DOUBLE_SAFE_DIGITS;
        if (mustBeKept && !numeral.isKeptBy(value)) {
            throw new Misfit("its last digits would change; a decimal or string column would keep them");
        }
        return value;
    }

    private void setNonFinite(int position, byte[] bytes, int from, int to) throws Misfit {
        if (to - from > Numeral.MAX_LENGTH) {
            throw new Misfit("a number has at most " + Numeral.MAX_LENGTH + " characters");
        }
        boolean floating = target == Target.FLOAT || target == Target.DOUBLE;
        switch (floating ? word(bytes, from, to) : "") {
            case "nan" -> setFloating(position, Double.NaN);
            case "infinity", "+infinity", "inf", "+inf" -> setFloating(position, Double.POSITIVE_INFINITY);
            case "-infinity", "-inf" -> setFloating(position, Double.NEGATIVE_INFINITY);
            default -> throw new Misfit("it is not a number in plain digits, such as 1234.5");
        }
    }

    private void setFloating(int position, double value) {
        vector.set(
                position,
                target == Target.FLOAT ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value));
    }

    private static long parseBoolean(String word) throws Misfit {
        return switch (word) {
            case "true", "t", "yes", "y", "1" -> 1;
            case "false", "f", "no", "n", "0" -> 0;
            default -> throw new Misfit("it is neither true nor false");
        };
    }

    private static byte[] decodeBase64(byte[] bytes, int from, int to) throws Misfit {
        byte[] standard = new byte[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            byte b = bytes[at];
            if (b != '\r' && b != '\n') {
                standard[length++] = b == '-' ? (byte) '+' : b == '_' ? (byte) '/' : b;
            }
        }
        try {
            return Base64.getDecoder().decode(Arrays.copyOf(standard, length));
        } catch (IllegalArgumentException e) {
            throw new Misfit("it is not base64");
        }
    }

    private static String word(byte[] bytes, int from, int to) {
        return new String(bytes, from, to - from, UTF_8).toLowerCase(Locale.ROOT);
    }

    private static String quoted(byte[] bytes, int from, int to) {
        return '"' + Utf8.excerpt(bytes, from, to) + '"';
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\t' || b == '\r' || b == '\n';
    }

    private static Target targetOf(Primitive type) {
        return switch (type) {
            case BOOLEAN -> Target.BOOLEAN;
            case TINYINT, SMALLINT, INT, BIGINT -> Target.INTEGER;
            case FLOAT -> Target.FLOAT;
            case DOUBLE -> Target.DOUBLE;
            case DATE, TIMESTAMP -> Target.TIME;
            case STRING -> Target.TEXT;
            case BINARY -> Target.BINARY;
        };
    }
}
