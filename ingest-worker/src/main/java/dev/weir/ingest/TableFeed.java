package dev.weir.ingest;

import dev.weir.formats.RecordFormat;
import dev.weir.table.definition.TableSettings;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table and the topics that feed it.
 *
 * @param topics empty if there is a pattern
 * @param format makes a new instance on each call
 * @param maxAge the longest that a row waits in a buffer
 * @param startGroup a consumer group whose offsets a new table starts from, instead of the start of the topic
 */
public record TableFeed(
        TableSettings table,
        List<String> topics,
        @Nullable Pattern topicPattern,
        Supplier<RecordFormat> format,
        Duration maxAge,
        boolean kafkaColumns,
        @Nullable String startGroup) {

    public boolean reads(String topic) {
        return topicPattern == null
                ? topics.contains(topic)
                : topicPattern.matcher(topic).matches();
    }
}
