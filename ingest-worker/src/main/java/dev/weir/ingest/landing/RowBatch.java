package dev.weir.ingest.landing;

import dev.weir.base.SpareCores;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Payload;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.table.definition.PartitionKey;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.partition.PartitionTime;
import dev.weir.table.partition.Partitioner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Rows under one definition, each with the record that it came from. Where a table has no expression, its records are decoded
 * straight into them. Other records, and those decoded for several tables, wait until {@link #shape} makes rows of them.
 */
final class RowBatch {
    private static final int MIN_ROWS = 64;
    private static final int MIN_SPREAD_BYTES = 768 << 10;

    final TableDefinition definition;
    final Cursor[] cursors;
    final long[] offsets;

    private final Batch batch;
    private final Batch data;
    private final Decoding decoding;
    private final List<Decoding> alike = new ArrayList<>();
    private final RowMaker maker;
    private final DecodedRecords rows;
    private final @Nullable KafkaColumns envelope;
    private final Partitioner partitioner;
    private final @Nullable LeafVector eventTime;

    private @Nullable DecodedRecords staged;
    private Cursor[] stagedCursors = {};
    private SharedRecords.@Nullable Run borrowed;
    private Cursor[] borrowedCursors = {};
    private int[] picked = {};
    private int pickedCount;

    RowBatch(TableDefinition definition, Set<String> fromKafka, Decoding decoding, RowMaker maker, int maxRows) {
        this.definition = definition;
        this.decoding = decoding;
        this.maker = maker;
        StructType columns = definition.columns();
        batch = new Batch(
                fromKafka.contains(KafkaColumns.TIMESTAMP.name()) ? columns.with(KafkaColumns.TIMESTAMP) : columns,
                Math.min(maxRows, Batch.capacityFor(columns)));
        data = batch.select(definition.dataColumns());
        rows = maker.hasSteps() ? new DecodedRecords(batch) : decoding.into(batch);
        offsets = rows.offsets;
        envelope = fromKafka.isEmpty() ? null : new KafkaColumns(batch, fromKafka);
        partitioner = new Partitioner(definition);
        PartitionKey timeKey = PartitionTime.eventTimeKey(definition);
        eventTime = timeKey == null ? null : Partitioner.source(batch, timeKey);
        cursors = new Cursor[batch.capacity];
    }

    /** One of a few sizes, so that a table with few records holds little memory, and seldom needs another batch. */
    static int capacityFor(int records) {
        return records <= MIN_ROWS ? MIN_ROWS : records <= 8 * MIN_ROWS ? 8 * MIN_ROWS : Batch.MAX_ROWS;
    }

    boolean isFull() {
        return batch.isFull() || room() == 0 || (staged != null && staged.batch.isFull());
    }

    private int room() {
        return batch.capacity - batch.size - pickedCount - (staged == null ? 0 : staged.batch.size);
    }

    boolean isOverfull() {
        return (staged == null ? batch : staged.batch).variableBytes() > Batch.MAX_VARIABLE_BYTES;
    }

    /** Returns false, and adds nothing, if the record needs more columns, or a column's convention settled. */
    boolean add(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, Payload payload)
            throws BadRecordException {
        if (maker.hasSteps()) {
            return stage(cursor, record, payload);
        }
        if (!rows.add(record, payload)) {
            return false;
        }
        complete(batch.size - 1, cursor);
        return true;
    }

    private boolean stage(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, Payload payload)
            throws BadRecordException {
        if (staged == null) {
            staged = decoding.into(
                    new Batch(decoding.columns, Math.min(batch.capacity, Batch.capacityFor(decoding.columns))));
            stagedCursors = new Cursor[staged.batch.capacity];
        }
        stagedCursors[staged.batch.size] = cursor;
        return staged.add(record, payload);
    }

    private void complete(int row, Cursor cursor) {
        cursors[row] = cursor;
        if (envelope != null) {
            envelope.fill(rows.record(row), row);
        }
    }

    /**
     * Takes the records from {@code index} on that were decoded for several tables, as far as they are good and their offsets have no
     * gap. Returns how many; with none, the first is for {@link #add}.
     */
    int borrow(SharedRecords shared, int index, Cursor cursor) throws IOException {
        if (borrowed == null || !borrowed.has(index)) {
            giveBack();
            borrowed = decoding.canShare() ? shared.runWith(index, decoding) : null;
            if (borrowed == null) {
                return 0;
            }
            if (borrowedCursors.length < borrowed.decoded().batch.size) {
                picked = new int[borrowed.decoded().batch.capacity];
                borrowedCursors = new Cursor[picked.length];
            }
            Arrays.fill(borrowedCursors, cursor);
        }
        DecodedRecords run = borrowed.decoded();
        int first = index - borrowed.first();
        int limit = Math.min(run.batch.size - first, room());
        int count = 0;
        for (long next = run.offsets[first]; count < limit && next >= 0 && run.offsets[first + count] == next; next++) {
            picked[pickedCount++] = first + count++;
        }
        return count;
    }

    /**
     * Has several cores decode the records, if there is enough in them to be worth the copying.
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

    /** Before the shared records are released, or others are borrowed. */
    void giveBack() throws IOException {
        shapePicked();
        borrowed = null;
    }

    /** Makes rows of the records that wait. */
    void shape() throws IOException {
        if (staged != null && staged.batch.size > 0) {
            shape(staged, stagedCursors, Batch.ALL_ROWS, staged.batch.size);
        }
        if (staged != null) {
            staged.clear();
        }
        shapePicked();
    }

    private void shapePicked() throws IOException {
        int count = pickedCount;
        pickedCount = 0;
        if (borrowed != null && count > 0) {
            shape(borrowed.decoded(), borrowedCursors, picked, count);
        }
    }

    private void shape(DecodedRecords source, Cursor[] sourceCursors, int[] selection, int count) throws IOException {
        RowMaker.Selection kept = maker.make(source, sourceCursors, selection, count, batch);
        int first = batch.size;
        rows.addRows(source, kept);
        for (int i = 0; i < kept.count; i++) {
            complete(first + i, sourceCursors[kept.rows[i]]);
        }
    }

    int size() {
        return batch.size;
    }

    ConsumerRecord<ByteBuffer, ByteBuffer> record(int row) {
        return rows.record(row);
    }

    List<Partitioner.Group> groups() {
        return partitioner.split(batch);
    }

    /** Every column of the table. */
    Batch rows() {
        return batch.select(definition.columns());
    }

    /** The columns that go into files. */
    Batch data() {
        data.size = batch.size;
        return data;
    }

    /** Moves each Kafka partition's event time on. A time in the future counts as now, or it would complete too much. */
    void advanceEventTimes(long nowMillis) {
        for (int row = 0; row < batch.size; row++) {
            long millis = nowMillis;
            if (eventTime != null) {
                millis = !eventTime.present[row]
                        ? 0
                        : eventTime.type == Primitive.DATE
                                ? eventTime.values[row] * 86_400_000
                                : eventTime.values[row] / 1000;
            }
            if (millis > cursors[row].eventTimeMillis) {
                cursors[row].eventTimeMillis = Math.min(millis, nowMillis);
            }
        }
    }

    /** Tells each Kafka partition that has given a row. */
    @SuppressWarnings("ReferenceEquality")
    void noteReceived(long nowMillis) {
        for (int row = 0; row < batch.size; row++) {
            if (row == 0 || cursors[row] != cursors[row - 1]) {
                cursors[row].received(nowMillis);
            }
        }
    }

    void clear() {
        rows.clear();
    }
}
