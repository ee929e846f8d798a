package dev.weir.ingest.landing;

import dev.weir.base.SpareCores;
import dev.weir.columnar.batch.Batch;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.TableDefinition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The decoded records that wait to become rows under one definition. They are either the table's own, or borrowed from a decoding
 * for several tables, and never both, so that they stay in order.
 */
final class RowBatch {
    private static final int MIN_ROWS = 64;
    private static final int MIN_SPREAD_BYTES = 768 << 10;

    final TableDefinition definition;
    final int capacity;

    private final Decoding decoding;
    private final List<Decoding> alike = new ArrayList<>();
    private final RowMaker maker;
    private final Selection waiting = new Selection();
    private Cursor[] cursors = {};
    private @Nullable DecodedRecords own;
    private SharedRecords.@Nullable Run borrowed;

    RowBatch(TableDefinition definition, Decoding decoding, RowMaker maker, int maxRows) {
        this.definition = definition;
        this.decoding = decoding;
        this.maker = maker;
        this.capacity = Math.min(maxRows, Batch.capacityFor(decoding.columns));
    }

    /** One of a few sizes, so that a table with few records holds little memory, and seldom needs another batch. */
    static int capacityFor(int records) {
        return records <= MIN_ROWS ? MIN_ROWS : records <= 8 * MIN_ROWS ? 8 * MIN_ROWS : Batch.MAX_ROWS;
    }

    boolean isFull() {
        return own != null && own.batch.isFull();
    }

    boolean isOverfull() {
        return own != null && own.batch.variableBytes() > Batch.MAX_VARIABLE_BYTES;
    }

    /** Returns false, and adds nothing, if the record needs more columns, or a column's convention settled. */
    boolean add(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, Payload payload)
            throws BadRecordException, IOException {
        if (own == null) {
            own = decoding.into(new Batch(decoding.columns, capacity));
            reserveCursors(capacity);
        }
        if (borrowed != null) {
            giveBack();
        }
        cursors[own.batch.size] = cursor;
        return own.add(record, payload);
    }

    private void reserveCursors(int count) {
        cursors = cursors.length < count ? Arrays.copyOf(cursors, count) : cursors;
    }

    /**
     * Takes the records from {@code index} on that were decoded for several tables, as far as they are good and their offsets have no
     * gap. Returns how many; with none, the first is for {@link #add}.
     */
    int borrow(SharedRecords shared, int index, Cursor cursor) throws IOException {
        SharedRecords.Run run = borrowed;
        if (run == null || !run.has(index)) {
            giveBack();
            run = decoding.canShare() ? shared.runWith(index, decoding) : null;
            if (run == null || run.decoded().offsets[index - run.first()] < 0) {
                return 0;
            }
            shape();
            borrowed = run;
            waiting.clear(run.decoded().batch.capacity);
            reserveCursors(run.decoded().batch.capacity);
            Arrays.fill(cursors, index - run.first(), run.decoded().batch.size, cursor);
        }
        long[] offsets = run.decoded().offsets;
        int first = index - run.first();
        int size = run.decoded().batch.size;
        int end = first;
        while (end < size && offsets[first] >= 0 && offsets[end] == offsets[first] + end - first) {
            end++;
        }
        System.arraycopy(Batch.ALL_ROWS, first, waiting.rows, waiting.count, end - first);
        waiting.count += end - first;
        return end - first;
    }

    /**
     * Has several cores decode the records, if there is enough in them to be worth it.
     *
     * @param another makes a decoding like this one's
     */
    void decodeAhead(Fetched fetched, SpareCores cores, Supplier<Decoding> another) throws IOException {
        int count = fetched.records.size();
        int parts = 1 + Math.min(cores.free(), count / MIN_ROWS - 1);
        if (parts < 2 || fetched.done > 0 || fetched.cursor.scattered || !decoding.canShare()) {
            return;
        }
        long bytes = (long) count * new RecordPayload(fetched.records.get(count / 2)).length();
        if (bytes < MIN_SPREAD_BYTES || count > parts * Batch.capacityFor(decoding.columns)) {
            return;
        }
        while (alike.size() < parts) {
            alike.add(alike.isEmpty() ? decoding : another.get());
        }
        fetched.shared = fetched.shared != null ? fetched.shared : new SharedRecords(fetched.records, 1);
        fetched.shared.decodeAhead(alike.subList(0, parts), cores);
    }

    /** Makes rows of the borrowed records, as it must before they are released. */
    void giveBack() throws IOException {
        SharedRecords.Run run = borrowed;
        borrowed = null;
        if (run != null) {
            maker.make(run.decoded(), cursors, waiting);
        }
    }

    /** Makes rows of the records that wait. */
    void shape() throws IOException {
        giveBack();
        if (own != null) {
            try {
                waiting.set(Batch.ALL_ROWS, own.batch.size);
                maker.make(own, cursors, waiting);
            } finally {
                own.clear();
            }
        }
    }
}
