package dev.weir.cli.config;

import static dev.weir.cli.config.TableKeys.COMPUTED;
import static dev.weir.cli.config.TableKeys.EXCLUDE;
import static dev.weir.cli.config.TableKeys.KAFKA_COLUMNS;
import static dev.weir.cli.config.TableKeys.KEY;
import static dev.weir.cli.config.TableKeys.SHUFFLE;
import static dev.weir.cli.config.TableKeys.VERSION;
import static dev.weir.cli.config.TableKeys.WHERE;

import dev.weir.dialect.batch.RowExpression;
import dev.weir.formats.schema.ColumnNames;
import dev.weir.ingest.feed.Shaping;
import dev.weir.ingest.feed.Shaping.Formula;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads a table's {@code where} and {@code computed}, and checks them against its other keys. */
final class ShapingKeys {
    private ShapingKeys() {}

    static Formula where(Value place) {
        return formula(null, place);
    }

    static List<Formula> computed(Value place) {
        List<Formula> formulas = new ArrayList<>();
        for (Value item : place.items()) {
            item.entries().forEach((written, expression) -> {
                String name = written.toLowerCase(Locale.ROOT);
                if (!name.equals(ColumnNames.legal(name)) || name.startsWith("weir_")) {
                    throw expression.error("a column's name has only letters, digits and underscores, and does not"
                            + " start with weir_; choose another");
                }
                if (formulas.stream().anyMatch(earlier -> name.equals(earlier.column()))) {
                    throw expression.error("this column is computed twice; remove one");
                }
                formulas.add(formula(name, expression));
            });
        }
        return formulas;
    }

    private static Formula formula(@Nullable String column, Value place) {
        if (place.isNull() || place.text().isBlank()) {
            throw place.error("there is no expression; write one, or remove this");
        }
        return new Formula(column, place.check(() -> RowExpression.parse(place.text())), place.where());
    }

    static void check(Shaping shaping, Given given) {
        for (Setting<?> setting : List.of(WHERE, COMPUTED)) {
            if (given.has(setting) && !TableKeys.hasTopics(given)) {
                throw given.at(setting).error("this shapes a topic's records; add topic or topic_pattern");
            }
        }
        if (given.get(SHUFFLE) && shaping.excludesFields()) {
            throw given.at(SHUFFLE)
                    .error("the shuffle's topic holds whole records, and would keep what exclude leaves out;"
                            + " remove shuffle, or list the fields to keep under include");
        }
        List<String> key =
                given.getOr(KEY, List.of()).stream().map(ColumnNames::legal).toList();
        for (String column : key) {
            if (shaping.leavesOut(column)) {
                throw given.at(EXCLUDE)
                        .error(column
                                + " is in the key, which must be stored; compute a column from it, such as id: sha2("
                                + column + ", 256), and make that the key");
            }
        }
        for (String field : shaping.fieldsBehind(key)) {
            Formula mask = shaping.computed(field);
            if (given.get(KAFKA_COLUMNS)
                    && !shaping.excludes("kafka_key")
                    && (shaping.leavesOut(field) || (mask != null && mask.rewritesField()))) {
                throw given.at(KAFKA_COLUMNS)
                        .error("the Kafka key would keep " + field
                                + ", which is not to be stored; add kafka_key to exclude");
            }
        }
        for (Formula formula : shaping.behind(key)) {
            if (formula.expression().varies()) {
                throw given.at(COMPUTED)
                        .error(formula.column() + " depends on the clock or on chance, so it cannot be in the key");
            }
        }
        String version = given.has(VERSION) ? ColumnNames.legal(given.get(VERSION)) : "";
        if (shaping.computed(version) != null || shaping.leavesOut(version)) {
            throw given.at(VERSION).error("this must be a field that is stored as it comes, not computed or excluded");
        }
    }
}
