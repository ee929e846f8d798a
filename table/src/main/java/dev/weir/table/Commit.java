package dev.weir.table;

import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Adopt;
import dev.weir.table.ledger.Append;
import dev.weir.table.ledger.Define;
import dev.weir.table.ledger.Drop;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Handover;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.Reposition;
import dev.weir.table.ledger.Rewrite;
import dev.weir.table.ledger.Trim;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What is told of one commit. It holds no statement and no value.
 *
 * @param kind as users read it
 * @param edit null unless it is one, and was recorded as one
 */
public record Commit(
        long version,
        long timeMillis,
        String kind,
        Effect effect,
        @Nullable Edit edit,
        Counts counts) {
    public static final String OTHER_ENGINE = "other engine";

    private static final String CONVERT = "convert";
    private static final String UPKEEP = "upkeep";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** What it means for the edits before it. */
    public enum Effect {
        NONE,
        /** A table starts, or starts again. */
        BEGINS,
        APPENDS,
        /** The same rows are in other files. */
        KEEPS_ROWS,
        CHANGES_ROWS,
        KEYED_MERGE,
        ENDS,
        PURGES
    }

    /** Rows that are only carried from one file to another count as removed and as added. */
    public record Counts(long rowsAdded, long rowsRemoved, long filesAdded, long filesRemoved) {
        public static final Counts NONE = new Counts(0, 0, 0, 0);

        public Counts plus(Counts other) {
            return new Counts(
                    rowsAdded + other.rowsAdded,
                    rowsRemoved + other.rowsRemoved,
                    filesAdded + other.filesAdded,
                    filesRemoved + other.filesRemoved);
        }

        public boolean removes() {
            return rowsRemoved > 0 || filesRemoved > 0;
        }
    }

    /** @param before the head that the entry followed */
    public static Commit of(Entry entry, Head before, Counts counts) {
        Action action = entry.change();
        Effect effect = Effect.NONE;
        String kind = UPKEEP;
        if (!before.exists()
                && (action instanceof Define || (action instanceof Rewrite made && made.definition() != null))) {
            effect = Effect.BEGINS;
            kind = "create";
        } else if (action instanceof Append) {
            effect = Effect.APPENDS;
            kind = "append";
        } else if (action instanceof Rewrite rewrite) {
            effect = switch (rewrite.operation()) {
                case COMPACT, ALTER -> Effect.KEEPS_ROWS;
                case MERGE -> entry.edit() == null ? Effect.KEYED_MERGE : Effect.CHANGES_ROWS;
                default -> Effect.CHANGES_ROWS;
            };
            kind = words(rewrite.operation());
        } else if (action instanceof Adopt && !counts.equals(Counts.NONE)) {
            effect = counts.removes() ? Effect.CHANGES_ROWS : Effect.APPENDS;
            kind = OTHER_ENGINE;
        } else if (action instanceof Drop
                || (action instanceof Handover handover && handover.way() == Handover.Way.BACK)) {
            effect = Effect.ENDS;
            kind = words(Edit.DROP_TABLE);
        } else if (action instanceof Handover handover && handover.way() == Handover.Way.TO) {
            effect = Effect.ENDS;
            kind = CONVERT;
        } else if (action instanceof Trim trim && trim.purged() > 0) {
            effect = Effect.PURGES;
            kind = "purge";
        } else if (action instanceof Define) {
            kind = "columns";
        } else if (action instanceof Reposition) {
            kind = "offsets";
        }
        return new Commit(
                entry.version(),
                entry.timeMillis(),
                entry.edit() == null ? kind : words(entry.edit()),
                effect,
                entry.edit(),
                counts);
    }

    /** A table that begins as an Iceberg table is handed over too, but was never converted. */
    Commit after(@Nullable Commit previous) {
        boolean born = kind.equals(CONVERT) && previous != null && previous.effect == Effect.BEGINS;
        return born ? new Commit(version, timeMillis, UPKEEP, effect, edit, counts) : this;
    }

    /** Whether it changed nothing that users see. */
    public boolean isUpkeep() {
        return kind.equals(UPKEEP);
    }

    /** Stands for all the commits up to one, of which only their outcome is on record. */
    public static Commit earlier(long version, long timeMillis, long rows, long files) {
        return new Commit(version, timeMillis, "earlier commits", Effect.NONE, null, new Counts(rows, 0, files, 0));
    }

    public static String words(Enum<?> kind) {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** With milliseconds, so that it names this commit in FOR SYSTEM_TIME AS OF. */
    public String time() {
        return TIME.format(Instant.ofEpochMilli(timeMillis));
    }

    @Override
    public String toString() {
        return "version " + version + " (" + kind + ", " + time() + " UTC)";
    }
}
