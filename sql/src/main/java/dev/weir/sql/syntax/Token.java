package dev.weir.sql.syntax;

import java.util.Arrays;
import java.util.Locale;

/**
 * @param text with no quotes or escapes
 * @param spaced whether space came before it, which is what keeps {@code <=} and {@code 1.5} whole
 */
public record Token(Kind kind, String text, boolean spaced) {
    public enum Kind {
        /** A keyword, a bare name or digits. */
        WORD,
        /** In backticks. */
        NAME,
        /** Text to Impala, and a name to most other engines. */
        DOUBLE_QUOTED,
        STRING,
        SYMBOL
    }

    public static Token word(String text) {
        return new Token(Kind.WORD, text, true);
    }

    public boolean is(String word) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
    }

    public boolean isAny(String... words) {
        return Arrays.stream(words).anyMatch(this::is);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.NAME || kind == Kind.DOUBLE_QUOTED;
    }

    public String lowerCase() {
        return text.toLowerCase(Locale.ROOT);
    }
}
