package dev.weir.ingest.shuffle;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** Puts the {@link Provenance} of each record of one Kafka partition in its key, since a processor is told too little of it. */
final class Stamper {
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final TopicPartition partition;
    private final Uuid topicId;
    /** Where the last poll ended. Streams may have moved the consumer since, which the {@link Router} finds out. */
    private long next = UNKNOWN;

    Stamper(TopicPartition partition, Uuid topicId) {
        this.partition = partition;
        this.topicId = topicId;
    }

    void moved() {
        next = UNKNOWN;
    }

    /** @param end where the consumer goes on; a poll gives it also for a partition in which it has not advanced */
    List<ConsumerRecord<byte[], byte[]>> stamp(List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata end) {
        List<ConsumerRecord<byte[], byte[]>> stamped = new ArrayList<>(records.size() + 1);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            long offset = record.offset();
            Provenance origin = new Provenance(
                    topicId,
                    partition.partition(),
                    offset,
                    Math.min(next, offset),
                    false,
                    record.timestamp(),
                    record.leaderEpoch().orElse(-1),
                    record.key() == null ? null : ByteBuffer.wrap(record.key()));
            stamped.add(record(origin, record.value(), record.headers(), record.leaderEpoch()));
            next = offset + 1;
        }
        // Streams neither shows nor commits offsets that hold no record, such as a transaction's marker.
        if (next != end.offset() && end.offset() > 0) {
            Provenance gap = new Provenance(
                    topicId,
                    partition.partition(),
                    end.offset() - 1,
                    Math.min(next, end.offset()),
                    true,
                    -1,
                    end.leaderEpoch().orElse(-1),
                    null);
            stamped.add(record(gap, null, new RecordHeaders(), end.leaderEpoch()));
        }
        next = end.offset();
        return stamped;
    }

    private ConsumerRecord<byte[], byte[]> record(
            Provenance origin, byte @Nullable [] value, Headers headers, Optional<Integer> leaderEpoch) {
        byte[] key = origin.toBytes();
        return new ConsumerRecord<>(
                partition.topic(),
                partition.partition(),
                origin.offset(),
                origin.timestamp(),
                TimestampType.CREATE_TIME,
                key.length,
                value == null ? 0 : value.length,
                key,
                value,
                headers,
                leaderEpoch);
    }
}
