package dev.weir.ingest.feed;

import dev.weir.base.WeirException;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordFormat;
import dev.weir.ingest.kafka.Breaks;
import dev.weir.ingest.kafka.KafkaAccess;
import dev.weir.ingest.kafka.LogRange;
import dev.weir.table.Table;
import dev.weir.table.definition.TableSettings;
import dev.weir.table.ledger.Head;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A table and the topics that feed it.
 *
 * @param topics empty if there is a pattern
 * @param format makes a new instance on each call
 * @param maxAge the longest that a row waits in a buffer
 * @param maxDeadLetterShare the share of failing records above which the table stops
 * @param shuffleLanes the partitions of the table's shuffle topic, or 0 if it has no shuffle
 */
public record TableFeed(
        TableSettings table,
        List<String> topics,
        @Nullable Pattern topicPattern,
        Supplier<RecordFormat> format,
        Duration maxAge,
        boolean kafkaColumns,
        StartFrom startFrom,
        double maxDeadLetterShare,
        int shuffleLanes,
        Shaping shaping) {
    private static final String SHUFFLE_TOPICS = "weir\\..+\\.\\p{XDigit}{8}\\.shuffle";

    public TableFeed with(StartFrom start, double maxShare) {
        return new TableFeed(
                table, topics, topicPattern, format, maxAge, kafkaColumns, start, maxShare, shuffleLanes, shaping);
    }

    public boolean shuffles() {
        return shuffleLanes > 0;
    }

    /** Matches its topics. However wide the user's pattern, no table's shuffle topic is among them. */
    public Pattern subscription() {
        return Pattern.compile(
                topicPattern == null
                        ? topics.stream().map(Pattern::quote).collect(Collectors.joining("|"))
                        : "(?!" + SHUFFLE_TOPICS + "$)(?:" + topicPattern.pattern() + ")");
    }

    /** The topics named, whether or not they exist, or those that match now. */
    public List<String> topics(KafkaAccess kafka) {
        return topicPattern == null
                ? topics
                : kafka.topics().stream()
                        .filter(subscription().asMatchPredicate())
                        .sorted()
                        .toList();
    }

    /** @throws WeirException if a topic is missing */
    public List<Payload> sample(KafkaAccess kafka, int count) {
        List<String> found = topics(kafka);
        if (found.isEmpty()) {
            throw new WeirException(
                    "no topic matches " + topicPattern + "; correct topic_pattern, which must match a whole name");
        }
        List<Payload> sample = new ArrayList<>();
        for (String topic : found) {
            if (kafka.topicId(topic) == null) {
                throw new WeirException("there is no topic " + topic + "; create it, or correct the table's topic");
            }
            if (sample.size() < count) {
                sample.addAll(kafka.sample(topic, count));
            }
        }
        return sample;
    }

    /** @param head of the table, for the ids under which it knows the topics */
    public List<LogRange> ranges(KafkaAccess kafka, Head head) {
        return kafka.ranges(topics(kafka)).stream()
                .map(range -> range.knownTo(head))
                .toList();
    }

    public Breaks breaks(KafkaAccess kafka, Table fed, Map<TopicPartition, Long> truncatedAt) throws IOException {
        Head earlier = fed.head();
        return new Breaks(earlier, ranges(kafka, earlier), fed.head(), truncatedAt);
    }
}
