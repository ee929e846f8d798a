package dev.weir.cli.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds what a misspelt name was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** {@code did you mean x?} if one name is close, or else all the names. */
    public static String suggest(String typed, Collection<String> names) {
        return names.stream()
                .min(Comparator.comparingInt(name -> distance(typed, name)))
                .filter(name -> distance(typed, name) <= Math.max(2, typed.length() / 3))
                .map(name -> "did you mean " + name + "?")
                .orElse("use one of " + String.join(", ", names));
    }

    private static int distance(String typed, String name) {
        int[] costs = IntStream.rangeClosed(0, name.length()).toArray();
        for (int i = 0; i < typed.length(); i++) {
            int diagonal = costs[0]++;
            for (int j = 0; j < name.length(); j++) {
                int replaced = diagonal + (Character.toLowerCase(typed.charAt(i)) == name.charAt(j) ? 0 : 1);
                diagonal = costs[j + 1];
                costs[j + 1] = Math.min(replaced, Math.min(costs[j], diagonal) + 1);
            }
        }
        return costs[name.length()];
    }
}
