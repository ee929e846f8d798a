package dev.weir.ingest.fetch;

import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.landing.SharedRecords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The tables that read one Kafka partition. Those that are near each other form a party, which shares a consumer. */
final class PartitionTaps {
    /** Tables that are ahead wait while one that is this far behind joins them. */
    private static final long NEAR_BYTES = 16 << 20;
    /** The heap that a record takes besides its key and value. */
    private static final int RECORD_BYTES = 200;

    final TopicPartition partition;
    final List<Tap> taps = new ArrayList<>(1);
    /** Where the log ended when last seen. */
    long end;

    private long bytesPerRecord = 1024;

    PartitionTaps(TopicPartition partition) {
        this.partition = partition;
    }

    /** The foremost party first, and in each the hindmost table last. */
    List<List<Tap>> parties() {
        if (taps.size() == 1) {
            return taps.get(0).isOpen() ? List.of(taps) : List.of();
        }
        taps.sort(Comparator.comparingLong(tap -> -tap.next));
        List<List<Tap>> parties = new ArrayList<>();
        List<Tap> party = List.of();
        for (Tap tap : taps) {
            if (tap.isOpen()) {
                if (party.isEmpty() || party.get(0).next - tap.next > NEAR_BYTES / bytesPerRecord) {
                    party = new ArrayList<>();
                    parties.add(party);
                }
                party.add(tap);
            }
        }
        return parties;
    }

    /** Gives all that the log holds from one offset up to another to the tables whose places lie there. */
    void deliver(long from, List<ConsumerRecord<ByteBuffer, ByteBuffer>> polled, OffsetAndMetadata to) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = withOwnTail(polled);
        long bytes = RECORD_BYTES;
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
            bytes += RECORD_BYTES + record.serializedKeySize() + record.serializedValueSize();
        }
        bytesPerRecord = records.isEmpty() ? bytesPerRecord : bytes / records.size();
        int epoch = to.leaderEpoch().orElse(-1);
        List<Tap> takers = new ArrayList<>();
        for (Tap tap : taps) {
            if (tap.isOpen() && from <= tap.next && isOnThisLog(tap, records, epoch) && tap.next < to.offset()) {
                takers.add(tap);
            }
        }
        SharedRecords all = new SharedRecords(records, takers.size());
        for (Tap tap : takers) {
            tap.next = Math.min(to.offset(), tap.goal);
            tap.epoch = Math.max(tap.epoch, epoch);
            SharedRecords wanted = tap.next == to.offset()
                    ? all
                    : new SharedRecords(
                            records.stream()
                                    .filter(record -> record.offset() < tap.goal)
                                    .toList(),
                            1);
            tap.inbox.add(new Inbox.Arrival(partition, wanted, tap.next, epoch), bytes);
        }
    }

    /** The broker has vouched only for the place where the consumer began, so those further on are checked here. */
    private boolean isOnThisLog(Tap tap, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int lastEpoch) {
        if (tap.epoch >= 0 && lastEpoch > tap.epoch) {
            for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
                if (record.offset() < tap.next && record.leaderEpoch().orElse(-1) > tap.epoch) {
                    tap.inbox.fail(new LogTruncationException(
                            Map.of(partition, tap.next), Map.of(partition, new OffsetAndMetadata(record.offset()))));
                    return false;
                }
            }
        }
        return true;
    }

    /**
     * A decoder goes on pointing at the last bytes that it read. Were those part of the broker's response, each quiet
     * table would keep a whole response in the heap.
     */
    private static List<ConsumerRecord<ByteBuffer, ByteBuffer>> withOwnTail(
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> polled) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>(polled);
        for (int i = records.size() - 1; i >= 0; i--) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(i);
            records.set(
                    i,
                    new ConsumerRecord<>(
                            record.topic(),
                            record.partition(),
                            record.offset(),
                            record.timestamp(),
                            record.timestampType(),
                            record.serializedKeySize(),
                            record.serializedValueSize(),
                            copy(record.key()),
                            copy(record.value()),
                            record.headers(),
                            record.leaderEpoch()));
            if (record.value() != null) {
                break;
            }
        }
        return records;
    }

    private static @Nullable ByteBuffer copy(@Nullable ByteBuffer buffer) {
        return buffer == null ? null : ByteBuffer.wrap(RecordPayload.bytes(buffer));
    }
}
