package dev.weir.cli.config;

import static dev.weir.cli.config.TableKeys.ENVELOPE;
import static dev.weir.cli.config.TableKeys.FORMAT;
import static dev.weir.cli.config.TableKeys.FRAMING;
import static dev.weir.cli.config.TableKeys.KEY;
import static dev.weir.cli.config.TableKeys.MAX_MERGE_WAIT;
import static dev.weir.cli.config.TableKeys.MESSAGE;
import static dev.weir.cli.config.TableKeys.RENAME;
import static dev.weir.cli.config.TableKeys.SCHEMA;
import static dev.weir.cli.config.TableKeys.SHUFFLE;
import static dev.weir.cli.config.TableKeys.START_FROM;
import static dev.weir.cli.config.TableKeys.START_FROM_GROUP;
import static dev.weir.cli.config.TableKeys.TOPIC;
import static dev.weir.cli.config.TableKeys.TOPIC_PATTERN;
import static dev.weir.cli.config.TableKeys.VERSION;
import static java.util.stream.Collectors.joining;

import dev.weir.formats.schema.ColumnNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How a table's own keys, its template's and the defaults come together. */
final class Layers {
    private static final List<List<Setting<?>>> ALTERNATIVES =
            List.of(List.of(TOPIC, TOPIC_PATTERN), List.of(START_FROM, START_FROM_GROUP));

    private Layers() {}

    /** A key of the upper layer wins whole, even with no value. So does its choice between two alternatives. */
    static Given over(Given upper, Given lower) {
        Map<String, Value> values = new HashMap<>(lower.values());
        for (List<Setting<?>> alternatives : ALTERNATIVES) {
            if (alternatives.stream().anyMatch(upper::has)) {
                alternatives.forEach(setting -> values.remove(setting.key()));
            }
        }
        values.putAll(upper.values());
        return new Given(upper.place(), values);
    }

    /** Leaves out the defaults that are for other kinds of table. In the entry itself, they would be mistakes. */
    static Given complete(Given own, Given defaults) {
        Given given = over(own, defaults);
        List<Setting<?>> unfit = new ArrayList<>();
        if (!TableKeys.hasTopics(given)) {
            unfit.addAll(TableKeys.OF_FEEDS);
        }
        unfit.addAll(given.has(KEY) || given.has(ENVELOPE) ? List.of(SHUFFLE) : List.of(VERSION, MAX_MERGE_WAIT));
        if (given.find(FORMAT) == RecordEncoding.Format.JSON) {
            unfit.addAll(List.of(SCHEMA, FRAMING, MESSAGE));
        }
        for (Setting<?> setting : unfit) {
            given = own.has(setting) ? given : given.without(setting);
        }
        return given;
    }

    /** @param kafkaKey empty for a table that is appended to */
    static Given withKey(Given given, List<String> kafkaKey) {
        Map<String, String> renamed = new HashMap<>();
        given.getOr(RENAME, Map.of()).forEach((field, column) -> renamed.put(ColumnNames.legal(field), column));
        return kafkaKey.isEmpty()
                ? given
                : given.with(
                        KEY,
                        kafkaKey.stream()
                                .map(field -> renamed.getOrDefault(field, field))
                                .collect(joining(",")));
    }
}
