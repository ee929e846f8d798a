package dev.weir.ingest.fetch;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Decides when a consumer takes large polls. A poll costs as much as a thousand small records, so a backlog is cheaper in
 * large ones. But Kafka bounds a poll only in records, so they are safe only while each topic is known to have small ones.
 */
final class PollSize {
    static final int LARGE = 16_384;
    private static final int BUSY_RECORDS = LARGE / 4;
    private static final int BUSY_POLLS = 16;
    private static final int SMALL_RECORD_BYTES = 1024;
    private static final int SAMPLE_STEP = 16;

    private final Set<String> smallTopics = new HashSet<>();
    private int busyPolls;

    <T> void observe(ConsumerRecords<T, T> polled) {
        if (polled.count() == BUSY_RECORDS && busyPolls < BUSY_POLLS) {
            busyPolls++;
        }
        for (TopicPartition partition : polled.partitions()) {
            if (areSmall(polled.records(partition))) {
                smallTopics.add(partition.topic());
            } else {
                smallTopics.remove(partition.topic());
                busyPolls = 0;
            }
        }
    }

    private static <T> boolean areSmall(List<ConsumerRecord<T, T>> records) {
        long excess = 0;
        for (int i = 0; i < records.size(); i += SAMPLE_STEP) {
            excess += records.get(i).serializedKeySize() + records.get(i).serializedValueSize() - SMALL_RECORD_BYTES;
        }
        return excess <= 0;
    }

    boolean isLarge(Collection<TopicPartition> assigned) {
        return busyPolls == BUSY_POLLS
                && assigned.stream().allMatch(partition -> smallTopics.contains(partition.topic()));
    }
}
