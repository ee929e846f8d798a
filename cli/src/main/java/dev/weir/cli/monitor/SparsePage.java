package dev.weir.cli.monitor;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Shortens the metrics of many tables, by leaving out the series that only say that nothing has happened. */
final class SparsePage {
    private static final int MOST_WHOLE_SERIES = 100;
    private static final Pattern MOSTLY_ZERO = Pattern.compile("weir_(sync|keyed|merge|compaction|table_small)_");

    private SparsePage() {}

    /** @param page in Prometheus's text format, where comments come before each metric's series */
    static String of(String page) {
        StringBuilder sparse = new StringBuilder();
        List<String> series = new ArrayList<>();
        page.lines().forEach(line -> {
            if (line.startsWith("#")) {
                move(series, sparse);
                sparse.append(line).append('\n');
            } else {
                series.add(line);
            }
        });
        move(series, sparse);
        return sparse.toString();
    }

    private static void move(List<String> series, StringBuilder page) {
        if (series.size() > MOST_WHOLE_SERIES
                && MOSTLY_ZERO.matcher(series.get(0)).lookingAt()) {
            series.removeIf(line -> line.endsWith("} 0.0"));
        }
        series.forEach(line -> page.append(line).append('\n'));
        series.clear();
    }
}
