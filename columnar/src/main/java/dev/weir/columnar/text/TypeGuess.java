package dev.weir.columnar.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Primitive;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values seen in one place, and the narrowest type that keeps them all. Byte ranges exclude their end. */
public final class TypeGuess {
    private static final int BOOLEAN = 1;
    private static final int NUMBER = 2;
    private static final int DATE = 4;
    private static final int TIMESTAMP = 8;
    private static final int TEXT = 16;
    /** The scale of a sample's decimal, where its digits before the point allow; later values may have more. */
    private static final int ROOMY_SCALE = 18;

    private static final Pattern EXPONENT = Pattern.compile("[eE](\\d{1,2}|[-+]\\d{1,3})");
    private static final Pattern NOT_FINITE = Pattern.compile("NaN|nan|NAN|[-+]?([Ii]nf(inity)?|INF(INITY)?)");
    private static final int LONGEST_WORD = "-Infinity".length();

    private final Numeral numeral = new Numeral();
    private final IsoTime time = new IsoTime();
    private int kinds;
    private boolean allWhole = true;
    private boolean allLongs = true;
    private boolean allDoubles = true;
    private int integerDigits;
    private int fractionDigits;

    // Of numbers in bare text only.
    private boolean bare;
    private boolean scientific;
    private boolean anyMeasure;
    private int writtenDigits;

    public void addBoolean() {
        kinds |= BOOLEAN;
    }

    public void addText() {
        kinds |= TEXT;
    }

    public void addTime(boolean hasTimeOfDay) {
        kinds |= hasTimeOfDay ? TIMESTAMP : DATE;
    }

    /** Adds it only if it is an ISO date or time. */
    public boolean addIfTime(byte[] bytes, int from, int to) {
        boolean isTime = time.read(bytes, from, to);
        if (isTime) {
            addTime(time.hasTime());
        }
        return isTime;
    }

    /** One that its format marks as a number. */
    public void addNumber(byte[] bytes, int from, int to) {
        kinds |= to - from > Numeral.MAX_LENGTH ? TEXT : NUMBER;
        if (!numeral.read(bytes, from, to)) {
            // NaN or an infinity, which no decimal holds.
            allWhole = false;
            integerDigits = Math.max(integerDigits, DecimalType.MAX_PRECISION + 1);
            return;
        }
        allWhole &= numeral.isWrittenWhole();
        allLongs &= numeral.isLong();
        integerDigits = Math.max(integerDigits, numeral.integerDigits());
        fractionDigits = Math.max(fractionDigits, numeral.fractionDigits());
        double value = numeral.toDouble();
        boolean isPrintedDouble = numeral.isWrittenWhole()
                ? Math.abs(value) < 0x1p53
                : numeral.precision() <= Numeral.DOUBLE_SAFE_DIGITS
                        || (numeral.precision() <= Numeral.DOUBLE_MAX_DIGITS && numeral.isKeptBy(value));
        allDoubles &= isPrintedDouble && numeral.isInRange(value);
    }

    public void addNumber(String digits) {
        addNumber(digits.getBytes(UTF_8), 0, digits.length());
    }

    /** Adds bare text only if it is a number as programs print them, which {@code 007} and {@code +49} are not. */
    public boolean addIfNumber(byte[] bytes, int from, int to) {
        int first = from < to && bytes[from] == '-' ? from + 1 : from;
        int point = skipDigits(bytes, first, to);
        int end = point < to && bytes[point] == '.' ? skipDigits(bytes, point + 1, to) : point;
        int fraction = Math.max(0, end - point - 1);
        boolean plain = point > first && end != point + 1 && (bytes[first] != '0' || point == first + 1);
        if (plain ? end < to && !matches(EXPONENT, bytes, end, to) : !matches(NOT_FINITE, bytes, from, to)) {
            return false;
        }
        bare = true;
        scientific |= end < to;
        anyMeasure |= !plain || fraction > 0 || (end < to && bytes[end + 1] < '0');
        writtenDigits = Math.max(writtenDigits, point - first + fraction);
        if (end < to || point - first + fraction > Numeral.DOUBLE_SAFE_DIGITS) {
            addNumber(bytes, from, to);
        }
        kinds |= NUMBER;
        allWhole &= fraction == 0;
        integerDigits = Math.max(integerDigits, point - first);
        fractionDigits = Math.max(fractionDigits, fraction);
        return true;
    }

    private static int skipDigits(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at;
    }

    private static boolean matches(Pattern word, byte[] bytes, int from, int to) {
        return to - from <= LONGEST_WORD
                && word.matcher(new String(bytes, from, to - from, UTF_8)).matches();
    }

    /** Takes in the values that another has seen, none of them bare. */
    public void absorb(TypeGuess other) {
        kinds |= other.kinds;
        allWhole &= other.allWhole;
        allLongs &= other.allLongs;
        allDoubles &= other.allDoubles;
        integerDigits = Math.max(integerDigits, other.integerDigits);
        fractionDigits = Math.max(fractionDigits, other.fractionDigits);
    }

    public boolean hasText() {
        return (kinds & TEXT) != 0;
    }

    public DataType type() {
        return switch (kinds) {
            case BOOLEAN -> Primitive.BOOLEAN;
            case NUMBER -> numberType();
            case DATE -> Primitive.DATE;
            case TIMESTAMP, TIMESTAMP | DATE -> Primitive.TIMESTAMP;
            default -> Primitive.STRING;
        };
    }

    private DataType numberType() {
        if (allWhole && allLongs) {
            return Primitive.BIGINT;
        }
        // With no point or signed exponent among them, 12E3 is a part number, and twenty digits are an account's.
        if (bare && !anyMeasure) {
            return Primitive.STRING;
        }
        if (!allWhole && allDoubles && (scientific || writtenDigits <= Numeral.DOUBLE_SAFE_DIGITS)) {
            return Primitive.DOUBLE;
        }
        return requireNonNullElse(decimal(0), Primitive.STRING);
    }

    /** Whether a double or a decimal keeps all the numbers. */
    public boolean fits(DataType type) {
        return type instanceof DecimalType decimal
                ? Fit.decimal(decimal, integerDigits, fractionDigits) == null
                : allDoubles;
    }

    /** The decimal that keeps all the numbers, or null. */
    public @Nullable DecimalType decimal(int leastScale) {
        int room = DecimalType.MAX_PRECISION - integerDigits;
        int scale = Math.max(fractionDigits, leastScale);
        if (scale > room) {
            return null;
        }
        return new DecimalType(
                DecimalType.MAX_PRECISION, bare || allWhole ? scale : Math.max(scale, Math.min(ROOMY_SCALE, room / 2)));
    }
}
