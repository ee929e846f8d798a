package dev.weir.columnar.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** A number written in decimal digits. One instance is reused, and refers to the bytes that it last read. */
public final class Numeral {
    /** Arithmetic on a number costs the square of its length. */
    public static final int MAX_LENGTH = 1000;

    /** What {@link #scaled} gives for a result that is not a long. */
    public static final long TOO_LARGE = Long.MIN_VALUE;

    /** Any decimal of this many digits survives a double. */
    public static final int DOUBLE_SAFE_DIGITS = 15;

    /** Any double can be written in this many digits. */
    public static final int DOUBLE_MAX_DIGITS = 17;

    private static final int LONG_DIGITS = 19;
    private static final int EXPONENT_CAP = 1_000_000;
    private static final long[] POWERS = new long[LONG_DIGITS];
    private static final double[] EXACT_DOUBLE_POWERS = new double[23];

    static {
        POWERS[0] = 1;
        for (int i = 1; i < POWERS.length; i++) {
            POWERS[i] = POWERS[i - 1] * 10;
        }
        EXACT_DOUBLE_POWERS[0] = 1;
        for (int i = 1; i < EXACT_DOUBLE_POWERS.length; i++) {
            EXACT_DOUBLE_POWERS[i] = EXACT_DOUBLE_POWERS[i - 1] * 10;
        }
    }

    private byte[] bytes = {};
    private char[] chars = {};
    private int from;
    private int to;
    private boolean negative;
    private boolean writtenWhole;

    // The value is digits x 10^exponent, and digits ends in no zero. It is only known up to 18 digits of precision.
    private long digits;
    private int exponent;
    private int precision;

    public static long powerOfTen(int exponent) {
        return POWERS[exponent];
    }

    /** The digits that a finite double was most likely read from: the fewest that give it, or all those of a long whole number. */
    public static BigDecimal digitsOf(double value) {
        BigDecimal fewest = new BigDecimal(NumberOutput.toString(value, true));
        return Math.abs(value) >= 0x1p53 && fewest.stripTrailingZeros().precision() > DOUBLE_SAFE_DIGITS
                ? new BigDecimal(value)
                : fewest;
    }

    /** Whether {@link #smallDouble} can take these digits. */
    public static boolean isSmallDouble(long digits, int exponent) {
        return Math.abs(digits) < POWERS[DOUBLE_SAFE_DIGITS] && Math.abs(exponent) < EXACT_DOUBLE_POWERS.length;
    }

    /** Both operands are exact, so the one rounding is the correct one. */
    public static double smallDouble(long digits, int exponent) {
        return exponent < 0 ? digits / EXACT_DOUBLE_POWERS[-exponent] : digits * EXACT_DOUBLE_POWERS[exponent];
    }

    /** Reads a sign, digits with or without a point, and an exponent. False if the range is anything else. */
    public boolean read(byte[] source, int start, int end) {
        if (start == end || end - start > MAX_LENGTH) {
            return false;
        }
        bytes = source;
        from = start;
        to = end;
        negative = source[start] == '-';
        int first = negative || source[start] == '+' ? start + 1 : start;
        int point = -1;
        int zeros = 0;
        int count = 0;
        long value = 0;
        int at = first;
        for (; at < end; at++) {
            int digit = source[at] - '0';
            if (digit > 0 && digit <= 9) {
                int shift = count == 0 ? 1 : zeros + 1;
                count += shift;
                value = count < LONG_DIGITS ? value * POWERS[shift] + digit : 0;
                zeros = 0;
            } else if (digit == 0) {
                zeros++;
            } else if (source[at] == '.' && point < 0) {
                point = at;
            } else {
                break;
            }
        }
        digits = value;
        precision = count;
        exponent = zeros - (point < 0 ? 0 : at - point - 1);
        writtenWhole = point < 0 && at == end;
        boolean valid = at - first > (point < 0 ? 0 : 1) && (at == end || readExponent(at));
        if (count == 0) {
            exponent = 0;
        }
        return valid;
    }

