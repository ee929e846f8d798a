package dev.weir.ingest.intake;

import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.ingest.landing.Landing;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The Kafka partitions that the group has given this worker. One is read only once it has been given a position. */
public abstract class Inflow implements AutoCloseable {
    protected final Consumer<ByteBuffer, ByteBuffer> consumer;
    /** As the callbacks told it. Under the consumer protocol, the consumer's own list changes a moment after them. */
    protected final Set<TopicPartition> owned = new HashSet<>();

    private final Runnable stopExport;
    private boolean joined;

    /** @param meters null unless the consumer's metrics are to be served */
    protected Inflow(
            KafkaAccess kafka, Map<String, String> defaults, @Nullable String group, @Nullable MeterRegistry meters) {
        consumer = kafka.consumer(defaults, group);
        stopExport = meters == null ? () -> {} : kafka.export(consumer, meters);
    }

    public final ConsumerRecords<ByteBuffer, ByteBuffer> poll(long millis) {
        return consumer.poll(Duration.ofMillis(millis));
    }

    /** Ends the poll under way, or the next. Safe from any thread. */
    public final void wake() {
        consumer.wakeup();
    }

    /** Keeps new partitions from being read before {@link #seek}. */
    public void hold(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> consumer.seek(partition, 0));
        consumer.pause(partitions);
        owned.addAll(partitions);
        joined = true;
    }

    /** Whether the group has said which partitions are this worker's, if any. */
    final boolean hasJoined() {
        return joined;
    }

    public void release(Collection<TopicPartition> partitions) {
        owned.removeAll(partitions);
        positioned().removeAll(partitions);
    }

    public void forgetPositions() {
        positioned().clear();
    }

    final boolean lacksPositions() {
        return !positioned().containsAll(owned);
    }

    /** Reads the partitions that have a position and are short of their goal, or none. */
    public final void read(boolean any) {
        Map<Boolean, List<TopicPartition>> split = owned.stream()
                .collect(Collectors.partitioningBy(
                        partition -> any && positioned().contains(partition) && isShortOfGoal(partition)));
        consumer.resume(split.get(true));
        consumer.pause(split.get(false));
    }

    /** A live view. */
    protected abstract Set<TopicPartition> positioned();

    public abstract void subscribe(ConsumerRebalanceListener listener);

    /** Gives a position to each partition that has none. */
    protected abstract void seek(Landing landing) throws IOException;

    protected abstract void offer(ConsumerRecords<ByteBuffer, ByteBuffer> records, Landing landing) throws IOException;

    /** Always true of a service, which has no goal. */
    protected abstract boolean isShortOfGoal(TopicPartition partition);

    public abstract boolean isAtGoal();

    /** Whether this worker is the one that counts the lag of this partition of the table's topics. */
    protected abstract boolean answersFor(LogRange range);

    protected abstract void measureLag(IngestMetrics metrics);

    /**
     * Tells the group how far the ledger has got. No guarantee depends on its success.
     *
     * @param flushed whether all that was read has just been committed
     */
    public abstract void report(boolean flushed);

    /** Whether the table must stop, for a cause that {@link #finish} throws. */
    public boolean hasFailed() {
        return false;
    }

    /** Follows the worker's last commit. */
    public void finish() throws IOException {
        report(true);
    }

    @Override
    public void close() {
        stopExport.run();
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
    }
}
