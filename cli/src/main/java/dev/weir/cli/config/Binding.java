package dev.weir.cli.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka has added to a table's entry.
 *
 * @param key the columns of the Kafka key; empty if there is none, and null if the entry did not ask for them, or no record has told
 * @param isLate whether the topic had no record when its entry was first used, so that none of its records is old
 */
public record Binding(String topic, @Nullable List<String> key, boolean isLate) {}
