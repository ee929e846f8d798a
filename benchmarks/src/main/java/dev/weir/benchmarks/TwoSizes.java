package dev.weir.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A table of commands, each timed first on a small input and then on a large one. */
final class TwoSizes {
    private final Bench bench;
    private final Map<String, List<String>> figures = new LinkedHashMap<>();

    TwoSizes(Bench bench) {
        this.bench = bench;
    }

    void time(String work, String... command) throws IOException, InterruptedException {
        double[] seconds = bench.execute(bench.weir(command));
        figures.computeIfAbsent(work, first -> new ArrayList<>())
                .add(String.format(Locale.ROOT, "%.1f, %.1f", seconds[1] + seconds[2], seconds[0]));
    }

    void print(String small, String large) {
        System.out.println("\n| CPU s, wall s | " + small + " | " + large + " |\n|---|--:|--:|");
        figures.forEach((work, both) -> System.out.println("| " + work + " | " + String.join(" | ", both) + " |"));
    }
}
