package dev.weir.ingest.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class PollSizeTest {
    private static final TopicPartition CLICKS = new TopicPartition("clicks", 0);

    private final PollSize size = new PollSize();

    private void poll(int times, int records, int bytes) {
        ConsumerRecord<String, String> record = new ConsumerRecord<>(
                CLICKS.topic(),
                0,
                0,
                0,
                TimestampType.CREATE_TIME,
                -1,
                bytes,
                null,
                "",
                new RecordHeaders(),
                Optional.empty());
        for (int i = 0; i < times; i++) {
            size.observe(new ConsumerRecords<>(Map.of(CLICKS, Collections.nCopies(records, record)), Map.of()));
        }
    }

    @Test
    void pollsAreLargeOnlyForABacklogOfSmallRecordsInEveryTopic() {
        poll(100, 10, 100);
        assertThat(size.isLarge(List.of(CLICKS))).isFalse();
        poll(100, 4096, 30_000);
        assertThat(size.isLarge(List.of(CLICKS))).isFalse();
        poll(16, 4096, 100);
        assertThat(size.isLarge(List.of(CLICKS))).isTrue();
        assertThat(size.isLarge(List.of(CLICKS, new TopicPartition("unseen", 0))))
                .isFalse();
        poll(1, 10, 30_000);
        poll(1, 4096, 100);
        assertThat(size.isLarge(List.of(CLICKS))).isFalse();
    }
}
