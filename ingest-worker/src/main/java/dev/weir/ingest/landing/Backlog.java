package dev.weir.ingest.landing;

import dev.weir.formats.Limits;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordFormat;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.ChangeFormat;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has been fetched for a table and not yet decoded, in order. */
final class Backlog {
    private static final long SAMPLE_WAIT_MILLIS = 1000;

    private final Deque<Fetched> waiting = new ArrayDeque<>();
    private long samplingSince;

    void add(Fetched fetched) {
        waiting.add(fetched);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    Fetched first() {
        return waiting.element();
    }

    Fetched removeFirst() {
        return waiting.remove();
    }

    int records() {
        return waiting.stream()
                .mapToInt(fetched -> fetched.records.size() - fetched.done)
                .sum();
    }

    /** The next records, to tell columns from. Null if it may wait a moment longer for more. */
    @Nullable
    List<Payload> sample(RecordFormat format, boolean mayWait, long nowMillis) {
        List<Payload> sample = new ArrayList<>();
        long bytes = 0;
        for (Fetched fetched : waiting) {
            for (int i = fetched.done;
                    i < fetched.records.size()
                            && sample.size() < Math.max(1, format.sampleSize())
                            && bytes < RecordPayload.SAMPLE_BYTES;
                    i++) {
                ByteBuffer value = fetched.records.get(i).value();
                if (value == null ? ChangeFormat.keepsTombstones(format) : value.remaining() <= Limits.RECORD_BYTES) {
                    sample.add(new RecordPayload(fetched.records.get(i)));
                    bytes += value == null ? 0 : value.remaining();
                }
            }
        }
        samplingSince = samplingSince == 0 ? nowMillis : samplingSince;
        if (mayWait
                && sample.size() < format.sampleSize()
                && bytes < RecordPayload.SAMPLE_BYTES
                && nowMillis - samplingSince < SAMPLE_WAIT_MILLIS) {
            return null;
        }
        samplingSince = 0;
        return sample;
    }
}
