package dev.weir.formats.schema;

import java.text.Normalizer;
import java.util.Locale;
import java.util.function.Predicate;

/** Turns any field name into one that every engine accepts: lower-case ASCII letters, digits and underscores. */
public final class ColumnNames {
    /** Leaves room for a suffix within the 128 characters of older metastores. */
    private static final int MAX_LENGTH = 120;

    private ColumnNames() {}

    /** Accents are dropped, other letters are spelt by code point, and punctuation becomes an underscore. */
    public static String legal(String fieldName) {
        String letters = Normalizer.normalize(fieldName, Normalizer.Form.NFKD).toLowerCase(Locale.ROOT);
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < letters.length() && name.length() < MAX_LENGTH; ) {
            int c = letters.codePointAt(i);
            i += Character.charCount(c);
            if (!Character.isLetterOrDigit(c)) {
                name.append(Character.getType(c) == Character.NON_SPACING_MARK ? "" : "_");
            } else if (c < 0x80) {
                name.append((char) c);
            } else {
                name.append(c == 'ß' ? "ss" : "u" + Integer.toHexString(c));
            }
        }
        return name.isEmpty() ? "_" : name.substring(0, Math.min(name.length(), MAX_LENGTH));
    }

    /** The legal name, or the first of name_2, name_3 and so on that is not taken. */
    public static String unique(String fieldName, Predicate<String> taken) {
        String base = legal(fieldName);
        String name = base;
        for (int suffix = 2; taken.test(name); suffix++) {
            name = base + "_" + suffix;
        }
        return name;
    }
}
