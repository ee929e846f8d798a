package dev.weir.ingest.feed;

import dev.weir.base.WeirException;
import dev.weir.ingest.kafka.Breaks;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.PendingAppend;
import dev.weir.table.Table;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Where in Kafka a table goes on. */
public record Positions(Table table, TableFeed feed, KafkaAccess kafka) {
    /**
     * Finishes publishing, and records where each Kafka partition that is new to the ledger starts, so that records
     * deleted from then on are missed.
     *
     * @throws WeirException if the ledger's offsets no longer mean what they did
     */
    public List<LogRange> prepare() throws IOException {
        Head earlier = table.head();
        List<LogRange> ranges = feed.ranges(kafka, earlier);
        Head head = table.head();
        table.requireNotSuspended();
        table.publish(head);
        new Breaks(earlier, ranges, head, Map.of()).requireNone(table.name(), "");
        List<Source> news = new ArrayList<>();
        ToLongFunction<LogRange> first = head.sources().isEmpty() && !ranges.isEmpty()
                ? feed.startFrom().offsets(kafka, ranges)
                : LogRange::start;
        Map<String, Source> gone = new HashMap<>(head.sources());
        for (LogRange range : ranges) {
            if (gone.remove(range.key()) == null) {
                news.add(range.source(OffsetSet.below(first.applyAsLong(range))));
            }
        }
        for (Source source : gone.values()) {
            // A topic that was deleted, or taken out of the config, must not hold back complete partitions. One that
            // only the later head has may be too new for the ranges.
            if (!source.idle() && earlier.sources().containsKey(source.key())) {
                news.add(new Source(source.topic(), source.topicId(), source.partition(), OffsetSet.EMPTY, 0, true));
            }
        }
        if (!news.isEmpty()) {
            note(head, news);
        }
        return ranges;
    }

    /** Whether readers can see all the records that these held. */
    public boolean hasLanded(List<LogRange> ranges) throws IOException {
        Head head = table.head();
        table.publish(head);
        return ranges.stream().allMatch(range -> range.lag(head) == 0);
    }

    /** The offsets of these partitions that the ledger, as last seen, lacks; NaN if Kafka does not say. */
    public double lag(Predicate<LogRange> counted) {
        try {
            return feed.ranges(kafka, table.lastSeen()).stream()
                    .filter(counted)
                    .mapToDouble(range -> (double) range.lag(table.lastSeen()))
                    .sum();
        } catch (WeirException | KafkaException e) {
            return Double.NaN;
        }
    }

    /** Commits news of Kafka partitions, with no row. */
    public void note(Head seen, List<Source> sources) throws IOException {
        try (PendingAppend append = table.append(seen.layout())) {
            append.consume(sources, 0);
            append.commit();
        }
    }

    /** For a job, which does not wait for a topic. */
    public void requireTopics() {
        for (String topic : feed.topics()) {
            if (kafka.topicId(topic) == null) {
                throw new WeirException("there is no topic " + topic + "; create it, or correct the table's topic");
            }
        }
    }

    public void warnOfMissingTopics(List<LogRange> found) {
        for (String topic : feed.topics()) {
            if (found.stream().noneMatch(range -> range.partition().topic().equals(topic))) {
                LoggerFactory.getLogger(Positions.class)
                        .warn("{}: there is no topic {} yet; waiting for it", table, topic);
            }
        }
    }

    /** With the epoch, the consumer asks the broker whether the log has diverged below this offset. */
    public static OffsetAndMetadata resumeAt(Source source) {
        return new OffsetAndMetadata(
                source.offsets().floor(),
                source.leaderEpoch() < 0 ? Optional.empty() : Optional.of(source.leaderEpoch()),
                "");
    }

    /** @throws WeirException unless the consumer was merely behind the ledger */
    public void explain(OffsetOutOfRangeException outOfRange) throws IOException {
        Map<TopicPartition, Long> truncatedAt = new HashMap<>();
        StringBuilder options = new StringBuilder();
        if (outOfRange instanceof LogTruncationException truncation) {
            truncation.divergentOffsets().forEach((partition, at) -> {
                // The consumer reads for other tables too.
                if (feed.subscription().matcher(partition.topic()).matches()) {
                    truncatedAt.put(partition, at.offset());
                    options.append(
                            " --truncated " + partition.topic() + ":" + partition.partition() + "=" + at.offset());
                }
            });
        }
        feed.breaks(kafka, table, truncatedAt).requireNone(table.name(), options.toString());
    }

    /** @throws WeirException if Kafka has taken back records that are in the shuffle, whose offsets new ones will get */
    public void requireNothingWithdrawn(OffsetOutOfRangeException outOfRange) {
        for (LogRange range : feed.ranges(kafka, table.lastSeen())) {
            Long offset = outOfRange.offsetOutOfRangePartitions().get(range.partition());
            if (offset != null && (offset > range.highWatermark() || outOfRange instanceof LogTruncationException)) {
                throw new WeirException(range + " was truncated below offset " + offset
                        + ", and the shuffle holds records that Kafka no longer has. To drop them and go on, run: weir resume "
                        + table.name());
            }
        }
    }
}
