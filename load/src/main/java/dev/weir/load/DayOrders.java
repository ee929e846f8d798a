package dev.weir.load;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Whether each column's dates have the day or the month first. One such as 25/03/2027 settles it, if no other in any
 * file of the load says the opposite. The files are searched only once a date has two readings.
 */
final class DayOrders {
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})(\\D.*)?");
    private static final int SHORTEST = "1/2/2027".length();
    private static final int MONTHS = 12;

    private final Runnable search;
    private final Set<String> dayFirst = new HashSet<>();
    private final Set<String> monthFirst = new HashSet<>();
    private boolean searched;

    /** @param search shows every value to {@link #observe} */
    DayOrders(Runnable search) {
        this.search = search;
    }

    /** Rules out most other text at no cost. */
    static boolean mayApply(byte[] bytes, int from, int to) {
        return to - from >= SHORTEST && (isSeparator(bytes[from + 1]) || isSeparator(bytes[from + 2]));
    }

    private static boolean isSeparator(byte b) {
        return b == '-' || b == '.' || b == '/';
    }

    void observe(String column, String text) {
        Matcher date = YEAR_LAST.matcher(text);
        if (date.matches() && (number(date, 1) > MONTHS) != (number(date, 3) > MONTHS)) {
            (number(date, 1) > MONTHS ? dayFirst : monthFirst).add(column);
        }
    }

    /** A date with two readings in the one that its column settles, and anything else as it is. */
    String yearFirst(String column, String text) {
        Matcher date = YEAR_LAST.matcher(text);
        if (!date.matches()
                || Math.max(number(date, 1), number(date, 3)) > MONTHS
                || number(date, 1) == number(date, 3)) {
            return text;
        }
        searchOnce();
        if (dayFirst.contains(column) == monthFirst.contains(column)) {
            return text;
        }
        int day = dayFirst.contains(column) ? 1 : 3;
        return date.group(4) + "-" + padded(date.group(4 - day)) + "-" + padded(date.group(day))
                + requireNonNullElse(date.group(5), "");
    }

    private synchronized void searchOnce() {
        if (!searched) {
            search.run();
            searched = true;
        }
    }

    private static int number(Matcher date, int group) {
        return Integer.parseInt(date.group(group));
    }

    private static String padded(String digits) {
        return digits.length() == 1 ? "0" + digits : digits;
    }
}
