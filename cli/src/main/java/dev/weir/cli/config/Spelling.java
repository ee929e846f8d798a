package dev.weir.cli.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.dialect.function.value.EditDistance;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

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
        return EditDistance.withSwaps(typed.toLowerCase(Locale.ROOT).getBytes(UTF_8), name.getBytes(UTF_8));
    }
}
