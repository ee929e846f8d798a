package dev.weir.ingest;

import dev.weir.ingest.landing.Landing;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** The Kafka partitions that the group has given this worker. One is read only once it has been given a position. */
abstract class Assignment {
    final Consumer<ByteBuffer, ByteBuffer> consumer;
    /** As the callbacks told it. Under the consumer protocol, the consumer's own list changes a moment after them. */
    final Set<TopicPartition> owned = new HashSet<>();

    Assignment(Consumer<ByteBuffer, ByteBuffer> consumer) {
        this.consumer = consumer;
    }

    /** Keeps new partitions from being read before {@link #seek}. */
    void hold(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> consumer.seek(partition, 0));
        consumer.pause(partitions);
        owned.addAll(partitions);
    }

    void release(Collection<TopicPartition> partitions) {
        owned.removeAll(partitions);
        positioned().removeAll(partitions);
    }

    void forgetPositions() {
        positioned().clear();
    }

    final boolean lacksPositions() {
        return !positioned().containsAll(owned);
    }

    /** Reads the partitions that have a position and are short of their goal, or none. */
    final void read(boolean any) {
        Map<Boolean, List<TopicPartition>> split = owned.stream()
                .collect(Collectors.partitioningBy(
                        partition -> any && positioned().contains(partition) && isShortOfGoal(partition)));
        consumer.resume(split.get(true));
        consumer.pause(split.get(false));
    }

    /** A live view. */
    abstract Set<TopicPartition> positioned();

    abstract void subscribe(ConsumerRebalanceListener listener);

    /** Gives a position to each partition that has none. */
    abstract void seek(Landing landing) throws IOException;

    abstract void offer(ConsumerRecords<ByteBuffer, ByteBuffer> records, Landing landing) throws IOException;

    /** Always true of a service, which has no goal. */
    abstract boolean isShortOfGoal(TopicPartition partition);

    abstract boolean isAtGoal();

    abstract void measureLag(IngestMetrics metrics);

    /**
     * Tells the group how far the ledger has got. No guarantee depends on its success.
     *
     * @param flushed whether all that was read has just been committed
     */
    abstract void report(boolean flushed);
}
