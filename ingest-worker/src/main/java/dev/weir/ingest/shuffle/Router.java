package dev.weir.ingest.shuffle;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The one step of the topology: gives each record of one Streams task its lane. */
@SuppressWarnings("JavaLangClash")
final class Router implements Processor<byte[], byte[], Router.Routed, byte[]> {
    /** Larger records might not fit the shuffle's topic, so they are left for the sweep. */
    static final int MAX_RECORD_BYTES = 900_000;

    record Routed(int lane, Provenance origin) {}

    interface Choice {
        /** A lane, or -1 if the record's partition cannot be told. */
        int laneOf(ConsumerRecord<ByteBuffer, ByteBuffer> record, long nowMillis);
    }

    private final Choice choice;
    private final Map<String, Long> nextByTopic = new HashMap<>();
    private @Nullable ProcessorContext<Routed, byte[]> context;
    private int lane;

    Router(Choice choice) {
        this.choice = choice;
    }

    @Override
    public void init(ProcessorContext<Routed, byte[]> started) {
        context = started;
        nextByTopic.clear();
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        ProcessorContext<Routed, byte[]> task = requireNonNull(context);
        String topic = task.recordMetadata().orElseThrow().topic();
        Provenance origin = requireNonNull(Provenance.parse(ByteBuffer.wrap(record.key())));
        Long expected = nextByTopic.put(topic, origin.offset() + 1);
        // A gap counts only if the consumer and this task both saw where it began. Else another worker may have read
        // it.
        boolean agreed = expected != null && expected == origin.gapFrom() && origin.gapFrom() <= origin.offset();
        origin = agreed ? origin : origin.withoutGap();
        if ((origin.isGap() && !agreed) || size(record) > MAX_RECORD_BYTES) {
            return;
        }
        int chosen = choice.laneOf(
                origin.restore(
                        topic, record.value() == null ? null : ByteBuffer.wrap(record.value()), record.headers()),
                task.currentSystemTimeMs());
        // Bad records follow good ones, so that no writer sees only them and takes the config for wrong.
        lane = chosen < 0 ? lane : chosen;
        task.forward(record.withKey(new Routed(lane, origin)));
    }

    private static long size(Record<byte[], byte[]> record) {
        long bytes = (long) record.key().length + (record.value() == null ? 0 : record.value().length);
        for (Header header : record.headers()) {
            bytes += 3L * header.key().length()
                    + (header.value() == null ? 0 : header.value().length)
                    + 2 * Integer.BYTES;
        }
        return bytes;
    }
}
