package dev.weir.cli.config;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** What the file says in one section. */
record Given(Value place, Map<String, Value> values) {
    boolean has(Setting<?> setting) {
        Value value = values.get(setting.key());
        return value != null && !value.isNull();
    }

    Given with(Setting<?> setting, String text) {
        Map<String, Value> changed = new HashMap<>(values);
        changed.put(setting.key(), unwritten(setting, text));
        return new Given(place, changed);
    }

    Given without(Setting<?> setting) {
        Map<String, Value> changed = new HashMap<>(values);
        changed.remove(setting.key());
        return new Given(place, changed);
    }

    /** The value given, or null. */
    <T> @Nullable T find(Setting<T> setting) {
        return has(setting) ? get(setting) : null;
    }

    <T> T getOr(Setting<T> setting, T absent) {
        return has(setting) ? get(setting) : absent;
    }

    /** The value given, or its default. An absent section is an empty one. */
    <T> T get(Setting<T> setting) {
        Value value = at(setting);
        if (value.isNull() && setting.section() == null) {
            throw place.error(setting.key() + " is missing; add it. " + setting.help());
        }
        return value.check(() -> setting.kind().parser().apply(value));
    }

    Value at(Setting<?> setting) {
        Value value = values.get(setting.key());
        return value == null || value.isNull() ? unwritten(setting, setting.fallback()) : value;
    }

    private Value unwritten(Setting<?> setting, @Nullable String text) {
        return new Value(
                place.file(),
                place.environment(),
                place.path().isEmpty() ? setting.key() : place.path() + "." + setting.key(),
                place.line(),
                new ScalarNode(
                        text == null ? Tag.NULL : Tag.STR,
                        requireNonNullElse(text, ""),
                        null,
                        null,
                        DumperOptions.ScalarStyle.PLAIN));
    }
}
