package dev.weir.cli.command;

import dev.weir.cli.config.UsageException;
import dev.weir.ingest.landing.DeadLetter;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose among dead letters. A letter must meet all that are given. */
final class LetterFilter implements Predicate<DeadLetter> {
    @Option(
            names = "--containing",
            paramLabel = "TEXT",
            description = "Only those with this text in the key, value, a header or the reason.")
    private @Nullable String text;

    @Option(names = "--topic", paramLabel = "TOPIC", description = "Only those of this topic.")
    private @Nullable String topic;

    @Option(names = "--partition", paramLabel = "N", description = "Only those of this Kafka partition.")
    private @Nullable Integer partition;

    @Option(names = "--offset", paramLabel = "N", description = "Only those at this offset.")
    private @Nullable Long offset;

    @Option(
            names = "--before",
            paramLabel = "TIME",
            description = "Only those with an earlier Kafka timestamp, such as 2027-01-01T00:00:00Z.")
    private @Nullable String before;

    private long beforeMillis = Long.MAX_VALUE;

    /** Checks the options, and returns whether any was given. */
    boolean prepare() {
        if (text != null && text.isBlank()) {
            throw new UsageException("--containing needs some text; leave it out to take every dead letter");
        }
        try {
            beforeMillis = before == null
                    ? beforeMillis
                    : OffsetDateTime.parse(before).toInstant().toEpochMilli();
        } catch (DateTimeParseException e) {
            throw new UsageException(
                    "--before takes a time with its zone, such as 2027-01-01T00:00:00Z, not " + before);
        }
        return Stream.of(text, topic, partition, offset, before).anyMatch(Objects::nonNull);
    }

    @Override
    public boolean test(DeadLetter letter) {
        return (topic == null || topic.equals(letter.record().topic()))
                && (partition == null || partition == letter.record().partition())
                && (offset == null || offset == letter.record().offset())
                && letter.record().timestamp() < beforeMillis
                && (text == null || letter.contains(text));
    }
}
