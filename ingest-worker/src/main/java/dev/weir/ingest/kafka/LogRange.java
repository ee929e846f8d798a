package dev.weir.ingest.kafka;

import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import org.apache.kafka.common.TopicPartition;

/**
 * What one Kafka partition holds now.
 *
 * @param end one past the last committed offset
 * @param highWatermark one past the last offset, open transactions included
 */
public record LogRange(TopicPartition partition, String topicId, long start, long end, long highWatermark) {
    public OffsetSet landed(Head head) {
        return head.offsets(topicId, partition.partition());
    }

    /** Offsets that the ledger lacks, transaction markers included. */
    public long lag(Head head) {
        return landed(head).missing(start, end).count();
    }

    public Source source(OffsetSet offsets) {
        return new Source(partition.topic(), topicId, partition.partition(), offsets, 0, false);
    }

    @Override
    public String toString() {
        return "topic " + partition.topic() + " partition " + partition.partition();
    }
}
