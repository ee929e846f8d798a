package dev.weir.simulation;

import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import java.util.List;

/** What mutants do in place of a rule, where that takes more than a line. */
public final class Lapses {
    private Lapses() {}

    public static Entry withAnotherId(Entry entry) {
        return entry == null
                ? null
                : new Entry(
                        entry.format(),
                        entry.table(),
                        entry.version(),
                        "",
                        entry.timeMillis(),
                        entry.change(),
                        entry.edit());
    }

    /** The offsets of a commit, less that of its dead letter. */
    public static List<Source> withoutDeadLetter(Append.DeadLetterFile deadLetters, List<Source> sources) {
        return deadLetters == null
                ? sources
                : sources.stream().map(Lapses::withoutMalformedRecord).toList();
    }

    private static Source withoutMalformedRecord(Source source) {
        OffsetSet lacking = source.offsets()
                .missing(0, Worker.RECORDS)
                .union(OffsetSet.parse(Worker.MALFORMED + "-" + Worker.MALFORMED));
        return new Source(
                source.topic(),
                source.topicId(),
                source.partition(),
                lacking.missing(0, Worker.RECORDS),
                source.eventTimeMillis(),
                source.idle());
    }
}
