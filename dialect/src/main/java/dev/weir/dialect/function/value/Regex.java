package dev.weir.dialect.function.value;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.weir.base.WeirException;
import java.util.List;

/** RE2 as Impala sets it up: of the matches that start first, the longest wins. */
public final class Regex {
    private static final Memo<List<String>, Regex> COMPILED = new Memo<>(key -> new Regex(key.get(0), key.get(1)));

    /** A choice, a lazy repetition, a repeated group, or flags, which can make every repetition lazy. */
    private static final java.util.regex.Pattern MAY_STOP_SHORT =
            java.util.regex.Pattern.compile("\\||[*+?}]\\?|\\)[*+?{]|\\(\\?\\w*U");

    private final Pattern pattern;

    private Regex(String text, String options) {
        int flags = Pattern.LONGEST_MATCH;
        for (int i = 0; i < options.length(); i++) {
            char option = options.charAt(i);
            flags = switch (option) {
                case 'c' -> flags & ~Pattern.CASE_INSENSITIVE;
                case 'i' -> flags | Pattern.CASE_INSENSITIVE;
                case 'm' -> flags | Pattern.MULTILINE;
                case 'n' -> flags | Pattern.DOTALL;
                default ->
                    throw new WeirException("a regular expression has no option " + option + "; write c, i, m or n");
            };
        }
        try {
            pattern = Pattern.compile(text, flags);
        } catch (PatternSyntaxException e) {
            throw new WeirException(text + " is not a regular expression: " + e.getDescription());
        }
    }

    public static Regex of(String pattern, String options) {
        return COMPILED.get(List.of(pattern, options));
    }

    /** Whether the first match is sure to be the longest, as it is where only single characters repeat, greedily. */
    public static boolean isFirstLongest(String pattern) {
        return !MAY_STOP_SHORT.matcher(pattern).find();
    }

    public boolean isIn(String text) {
        return pattern.matcher(text).find();
    }

    public String extract(String text, long group) {
        Matcher match = pattern.matcher(text);
        return group >= 0 && group <= pattern.groupCount() && match.find() ? group(match, (int) group) : "";
    }

    /** An empty match right after another match is not replaced. */
    public String replace(String text, String replacement) {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        boolean first = true;
        for (Matcher match = pattern.matcher(text); match.find(); first = false) {
            if (first || match.end() > copied) {
                result.append(text, copied, match.start());
                rewrite(match, replacement, result);
                copied = match.end();
            }
        }
        return result.append(text, copied, text.length()).toString();
    }

    private void rewrite(Matcher match, String replacement, StringBuilder result) {
        for (int i = 0; i < replacement.length(); i++) {
            char c = replacement.charAt(i);
            char next = i + 1 < replacement.length() ? replacement.charAt(i + 1) : ' ';
            if (c != '\\') {
                result.append(c);
            } else if (next == '\\' || (next >= '0' && next <= '0' + Math.min(9, pattern.groupCount()))) {
                result.append(next == '\\' ? "\\" : group(match, next - '0'));
                i++;
            } else {
                throw new WeirException("in the replacement " + replacement
                        + ", a backslash must be followed by another, or by a group's number");
            }
        }
    }

    /** @param position of the first byte to search, from 1 */
    public int count(String text, long position) {
        if (position < 1) {
            throw new WeirException("regexp_match_count counts positions from 1, not " + position);
        }
        byte[] bytes = StringBytes.bytes(text);
        Matcher match = pattern.matcher(bytes);
        int count = 0;
        for (int at = (int) Math.min(position - 1, bytes.length); at <= bytes.length && match.find(at); count++) {
            at = match.end() > match.start() ? match.end() : at + 1;
        }
        return count;
    }

    private static String group(Matcher match, int number) {
        String text = match.group(number);
        return text == null ? "" : text;
    }
}