    private boolean readExponent(int start) {
        int at = start + 1;
        if ((bytes[start] | 0x20) != 'e' || at == to) {
            return false;
        }
        boolean minus = bytes[at] == '-';
        if ((minus || bytes[at] == '+') && ++at == to) {
            return false;
        }
        int value = 0;
        for (; at < to; at++) {
            int digit = bytes[at] - '0';
            if (digit < 0 || digit > 9) {
                return false;
            }
            value = Math.min(EXPONENT_CAP, value * 10 + digit);
        }
        exponent += minus ? -value : value;
        return true;
    }

    /** Whether it was written with neither point nor exponent. */
    public boolean isWrittenWhole() {
        return writtenWhole;
    }

    /** The digits from the first to the last that are not zero. */
    public int precision() {
        return precision;
    }

    public int integerDigits() {
        return Math.max(0, precision + exponent);
    }

    /** Trailing zeros do not count. */
    public int fractionDigits() {
        return Math.max(0, -exponent);
    }

    public boolean isLong() {
        return exponent >= 0
                && (scaled(0) != TOO_LARGE
                        || (integerDigits() == LONG_DIGITS
                                && toBigDecimal().compareTo(BigDecimal.valueOf(Long.MIN_VALUE)) == 0));
    }

    /** The number times a power of ten, rounded down, or {@link #TOO_LARGE}. */
    public long scaled(int power) {
        int shift = exponent + power;
        if (precision == 0) {
            return 0;
        }
        if (precision + shift > LONG_DIGITS) {
            return TOO_LARGE;
        }
        if (precision + shift <= 0) {
            return negative ? -1 : 0;
        }
        if (precision >= LONG_DIGITS) {
            return scaledSlowly(power);
        }
        if (shift < 0) {
            return Math.floorDiv(negative ? -digits : digits, POWERS[-shift]);
        }
        // Nineteen digits fit 64 bits, so an overflow shows in the sign.
        long magnitude = digits * POWERS[shift];
        return magnitude < 0 ? TOO_LARGE : negative ? -magnitude : magnitude;
    }

    private long scaledSlowly(int power) {
        BigDecimal whole = toBigDecimal().scaleByPowerOfTen(power).setScale(0, RoundingMode.FLOOR);
        return whole.unscaledValue().bitLength() < Long.SIZE ? whole.longValue() : TOO_LARGE;
    }

    /** The caller has bounded {@link #integerDigits} and {@link #fractionDigits}. */
    public BigDecimal toBigDecimal() {
        return precision == 0 ? BigDecimal.ZERO : new BigDecimal(new String(bytes, from, to - from, ISO_8859_1));
    }

    /** The nearest double. */
    public double toDouble() {
        if (precision <= DOUBLE_SAFE_DIGITS && isSmallDouble(digits, exponent)) {
            double magnitude = smallDouble(digits, exponent);
            return negative ? -magnitude : magnitude;
        }
        return NumberInput.parseDouble(chars(), 0, to - from, true);
    }

    /** The nearest float, which is not always the float nearest to the nearest double. */
    public float toFloat() {
        return NumberInput.parseFloat(chars(), 0, to - from, true);
    }

    /** Whether a rounded value neither overflowed nor vanished. */
    public boolean isInRange(double rounded) {
        return Double.isFinite(rounded) && (rounded != 0 || precision == 0);
    }

    /** Whether a rounded value, written to as many digits as this number has, is this number again. */
    public boolean isKeptBy(double rounded) {
        if (precision == 0 || !isInRange(rounded)) {
            return precision == 0;
        }
        if (precision < LONG_DIGITS && exponent < 0 && -exponent < EXACT_DOUBLE_POWERS.length) {
            // The product as a sum of two doubles is exact, and far cheaper than a BigDecimal.
            double power = EXACT_DOUBLE_POWERS[-exponent];
            double high = Math.abs(rounded) * power;
            double low = Math.fma(Math.abs(rounded), power, -high);
            long whole = (long) high;
            return Math.abs((double) (whole - digits) + (high - (double) whole) + low) <= 0.5;
        }
        return new BigDecimal(rounded).round(new MathContext(precision)).compareTo(toBigDecimal()) == 0;
    }

    private char[] chars() {
        if (chars.length < to - from) {
            chars = new char[2 * (to - from)];
        }
        for (int at = from; at < to; at++) {
            chars[at - from] = (char) bytes[at];
        }
        return chars;
    }
}
