package dev.weir.dialect.function;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewords DuckDB's errors for someone who did not write its SQL. */
public final class EngineMessages {
    private static final Pattern JAVA_FAILURE = Pattern.compile("(?s)WeirException: (.*?)(?:\\R\\s+at .*)?$");
    private static final Pattern NO_FUNCTION =
            Pattern.compile("Catalog Error: Scalar Function with name (\\S+) does not exist!\\s*");
    private static final Pattern BAD_REGULAR_EXPRESSION = Pattern.compile(
            "Invalid Input Error: ((?:missing [)\\]]|unexpected \\)"
                    + "|invalid (?:perl operator|escape sequence|character class)|(?:no argument for|bad) repetition).*)");
    private static final Pattern ADVICE_TO_SET = Pattern.compile("\\s+Use \"SET .*");

    private EngineMessages() {}

    public static String reworded(String message) {
        Matcher failure = JAVA_FAILURE.matcher(message);
        if (failure.find()) {
            return failure.group(1);
        }
        String text = NO_FUNCTION
                .matcher(message)
                .replaceFirst("function $1 does not exist; docs/functions.md lists Impala's. ");
        text = BAD_REGULAR_EXPRESSION.matcher(text).replaceFirst("a regular expression is not in RE2's syntax: $1");
        return ADVICE_TO_SET.matcher(text).replaceFirst("");
    }
}
