package dev.weir.ingest.keyed;

import dev.weir.formats.schema.DocumentFormat;
import dev.weir.table.definition.ChangeTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How records change a keyed table.
 *
 * @param version the column that orders changes; null for the topic's order
 * @param enveloped whether records are Debezium's events, and not whole rows
 * @param framedKeys reads keys that carry a registry's schema id, if there can be any
 * @param kafkaKey the fields of the Kafka key, if they gave the key; null if the config did
 */
public record Keying(
        List<String> key,
        @Nullable String version,
        boolean enveloped,
        @Nullable DocumentFormat framedKeys,
        @Nullable List<String> kafkaKey) {
    /** What the change table keeps, since versions under one key and order mean nothing under another. */
    Map<String, String> properties() {
        return Map.of(
                ChangeTable.KEY,
                String.join(",", key),
                ChangeTable.ORDER,
                version != null ? ChangeTable.BY_COLUMN + version : enveloped ? "source position" : "offset");
    }
}
