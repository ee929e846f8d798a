package dev.weir.table.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.table.Commit;
import dev.weir.table.ledger.Action;
import dev.weir.table.ledger.Edit;
import dev.weir.table.ledger.Entry;
import dev.weir.table.ledger.Head;
import dev.weir.table.ledger.LedgerJson;
import java.io.IOException;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * What Weir says of its own commit in the snapshot's summary.
 *
 * @param before the state that it followed, if a later state would not tell its definition or its loads
 * @param mapping the name mapping of that state
 */
record CommitNote(
        int format,
        long version,
        long timeMillis,
        String kind,
        Commit.Effect effect,
        @Nullable Edit edit,
        @Nullable IcebergState before,
        @Nullable String mapping) {
    static final String PROPERTY = "weir.commit";

    static CommitNote of(Action action, @Nullable Edit edit, IcebergVersion base, Head next) {
        Entry entry = new Entry(LedgerJson.FORMAT, next.table(), next.version(), "", next.timeMillis(), action, edit);
        Commit commit = Commit.of(entry, base.head, Commit.Counts.NONE);
        boolean differs = next.layout() == next.version()
                || (edit != null && (next.definedAt() == next.version() || next.loadedAt() == next.version()));
        boolean tells = differs && next.edited() != null;
        return new CommitNote(
                LedgerJson.FORMAT,
                next.version(),
                next.timeMillis(),
                commit.kind(),
                commit.effect(),
                edit,
                tells ? base.state : null,
                tells ? base.metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING) : null);
    }

    /** @param frozen the ledger whose last commit made the table */
    static CommitNote ofFirst(Head frozen, long version, boolean converted) {
        Edit.Last last = frozen.edited();
        Edit edit = last != null && last.version() == frozen.version() ? last.kind() : null;
        String kind = edit != null ? Commit.words(edit) : converted ? "convert" : "create";
        return new CommitNote(
                LedgerJson.FORMAT, version, frozen.timeMillis(), kind, Commit.Effect.BEGINS, edit, null, null);
    }

    /** Null for another engine's. */
    static @Nullable CommitNote in(org.apache.iceberg.Snapshot snapshot) {
        String text = snapshot.summary().get(PROPERTY);
        return text == null
                ? null
                : LedgerJson.read(
                        (text + "\n").getBytes(UTF_8),
                        CommitNote.class,
                        "the summary of snapshot " + snapshot.snapshotId());
    }

    String text() throws IOException {
        return new String(LedgerJson.write(this), UTF_8).stripTrailing();
    }
}
