package dev.weir.ingest.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/**
 * Chooses a lane for each record. A table partition has a first lane, the same in every worker, and takes one more of
 * those that follow for each further file that it fills within {@code max_age}. One thread uses it.
 */
final class Lanes {
    /** Records go to one lane in runs, which keeps the ledger's offset sets short. */
    static final int RUN = 64;

    private static final int MAX_REMEMBERED = 100_000;

    private static final class Flow {
        final int first;
        long rows;
        long rowsBefore;

        Flow(int first) {
            this.first = first;
        }
    }

    private final int count;
    private final long windowMillis;
    private final Map<String, Flow> flows = new HashMap<>();
    private long windowStart;
    private int widest = 1;
    private int widestBefore = 1;

    Lanes(int count, Duration maxAge) {
        this.count = count;
        this.windowMillis = maxAge.toMillis();
    }

    /** @param filesPerRow the part of a file that one row here stands for, with those that other workers see */
    int choose(String partition, double filesPerRow, long nowMillis) {
        if (nowMillis - windowStart >= windowMillis || flows.size() > MAX_REMEMBERED) {
            roll(nowMillis);
        }
        Flow flow = flows.computeIfAbsent(
                partition, path -> new Flow(Utils.toPositive(Utils.murmur2(path.getBytes(UTF_8))) % count));
        int width = (int) Math.max(1, Math.min(count, Math.max(flow.rows, flow.rowsBefore) * filesPerRow));
        widest = Math.max(widest, width);
        return (flow.first + (int) (flow.rows++ / RUN % width)) % count;
    }

    /** The most lanes that one table partition has had lately. */
    int widest() {
        return Math.max(widest, widestBefore);
    }

    private void roll(long nowMillis) {
        boolean forget = nowMillis - windowStart >= 2 * windowMillis || flows.size() > MAX_REMEMBERED;
        flows.values().removeIf(flow -> forget || flow.rows == 0);
        for (Flow flow : flows.values()) {
            flow.rowsBefore = flow.rows;
            flow.rows = 0;
        }
        widestBefore = forget ? 1 : widest;
        widest = 1;
        windowStart = nowMillis;
    }
}
