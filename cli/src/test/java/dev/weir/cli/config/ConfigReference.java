package dev.weir.cli.config;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The reference page and the JSON Schema, from the declarations. */
public final class ConfigReference {
    private ConfigReference() {}

    public static String markdown() {
        StringBuilder page = new StringBuilder();
        describe(Config.ROOT, "", "The top level of the file.", page);
        return page.toString();
    }

    private static void describe(Section section, String path, String help, StringBuilder page) {
        page.append("\n## " + (path.isEmpty() ? "Top level" : "`" + path + "`") + "\n\n" + help + "\n");
        if (path.equals("defaults")) {
            return;
        }
        page.append("\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
        for (Setting<?> setting : section.settings()) {
            if (setting.section() == null) {
                page.append("| `%s` | %s | %s | %s |\n"
                        .formatted(
                                setting.key(),
                                setting.kind().name(),
                                setting.fallback() == null ? "" : "`" + setting.fallback() + "`",
                                setting.help()));
            }
        }
        for (Setting<?> setting : section.settings()) {
            Section inner = setting.section();
            if (inner != null) {
                describe(inner, path.isEmpty() ? setting.key() : path + "." + setting.key(), setting.help(), page);
            }
        }
    }

    public static String jsonSchema() throws IOException {
        Map<String, Object> schema = schema(Config.ROOT);
        schema.put("$schema", "http://json-schema.org/draft-07/schema#");
        schema.put("definitions", Map.of("table", schema(TableKeys.SECTION)));
        schema.put("title", "Weir config");
        return new ObjectMapper()
                        .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                        .writerWithDefaultPrettyPrinter()
                        .writeValueAsString(schema)
                + "\n";
    }

    private static Map<String, Object> nested(Section section) {
        return section.equals(TableKeys.SECTION) ? Map.of("$ref", "#/definitions/table") : schema(section);
    }

    private static Map<String, Object> schema(Section section) {
        Map<String, Object> properties = new HashMap<>();
        for (Setting<?> setting : section.settings()) {
            Section inner = setting.section();
            Map<String, Object> property = new HashMap<>(
                    inner == null
                            ? setting.kind().schema()
                            : setting.kind().name().equals("sections")
                                    ? Map.of("type", List.of("object", "null"), "additionalProperties", nested(inner))
                                    : nested(inner));
            property.put(
                    "description",
                    setting.help() + (setting.fallback() == null ? "" : " Default: " + setting.fallback() + "."));
            properties.put(setting.key(), property);
        }
        return new HashMap<>(
                Map.of("type", List.of("object", "null"), "properties", properties, "additionalProperties", false));
    }
}
