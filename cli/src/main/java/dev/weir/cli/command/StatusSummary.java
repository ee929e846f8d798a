package dev.weir.cli.command;

import dev.weir.base.Text;
import dev.weir.table.definition.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** What {@code weir status} says of many tables: their sum, and a line for each of the worst. */
record StatusSummary(List<StatusReport> reports) {
    static final Comparator<StatusReport> WORST_FIRST = Comparator.<StatusReport, Boolean>comparing(
                    report -> !report.problems().isEmpty())
            .thenComparing(report -> report.head().deadLetterCount() > 0)
            .thenComparingLong(StatusReport::knownLag)
            .thenComparingLong(StatusReport::pending)
            .thenComparingLong(report -> report.files().smallFiles())
            .reversed();

    private static final int SHOWN = 20;

    String text(boolean all) {
        List<StatusReport> worst = reports.stream().sorted(WORST_FIRST).toList();
        int most = all ? Integer.MAX_VALUE : SHOWN;
        List<String> lines = new ArrayList<>();
        lines.add(Text.count(reports.size(), "table") + ", "
                + Text.count(sum(report -> report.problems().isEmpty() ? 0 : 1))
                + " with a problem; "
                + Text.count(sum(report -> report.files().totals().rows()), "row") + " in "
                + Text.bytes(sum(report -> report.files().totals().bytes())));
        // An outage is the same problem for every table.
        Map<String, List<TableName>> problems = new LinkedHashMap<>();
        for (StatusReport report : worst) {
            report.problems()
                    .forEach(problem -> problems.computeIfAbsent(problem, first -> new ArrayList<>())
                            .add(report.table().name()));
        }
        problems.entrySet().stream().limit(most).forEach(problem -> {
            List<TableName> tables = problem.getValue();
            lines.add("PROBLEM  " + tables.get(0)
                    + (tables.size() > 1 ? " and " + Text.count(tables.size() - 1) + " more" : "") + ": "
                    + Text.printable(problem.getKey()));
        });
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("table", "lag", "to merge", "dead letters", "rows", "files", "size", "last rows"));
        worst.stream().limit(most).map(StatusSummary::row).forEach(rows::add);
        lines.add(Text.table(rows).stripTrailing());
        if (worst.size() > most) {
            lines.add("and " + Text.count(worst.size() - most)
                    + " more, which --all lists; weir status TABLE has the details");
        }
        return String.join("\n", lines);
    }

    private long sum(ToLongFunction<StatusReport> figure) {
        return reports.stream().mapToLong(figure).sum();
    }

    private static List<String> row(StatusReport report) {
        return List.of(
                report.table().name().toString(),
                report.lag() == null ? "-" : Text.count(report.knownLag()),
                report.merging() == null ? "-" : Text.count(report.pending()),
                Text.count(report.head().deadLetterCount()),
                Text.count(report.files().totals().rows()),
                Text.count(report.files().totals().files()),
                Text.bytes(report.files().totals().bytes()),
                report.lastRows());
    }
}
