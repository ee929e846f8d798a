package dev.weir.cli.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import dev.weir.table.definition.TableName;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's name with holes, such as {@code shop.{name}}, which the named groups of a topic's pattern fill. */
final class NameTemplate {
    private static final Pattern HOLE = Pattern.compile("\\{\\s*(\\w+)\\s*}");

    private final String text;
    private final Pattern topics;
    private final Pattern names;

    /** @throws WeirException if no topic could give a legal name */
    NameTemplate(String typed, Pattern topics) {
        this.text = typed.contains(".") ? typed : "default." + typed;
        this.topics = topics;
        if (!Stream.of(fill(group -> "x").split("\\.", 2)).allMatch(part -> part.matches("[A-Za-z0-9]\\w{0,127}"))) {
            throw new WeirException("'" + typed + "' is not a template of names; write it as database.{name},"
                    + " with letters, digits and underscores around the braces");
        }
        // Java 17 lists no pattern's groups, but a match knows them.
        Matcher any = Pattern.compile("|" + topics.pattern()).matcher("");
        any.matches();
        fill(group -> {
            try {
                return requireNonNullElse(any.group(group), "");
            } catch (IllegalArgumentException e) {
                throw new WeirException(
                        "topic_pattern has no group named " + group + "; write that part as (?<" + group + ">.+)");
            }
        });
        this.names = Pattern.compile(
                Stream.of(HOLE.split(text, -1)).map(Pattern::quote).collect(joining("\\w*")), Pattern.CASE_INSENSITIVE);
    }

    static boolean isOne(String typed) {
        return typed.contains("{") || typed.contains("}");
    }

    /** Null if the pattern does not match. The name is as the topic spells it, and need not be legal. */
    @Nullable
    String nameFor(String topic) {
        Matcher match = topics.matcher(topic);
        return match.matches() ? fill(group -> requireNonNullElse(match.group(group), "")) : null;
    }

    boolean gives(String topic, TableName name) {
        return name.toString().equalsIgnoreCase(nameFor(topic));
    }

    boolean couldGive(TableName name) {
        return names.matcher(name.toString()).matches();
    }

    private String fill(UnaryOperator<String> groups) {
        return HOLE.matcher(text).replaceAll(hole -> Matcher.quoteReplacement(groups.apply(hole.group(1))));
    }
}
