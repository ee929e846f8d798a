package dev.weir.cli.config;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings that may stand together under one key. */
final class Section {
    private final Map<String, Setting<?>> settings = new LinkedHashMap<>();

    Collection<Setting<?>> settings() {
        return settings.values();
    }

    <T> Setting<T> add(String key, Kind<T> kind, @Nullable String fallback, String help) {
        return add(new Setting<>(key, kind, fallback, help, null));
    }

    Setting<Given> nest(String key, Section inner, String help) {
        return add(new Setting<>(key, new Kind<>("section", inner::read, Map.of()), null, help, inner));
    }

    /** Sections under names that the user chooses. */
    Setting<Map<String, Value>> nestEach(String key, Section inner, String help) {
        return add(new Setting<>(key, new Kind<>("sections", Value::entries, Map.of()), null, help, inner));
    }

    private <T> Setting<T> add(Setting<T> setting) {
        settings.put(setting.key(), setting);
        return setting;
    }

    /** Takes keys in any letter case, and with hyphens or dots for underscores. */
    Given read(Value place) {
        Map<String, Value> values = new HashMap<>();
        place.entries().forEach((typed, value) -> {
            String key = typed.toLowerCase(Locale.ROOT).replaceAll("[-. ]", "_");
            if (!settings.containsKey(key)) {
                throw value.error("there is no such setting here; " + Spelling.suggest(key, settings.keySet()));
            }
            if (values.put(key, value) != null) {
                throw value.error("this key is given twice; remove one");
            }
        });
        return new Given(place, values);
    }
}
