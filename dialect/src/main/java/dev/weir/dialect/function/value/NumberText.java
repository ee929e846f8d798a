package dev.weir.dialect.function.value;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers as Impala spells and reads them. */
public final class NumberText {
    private static final List<String> BYTE_UNITS = List.of("B", "KB", "MB", "GB");

    private NumberText() {}

    /** With 15 digits if those read back as the value, and otherwise 17. */
    public static String ofDouble(double value) {
        String text = general(value, 15);
        return !Double.isFinite(value) || Double.parseDouble(text) == value ? text : general(value, 17);
    }

    public static String ofFloat(float value) {
        String text = general(value, 6);
        return !Float.isFinite(value) || Float.parseFloat(text) == value ? text : general(value, 8);
    }

    /** C's {@code %g}. */
    private static String general(double value, int digits) {
        if (!Double.isFinite(value) || value == 0) {
            return Double.isNaN(value) ? "nan" : (Math.copySign(1, value) < 0 ? "-" : "") + (value == 0 ? "0" : "inf");
        }
        BigDecimal rounded = new BigDecimal(value)
                .round(new MathContext(digits, RoundingMode.HALF_EVEN))
                .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        return exponent >= -4 && exponent < digits
                ? rounded.toPlainString()
                : rounded.scaleByPowerOfTen(-exponent).toPlainString() + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    public static String ofBytes(long bytes) {
        double size = (double) bytes;
        int unit = 0;
        while (Math.abs(size) >= 1024 && unit < BYTE_UNITS.size() - 1) {
            size /= 1024;
            unit++;
        }
        return bytes == 0 ? "0" : new BigDecimal(size).setScale(2, RoundingMode.HALF_EVEN) + " " + BYTE_UNITS.get(unit);
    }

    /** Empty unless the text is pairs of hexadecimal digits. */
    public static String unhex(String text) {
        if (text.length() % 2 != 0 || !text.chars().allMatch(HexFormat::isHexDigit)) {
            return "";
        }
        byte[] bytes = HexFormat.of().parseHex(text);
        return StringBytes.text(
                bytes, bytes.length, "unhex gives a string, and these bytes are not UTF-8; from_hex gives a binary");
    }

    /**
     * Reads digits up to the first that the base lacks.
     *
     * @param toBase a negative one writes a sign, and a positive one two's complement
     */
    public static @Nullable String convert(String number, long fromBase, long toBase) {
        if (!isBase(fromBase) || !isBase(toBase)) {
            return null;
        }
        String text = number.strip();
        boolean negative = text.startsWith("-");
        int from = negative || text.startsWith("+") ? 1 : 0;
        int to = from;
        while (to < text.length()
                && text.charAt(to) < 128
                && Character.digit(text.charAt(to), (int) Math.abs(fromBase)) >= 0) {
            to++;
        }
        long value;
        try {
            value = to == from ? 0 : Long.parseLong(text, 0, to, (int) Math.abs(fromBase));
        } catch (NumberFormatException overflow) {
            value = -1;
        }
        if (fromBase < 0 && !negative) {
            return null;
        }
        return (toBase < 0 ? Long.toString(value, (int) -toBase) : Long.toUnsignedString(value, (int) toBase))
                .toUpperCase(Locale.ROOT);
    }

    private static boolean isBase(long base) {
        return Math.abs(base) >= Character.MIN_RADIX && Math.abs(base) <= Character.MAX_RADIX;
    }
}
