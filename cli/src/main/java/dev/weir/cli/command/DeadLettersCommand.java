package dev.weir.cli.command;

import dev.weir.base.Text;
import dev.weir.cli.Session;
import dev.weir.cli.WeirCommand;
import dev.weir.cli.config.UsageException;
import dev.weir.columnar.text.Utf8;
import dev.weir.formats.Payload;
import dev.weir.ingest.DeadLetters;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.kafka.Rereader;
import dev.weir.ingest.landing.DeadLetter;
import dev.weir.table.Table;
import dev.weir.table.change.DeadLetterFiles;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "With --json, each has its key, value and headers, in base64.",
        footer = "  weir dead-letters shop.orders --replay")
public final class DeadLettersCommand extends WeirCommand {
    @Parameters(paramLabel = "TABLE")
    private String name = "";

    @Option(
            names = "--replay",
            description = "Feed them through the present config, exactly once. Those that fail again stay.")
    private boolean replay;

    @Option(names = "--discard", description = "Delete them for good. Their records are not read again.")
    private boolean discard;

    @CommandLine.Mixin
    private LetterFilter filter = new LetterFilter();

    @Override
    protected int run(Session session) throws IOException {
        boolean filtered = filter.prepare();
        if (replay && (discard || filtered)) {
            throw new UsageException(
                    "--replay takes every dead letter, so it goes with neither --discard nor a filter");
        }
        Table table = session.warehouse().table(session.tables().landingOf(Session.tableName(name)));
        // A table whose every record failed may have no columns yet.
        DeadLetters letters =
                new DeadLetters(session.tables().feed(table.name()) == null ? table.requireExists() : table);
        if (replay) {
            return replay(session, letters);
        }
        if (discard) {
            long count = filtered ? letters.discard(filter) : new DeadLetterFiles(table).discardAll();
            long left = table.head().deadLetterCount();
            session.print(
                    () -> table + ": discarded " + Text.count(count, "dead letter") + "; " + Text.count(left) + " left",
                    () -> Json.about(table).put("discarded", count).put("left", left));
            return DONE;
        }
        letters.forEach(letter -> {
            if (filter.test(letter)) {
                session.print(() -> text(letter), letter::toJson);
            }
        });
        if (!session.json() && table.lastSeen().deadLetterCount() == 0) {
            session.out().println(table + " has no dead letters");
        }
        return DONE;
    }

    private static int replay(Session session, DeadLetters letters) throws IOException {
        Table table = letters.table();
        try (Rereader topics = new Rereader(session::kafka)) {
            DeadLetters.Replayed result = letters.replay(
                    session.tables().requireFeed(table.name()), session.budget(), session.newWidener(), topics);
            session.print(
                    () -> table + ": landed " + Text.count(result.landed(), "row") + "; " + Text.count(result.failed())
                            + " failed again"
                            + (result.filtered() == 0 ? "" : "; where filtered out " + Text.count(result.filtered()))
                            + (result.gone() == 0
                                    ? ""
                                    : "; the topic no longer has " + Text.count(result.gone())
                                            + ", which stay until you --discard them"),
                    () -> Json.about(table).setAll(Json.of(result)));
            return result.gone() == 0 ? DONE : FAILED;
        }
    }

    private static String text(DeadLetter letter) {
        Payload value = new RecordPayload(letter.record());
        return letter.record().topic() + " partition " + letter.record().partition() + " offset "
                + letter.record().offset() + ": " + Text.printable(letter.reason()) + "\n    "
                + (letter.withheld()
                        ? "(not kept, since it may hold an excluded value; a replay reads it from the topic)"
                        : Utf8.excerpt(value.array(), value.offset(), value.offset() + value.length()));
    }
}
