package dev.weir.ingest.landing;

import dev.weir.table.change.ClosedFile;
import dev.weir.table.ledger.OffsetSet;
import dev.weir.table.ledger.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What goes into the next commit: closed files, dead letters, and offsets that hold no row. */
final class CommittableBuilder {
    private static final int MAX_DEAD_LETTER_BYTES = 8 << 20;

    private final Offsets rowless = new Offsets();
    private final Map<Cursor, OffsetSet> offsets = new HashMap<>();
    private final List<ClosedFile> files = new ArrayList<>();
    private final List<byte[]> deadLetters = new ArrayList<>();
    private long deadLetterBytes;
    private long tombstones;
    private long filtered;
    private long oldestMillis = Long.MAX_VALUE;

    long oldestMillis() {
        return oldestMillis;
    }

    boolean isEmpty() {
        return oldestMillis == Long.MAX_VALUE;
    }

    boolean isUrgent() {
        return !files.isEmpty() || deadLetterBytes > MAX_DEAD_LETTER_BYTES;
    }

    void file(ClosedFile closed, Offsets behind, long openedMillis) {
        files.add(closed);
        behind.drainTo(offsets);
        since(openedMillis);
    }

    void deadLetter(Cursor cursor, DeadLetter letter, long nowMillis) throws IOException {
        byte[] line = letter.toLine();
        deadLetters.add(line);
        deadLetterBytes += line.length;
        rowless.of(cursor).add(letter.record().offset());
        since(nowMillis);
    }

    /** A replay holds a commit's dead letters in memory, with the records that it reads from their topic. */
    void toReread(int bytes) {
        deadLetterBytes += bytes;
    }

    void tombstone(Cursor cursor, long offset, long nowMillis) {
        tombstones++;
        rowless.of(cursor).add(offset);
        since(nowMillis);
    }

    void filtered(Cursor[] cursors, long[] offsets, Selection records, long nowMillis) {
        filtered += records.count;
        rowless.add(cursors, offsets, records.rows, 0, records.count);
        since(nowMillis);
    }

    /** Their offsets go with the deletes that they became. */
    void unmatched(int changes) {
        filtered += changes;
    }

    /** Offsets that Kafka skipped: markers, aborted records, and those that log compaction removed. */
    void gap(Cursor cursor, long from, long to, long nowMillis) {
        if (from >= cursor.landedEnd) {
            rowless.of(cursor).addRange(from, to);
            since(nowMillis);
        } else {
            gaps(cursor, cursor.landed.missing(from, to), nowMillis);
        }
    }

    void gaps(Cursor cursor, OffsetSet gaps, long nowMillis) {
        offsets.merge(cursor, gaps, OffsetSet::union);
        since(nowMillis);
    }

    void since(long millis) {
        oldestMillis = Math.min(oldestMillis, millis);
    }

    /** @param heldBack the event times of the Kafka partitions that still have rows in buffers */
    Committable seal(long layout, Collection<Cursor> cursors, Map<Cursor, Long> heldBack) {
        rowless.drainTo(offsets);
        List<Source> sources = new ArrayList<>();
        for (Cursor cursor : cursors) {
            sources.add(cursor.source(
                    offsets.getOrDefault(cursor, OffsetSet.EMPTY),
                    heldBack.getOrDefault(cursor, cursor.eventTimeMillis),
                    cursor.idle && !heldBack.containsKey(cursor)));
        }
        offsets.forEach((cursor, some) -> {
            if (cursor.scattered) {
                // Earlier records may wait in other workers' buffers, so these prove no event time.
                sources.add(cursor.source(some, 0, false));
            }
        });
        return new Committable(layout, files, deadLetters, sources, tombstones, filtered, oldestMillis);
    }

    void discard() {
        Committable.release(files);
    }
}
