package dev.weir.cli.command;

import static java.util.stream.Collectors.joining;

import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.UsageException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.Breaks;
import dev.weir.ingest.kafka.Resumption;
import dev.weir.ingest.shuffle.ShuffleTopic;
import dev.weir.table.Table;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "A table stops when retention has passed its offsets, a log was truncated, or a topic was made again. This accepts the loss. No row is removed. Restart the workers afterwards."
                        + " After DROP TABLE, say where ingest goes on; workers then start by themselves.",
        footer = "  weir resume shop.orders")
public final class ResumeCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE")
    private String name = "";

    @Option(
            names = "--truncated",
            paramLabel = "TOPIC:PARTITION=OFFSET",
            description = "Where a log diverged, if it has grown again since. The worker's message gives this.")
    private Map<String, Long> truncated = new LinkedHashMap<>();

    @Option(
            names = "--same-topics",
            description = "The brokers were upgraded, and now give ids to the topics that they had: keep the offsets.")
    private boolean sameTopics;

    @ArgGroup
    private @Nullable From from;

    static final class From {
        @Option(names = "--from-drop", description = "After DROP TABLE: go on from the offsets that it had then.")
        boolean drop;

        @Option(names = "--from-start", description = "After DROP TABLE: land the whole topic again.")
        boolean start;

        @Option(names = "--from-end", description = "After DROP TABLE: land only the records that come from now on.")
        boolean end;

        Resumption choice() {
            return drop ? Resumption.FROM_DROP : start ? Resumption.FROM_START : Resumption.FROM_END;
        }
    }

    @Override
    protected int run(Session session) throws IOException {
        TableFeed feed = session.tables().requireFeed(Session.tableName(name));
        Map<TopicPartition, Long> truncatedAt = new HashMap<>();
        truncated.forEach((partition, offset) -> {
            if (!partition.matches(".+:\\d{1,9}") || offset < 0) {
                throw new UsageException("--truncated takes TOPIC:PARTITION=OFFSET, such as orders:0=800");
            }
            truncatedAt.put(
                    new TopicPartition(
                            partition.split(":")[0], Integer.parseInt(partition.split(":")[1])),
                    offset);
        });
        if (from != null) {
            Resumption choice = from.choice();
            choice.apply(session.warehouse(), feed.table(), session.kafka().ranges(feed.topics(session.kafka())));
            session.print(
                    () -> name + " " + choice.description,
                    () -> Json.about(feed.table().name())
                            .put("resumed", choice.name().toLowerCase(Locale.ROOT)));
            return DONE;
        }
        Table table = session.warehouse().table(feed.table().name());
        Breaks breaks = feed.breaks(session.kafka(), table, truncatedAt);
        table.requireNotSuspended();
        List<String> accepted = breaks.descriptions();
        // It may hold records whose offsets Kafka has since given to others.
        boolean emptied = (feed.shuffles() || !accepted.isEmpty())
                && table.lastSeen().version() > 0
                && new ShuffleTopic(table, session.kafka()).delete();
        if (!accepted.isEmpty()) {
            table.reposition(breaks.acceptance(sameTopics));
        }
        session.print(
                () -> accepted.isEmpty()
                        ? name + ": its offsets agree with Kafka; "
                                + (emptied ? "its shuffle starts afresh" : "nothing to do")
                        : accepted.stream().map(each -> "accepted: " + each).collect(joining("\n")),
                () -> Json.about(feed.table().name())
                        .put("shuffle_emptied", emptied)
                        .putPOJO("accepted", accepted));
        return DONE;
    }
}
