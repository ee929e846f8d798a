package dev.weir.ingest.kafka;

import static java.util.stream.Collectors.toMap;

import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Copies the ledger's offsets into a consumer group that has no members. Only lag tools read them, so a failure costs
 * nothing. Kafka refuses while an earlier Weir's workers are in the group, and those report for themselves.
 */
public final class GroupOffsets {
    private static final long RETRY_MILLIS = 5000;
    /** Kafka deletes the offsets of a group with no members some days after their commit. */
    private static final long RENEW_MILLIS = 3_600_000;

    private final KafkaAccess kafka;
    private final String group;
    private Map<TopicPartition, OffsetAndMetadata> sent = Map.of();
    private KafkaFuture<?> answer = KafkaFuture.completedFuture(true);
    private long sentMillis;

    public GroupOffsets(KafkaAccess kafka, String group) {
        this.kafka = kafka;
        this.group = group;
    }

    /** @param last whether there will be no later chance, so that it must not wait for the answer to the one before */
    public void report(Collection<LogRange> ranges, Table table, boolean last) {
        Head head = table.lastSeen();
        Map<TopicPartition, OffsetAndMetadata> floors = ranges.stream()
                .collect(toMap(
                        LogRange::partition,
                        range -> new OffsetAndMetadata(range.landed(head).floor())));
        long age = table.nowMillis() - sentMillis;
        boolean due = answer.isCompletedExceptionally()
                ? last || age >= RETRY_MILLIS
                : (last || answer.isDone()) && (!floors.equals(sent) || age >= RENEW_MILLIS);
        if (due && !floors.isEmpty()) {
            sent = floors;
            sentMillis = table.nowMillis();
            answer = kafka.setGroupOffsets(group, floors);
        }
    }
}
