package dev.weir.ingest.shuffle;

import dev.weir.ingest.kafka.RecordPayload;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Where a shuffled record came from. It travels as the record's key, followed by the original key; the value and headers
 * travel as they are.
 *
 * @param gapFrom the offsets from here up to the record's own hold no record
 * @param isGap whether the record's own offset holds none either, so that it only reports the gap
 */
public record Provenance(
        Uuid topicId,
        int partition,
        long offset,
        long gapFrom,
        boolean isGap,
        long timestamp,
        int leaderEpoch,
        @Nullable ByteBuffer key) {
    private static final byte FORMAT = 1;
    private static final int BYTES = 50;
    private static final int GAP = 1;
    private static final int HAS_KEY = 2;

    Provenance withoutGap() {
        return new Provenance(topicId, partition, offset, offset, isGap, timestamp, leaderEpoch, key);
    }

    byte[] toBytes() {
        byte[] bytes = new byte[BYTES + (key == null ? 0 : key.remaining())];
        ByteBuffer out = ByteBuffer.wrap(bytes)
                .put(FORMAT)
                .put((byte) ((isGap ? GAP : 0) | (key == null ? 0 : HAS_KEY)))
                .putLong(topicId.getMostSignificantBits())
                .putLong(topicId.getLeastSignificantBits())
                .putInt(partition)
                .putInt(leaderEpoch)
                .putLong(offset - gapFrom)
                .putLong(timestamp)
                .putLong(offset);
        if (key != null) {
            out.put(key.duplicate());
        }
        return bytes;
    }

    /** Null for a key that this version's shuffle did not write. */
    public static @Nullable Provenance parse(@Nullable ByteBuffer bytes) {
        if (bytes == null || bytes.remaining() < BYTES || bytes.get(bytes.position()) != FORMAT) {
            return null;
        }
        ByteBuffer in = bytes.duplicate().position(bytes.position() + 1);
        int flags = in.get();
        Uuid topicId = new Uuid(in.getLong(), in.getLong());
        int partition = in.getInt();
        int leaderEpoch = in.getInt();
        long gap = in.getLong();
        long timestamp = in.getLong();
        long offset = in.getLong();
        return new Provenance(
                topicId,
                partition,
                offset,
                offset - gap,
                (flags & GAP) != 0,
                timestamp,
                leaderEpoch,
                (flags & HAS_KEY) == 0 ? null : in.slice());
    }

    /** The record as its own topic holds it. */
    public ConsumerRecord<ByteBuffer, ByteBuffer> restore(String topic, @Nullable ByteBuffer value, Headers headers) {
        return RecordPayload.restore(topic, partition, offset, timestamp, key, value, headers);
    }
}
