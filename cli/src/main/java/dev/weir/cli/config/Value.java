package dev.weir.cli.config;

import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A node of the file, which knows where it is. Scalars stay text, so {@code no} and {@code 1.10} are what they look like. */
record Value(Path file, Map<String, String> environment, String path, int line, Node node) {
    private static final Pattern VARIABLE = Pattern.compile("(\\$?)\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");
    private static final int MAX_DEPTH = 8;

    static Value read(Path file, Map<String, String> environment) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setMaxAliasesForCollections(10_000);
        try (InputStream in = Files.newInputStream(file)) {
            Node root = new Yaml(options).compose(new UnicodeReader(in));
            if (root == null) {
                throw new UsageException(file + " is empty; weir init prints a config to start from");
            }
            return new Value(file, environment, "", 1, root);
        } catch (NoSuchFileException e) {
            throw new UsageException(
                    "there is no config file " + file + "; name one with -c, or make one with weir init");
        } catch (MarkedYAMLException e) {
            // The parser's own message quotes the line, which may hold a password.
            throw new UsageException(
                    file + ":" + (e.getProblemMark().getLine() + 1) + ": this is not YAML (" + e.getProblem()
                            + "); use plain spaces, not tabs or no-break ones, and quote a value that has a colon or starts with a symbol");
        } catch (IOException | YAMLException e) {
            boolean encoding = e.getCause() instanceof CharacterCodingException;
            throw new UsageException("cannot read " + file + " (" + (encoding ? "it is not UTF-8" : e.getMessage())
                    + "); give a YAML file in UTF-8");
        }
    }

    boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    boolean isMap() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    String text() {
        if (!(node instanceof ScalarNode scalar)) {
            throw error("expected one value here, not a " + (isMap() ? "map" : "list"));
        }
        return expand(scalar.getValue());
    }

    private String expand(String text) {
        return VARIABLE.matcher(text).replaceAll(variable -> {
            String value = variable.group(1).isEmpty()
                    ? environment.getOrDefault(variable.group(2), variable.group(3))
                    : variable.group().substring(1);
            if (value == null) {
                throw error("the environment has no " + variable.group(2) + "; set it, or write ${" + variable.group(2)
                        + ":-default}");
            }
            return Matcher.quoteReplacement(value);
        });
    }

    /** A list's items; anything else is a list of one. */
    List<Value> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new Value(
                                file, environment, path, item.getStartMark().getLine() + 1, item))
                        .toList()
                : List.of(this);
    }

    Map<String, Value> entries() {
        Map<String, Value> entries = new LinkedHashMap<>();
        if (isNull()) {
            return entries;
        }
        if (!(node instanceof MappingNode map)) {
            throw error("expected lines of key: value here");
        }
        for (NodeTuple entry : map.getValue()) {
            int at = entry.getKeyNode().getStartMark().getLine() + 1;
            String key = new Value(file, environment, path, at, entry.getKeyNode())
                    .text()
                    .strip();
            Value value =
                    new Value(file, environment, path.isEmpty() ? key : path + "." + key, at, entry.getValueNode());
            if (entries.put(key, value) != null) {
                throw value.error("this key is given twice; remove one");
            }
        }
        return entries;
    }

    /** Nested keys joined by dots, and lists by commas. */
    Map<String, String> properties() {
        Map<String, String> properties = new LinkedHashMap<>();
        addProperties("", properties, 0);
        return properties;
    }

    private void addProperties(String prefix, Map<String, String> properties, int depth) {
        entries().forEach((key, value) -> {
            if (value.isMap() && depth < MAX_DEPTH) {
                value.addProperties(prefix + key + ".", properties, depth + 1);
            } else {
                properties.put(
                        prefix + key, value.items().stream().map(Value::text).collect(joining(",")));
            }
        });
    }

    /** Relative paths start at the config file. */
    Path resolve(String relative) {
        String expanded =
                relative.startsWith("~/") ? System.getProperty("user.home") + relative.substring(1) : relative;
        return file.toAbsolutePath().resolveSibling(expanded).normalize();
    }

    /** Puts this place on any complaint. */
    <T> T check(Supplier<T> step) {
        try {
            return step.get();
        } catch (UsageException e) {
            throw e;
        } catch (WeirException | IllegalArgumentException | DateTimeException e) {
            throw error(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    UsageException error(String problem) {
        return new UsageException(where() + problem);
    }

    /** The start of a message about it. */
    String where() {
        return file + ":" + line + ": " + (path.isEmpty() ? "" : path + ": ");
    }
}
