package dev.weir.ingest.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.table.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Consumer properties that suit a worker. The user's own win. */
public final class ConsumerDefaults {
    private static final int MB = 1 << 20;
    private static final String METADATA_MAX_AGE = "metadata.max.age.ms";
    private static final String SESSION_TIMEOUT = "session.timeout.ms";

    private ConsumerDefaults() {}

    /** @param consumers how many may share the memory */
    public static Map<String, String> of(Map<String, String> user, MemoryBudget budget, int consumers) {
        long fetchBytes = Math.max(MB / 4, Math.min(16 * MB, budget.bytes() / 16 / Math.max(1, consumers)));
        long session = millis(user, SESSION_TIMEOUT, 10_000);
        Map<String, String> defaults = new HashMap<>();
        defaults.put("max.poll.records", Integer.toString(Batch.MAX_ROWS));
        defaults.put("fetch.max.bytes", Long.toString(fetchBytes));
        defaults.put("max.partition.fetch.bytes", Long.toString(Math.min(fetchBytes, 2 * MB)));
        defaults.put("receive.buffer.bytes", "-1");
        defaults.put(METADATA_MAX_AGE, Long.toString(metadataMaxAge(user).toMillis()));
        defaults.put(SESSION_TIMEOUT, Long.toString(session));
        // A worker hears of a rebalance with a heartbeat.
        defaults.put("heartbeat.interval.ms", Long.toString(Math.min(1000, session / 4)));
        return defaults;
    }

    static Duration metadataMaxAge(Map<String, String> user) {
        return Duration.ofMillis(millis(user, METADATA_MAX_AGE, 30_000));
    }

    private static long millis(Map<String, String> user, String key, long otherwise) {
        try {
            return user.containsKey(key) ? Long.parseLong(user.get(key).strip()) : otherwise;
        } catch (NumberFormatException e) {
            throw new WeirException(key + " under kafka is not a whole number of milliseconds; correct it", e);
        }
    }

    /** The group that gets a table's offsets. The ledger's id keeps apart two warehouses that use one name. */
    public static String group(Map<String, String> user, Table table, int tables) {
        String chosen = user.get("group.id");
        if (chosen == null) {
            return "weir." + table.name() + "." + table.lastSeen().table().substring(0, 8);
        }
        return tables == 1 ? chosen : chosen + "." + table.name();
    }

    /** The group that workers join. */
    static String workers(Map<String, String> user, String warehouse) {
        return user.getOrDefault("group.id", "weir") + ".workers-"
                + UUID.nameUUIDFromBytes(warehouse.getBytes(UTF_8)).toString().substring(0, 8);
    }
}
