package dev.weir.ingest.landing;

import static java.util.Objects.requireNonNull;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Limits;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.RegistryUnavailableException;
import dev.weir.formats.SchemaConflictException;
import dev.weir.ingest.feed.TableFeed;
import dev.weir.ingest.kafka.RecordPayload;
import dev.weir.ingest.keyed.ChangeFormat;
import dev.weir.table.Table;
import dev.weir.table.change.ClosedFile;
import dev.weir.table.change.PartitionBuffers;
import dev.weir.table.change.Widener;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.ledger.CommitRefusedException;
import dev.weir.table.ledger.Head;
import dev.weir.table.partition.PartitionTime;
import dev.weir.table.partition.Partitioner;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's records into committables. Every offset that it is given ends in exactly one of them, as a row, a
 * dead letter or neither. One thread uses it at a time. After an {@link IOException} it must be closed and made again.
 */
public final class Landing implements Closeable {
    private static final long MIN_IDLE_MILLIS = 5000;
    private static final long SHRINK_AFTER_MILLIS = 10_000;

    private final Table table;
    private final TableFeed feed;
    private final MemoryBudget budget;
    private final Consumer<Committable> onReady;
    private final Consumer<DeadLetter> onDeadLetter;
    private final RecordFormat format;
    private final Shaper shaper;
    private final Outgrowth outgrowth;
    private final boolean filters;
    private final boolean withholds;
    private final RowMaker.Outcomes outcomes = new Outcomes();
    private final FailureRate failures;
    private final long layout;
    private final List<Cursor> cursors = new ArrayList<>();
    private final Backlog waiting = new Backlog();
    private CommittableBuilder pending = new CommittableBuilder();
    private @Nullable RowBatch rows;
    private @Nullable PartitionBuffers<Offsets> buffers;
    private final BufferedOffsets buffered =
            new BufferedOffsets((closed, offsets, opened) -> pending.file(closed, offsets, opened));
    /** How many of the next records were in the last sample, so that another would not help them. */
    private int sampled;

    private long nowMillis;
    private int batchRows = RowBatch.capacityFor(0);
    private long batchFilledMillis;

    /** Creates the table, or adds declared columns to it, as far as that needs no record. */
    public Landing(
            Table table,
            TableFeed feed,
            MemoryBudget budget,
            @Nullable Widener widener,
            Consumer<Committable> onReady,
            Consumer<DeadLetter> onDeadLetter)
            throws IOException {
        this.table = table;
        this.feed = feed;
        this.budget = budget;
        this.onReady = onReady;
        this.onDeadLetter = onDeadLetter;
        this.format = feed.format().get();
        this.shaper = new Shaper(feed, format);
        this.outgrowth = new Outgrowth(table, feed.shaping(), shaper, widener);
        this.filters = feed.shaping().filters();
        this.withholds = feed.shaping().withholds();
        Head head = begin();
        this.layout = head.layout();
        this.failures = new FailureRate(
                feed.maxDeadLetterShare(),
                head.sources().values().stream().anyMatch(source -> source.eventTimeMillis() > 0));
        adopt(head);
    }

    /** How long a Kafka partition is silent before it counts as idle. */
    public static long idleMillis(TableFeed feed) {
        return Math.max(2 * feed.maxAge().toMillis(), MIN_IDLE_MILLIS);
    }

    public void track(Cursor cursor) {
        cursors.add(cursor);
    }

    public void offer(Fetched fetched) {
        waiting.add(fetched);
    }

    /** Sets a dead letter aside again, as it is. */
    void keep(DeadLetter letter) throws IOException {
        pending.deadLetter(Cursor.untracked(0), letter, nowMillis);
    }

    long layout() {
        return layout;
    }

    public boolean hasWaitingRecords() {
        return !waiting.isEmpty();
    }

    public long bufferedRows() {
        return buffered.rows();
    }

    /** When the first record that is not yet handed over was read, or {@link Long#MAX_VALUE}. */
    public long oldestMillis() {
        return Math.min(pending.oldestMillis(), buffers == null ? Long.MAX_VALUE : buffers.oldestMillis());
    }

    /**
     * Decodes the waiting records, and hands over what is due.
     *
     * @param mayWait whether records that need new columns may wait a moment for a larger sample
     * @throws RegistryUnavailableException having lost nothing; call again later
     */
    public void land(boolean mayWait) throws IOException {
        nowMillis = table.nowMillis();
        fitBatch();
        try {
            while (!waiting.isEmpty() && (decode(waiting.first()) || widen(mayWait))) {
                if (waiting.first().done == waiting.first().records.size()) {
                    finish(waiting.removeFirst());
                }
            }
        } catch (RegistryUnavailableException | SchemaConflictException e) {
            outgrowth.meet(e instanceof SchemaConflictException conflict ? conflict.outgrown() : null);
            route();
            handOverWhatIsDue();
            throw e;
        }
        outgrowth.meet(null);
        route();
        handOverWhatIsDue();
    }

    /**
     * Hands over everything that has been decoded.
     *
     * @param last whether Kafka partitions that gave nothing count as idle, since there is no time to wait
     */
    public void flush(boolean last) throws IOException {
        if (buffers != null) {
            buffers.closeOlderThan(Long.MAX_VALUE, ClosedFile.Reason.FLUSH);
        }
        cursors.forEach(cursor -> setIdle(
                cursor, cursor.idle || (last && cursor.atEnd && !(filters ? cursor.hasReceived : cursor.hasRead()))));
        if (!pending.isEmpty()) {
            handOver();
        }
    }

    /** A worker may have a thousand tables, so only those with many records keep a large batch. */
    private void fitBatch() {
        int wanted = RowBatch.capacityFor(waiting.records());
        if (wanted >= batchRows) {
            batchFilledMillis = nowMillis;
        }
        if (wanted > batchRows || nowMillis - batchFilledMillis > SHRINK_AFTER_MILLIS) {
            batchRows = wanted;
            batchFilledMillis = nowMillis;
            if (rows != null) {
                rows = shaper.rows(rows.definition, batchRows, outcomes);
            }
        }
    }

    /** Returns false at a record that needs more columns. */
    private boolean decode(Fetched fetched) throws IOException {
        Cursor cursor = fetched.cursor;
        RowBatch batch = rows;
        if (batch != null) {
            batch.decodeAhead(fetched, budget.cores(), () -> shaper.anotherDecoding(batch.definition));
        }
        RecordPayload payload = null;
        for (int count = fetched.records.size(); fetched.done < count; fetched.done++) {
            ConsumerRecord<ByteBuffer, ByteBuffer> record = fetched.records.get(fetched.done);
            payload = payload == null ? new RecordPayload(record) : payload.at(record);
            long offset = record.offset();
            if (offset < cursor.next && !cursor.scattered) {
                if (fetched.mayRepeat) {
                    continue;
                }
                throw new CommitRefusedException("the consumer went back in " + cursor.range);
            }
            if (offset > cursor.next && !cursor.scattered) {
                pending.gap(cursor, cursor.next, offset, nowMillis);
            }
            cursor.next = offset;
            if (fetched.shared != null && offset >= cursor.landedEnd && borrow(fetched.shared, fetched)) {
                continue;
            }
            if ((offset >= cursor.landedEnd || !cursor.landed.contains(offset)) && !decode(cursor, record, payload)) {
                return false;
            }
            cursor.next = offset + 1;
            sampled -= Integer.signum(sampled);
        }
        return true;
    }

    /** Takes the next records as they were decoded for all tables, and stops on the last. Returns false if it can take none. */
    private boolean borrow(SharedRecords shared, Fetched fetched) throws IOException {
        int taken = rows == null ? 0 : rows.borrow(shared, fetched.done, fetched.cursor);
        if (taken == 0) {
            return false;
        }
        fetched.done += taken - 1;
        fetched.cursor.next += taken;
        sampled = Math.max(0, sampled - taken);
        return true;
    }

    private boolean decode(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, Payload payload)
            throws IOException {
        if (record.value() == null && !ChangeFormat.keepsTombstones(format)) {
            pending.tombstone(cursor, record.offset(), nowMillis);
            return true;
        }
        try {
            Limits.checkSize(payload);
            RowBatch batch = rows;
            if (batch == null || !batch.add(cursor, record, payload)) {
                if (sampled == 0) {
                    return false;
                }
                throw shaper.explain(payload, batch != null);
            }
            if (batch.isFull()) {
                route();
            }
        } catch (BadRecordException e) {
            outgrowth.meet(e.outgrown());
            if (shaper.dropsAnyway(record, e)) {
                outcomes.filtered(new Cursor[] {cursor}, new long[] {record.offset()}, Selection.first());
            } else {
                reject(cursor, record, e.kind(), shaper.reason(e));
            }
            // A rejected record leaves its bytes in the batch.
            if (failures.isDue() || (rows != null && rows.isOverfull())) {
                route();
            }
        }
        return true;
    }

    private void finish(Fetched fetched) throws IOException {
        if (fetched.shared != null) {
            if (rows != null) {
                rows.giveBack();
            }
            fetched.shared.release();
        }
        Cursor cursor = fetched.cursor;
        if (fetched.nextOffset > cursor.next) {
            pending.gap(cursor, cursor.next, fetched.nextOffset, nowMillis);
            cursor.next = fetched.nextOffset;
        }
        if (!fetched.gaps.isEmpty()) {
            pending.gaps(cursor, fetched.gaps, nowMillis);
        }
        if (!fetched.records.isEmpty() && !cursor.scattered) {
            ConsumerRecord<ByteBuffer, ByteBuffer> last = fetched.records.get(fetched.records.size() - 1);

            cursor.kafkaTimestampMillis = last.timestamp();
            // One whose records are all filtered out is silent, or its event time would hold the table's back.
            if (!filters) {
                cursor.received(nowMillis);
            }
        }
    }

    private boolean widen(boolean mayWait) throws IOException {
        List<Payload> sample = waiting.sample(format, mayWait, nowMillis);
        if (sample == null) {
            return false;
        }
        route();
        Head head = define(sample);
        // With no columns at all, or no match, the whole sample is beyond help; otherwise only its first record is
        // known to be.
        sampled = head.exists() && shaper.awaited() == null ? 1 : sample.size();
        adopt(head);
        return true;
    }

    /** A column that was just widened may have left a computed one too narrow. */
    private Head begin() throws IOException {
        try {
            return define(List.of());
        } catch (SchemaConflictException e) {
            outgrowth.meet(e.outgrown());
            throw e;
        }
    }

    private Head define(List<Payload> sample) throws IOException {
        return table.define(current -> {
            // Between DROP and RENAME the name must stay free.
            table.requireNotSuspended();
            return shaper.shape(current, sample);
        });
    }

    /** @throws CommitRefusedException unless what it has decoded still fits the table */
    public void requireLayout(Head head) {
        if (head.layout() != layout) {
            throw new CommitRefusedException("the table was dropped or its column types changed");
        }
    }

    private void adopt(Head head) throws IOException {
        requireLayout(head);
        TableDefinition definition = head.definition();
        if (definition == null || (rows != null && rows.definition.equals(definition))) {
            return;
        }
        rows = shaper.rows(definition, batchRows, outcomes);
        if (buffers == null) {
            buffers = new PartitionBuffers<>(
                    budget, definition.dataColumns(), feed.table().write(definition), buffered);
        } else {
            buffers.widen(definition.dataColumns());
        }
    }

    /** Moves the decoded rows into their partitions' buffers. */
    private void route() throws IOException {
        if (rows != null) {
            rows.shape();
        }
        relieve();
        failures.check(false);
    }

    private void relieve() throws IOException {
        if (buffers != null) {
            buffers.relieve(buffered.bytes(buffers.size()) > budget.bytes() / 4);
        }
    }

    private void append(Rows batch, PartitionBuffers<Offsets> files) throws IOException {
        Batch data = batch.data();
        buffered.expect(batch, nowMillis);
        files.spread(data, batch.selection().count, () -> {
            for (Partitioner.Group group : batch.groups()) {
                String refusal = group.refusal() != null
                        ? group.refusal()
                        : table.spellings().claim(group.partition());
                for (int i = group.from(); refusal != null && i < group.to(); i++) {
                    int row = group.rows()[i];
                    reject(
                            batch.cursors()[row],
                            batch.records().record(row),
                            BadRecordException.Kind.PARTITION,
                            refusal);
                }
                if (refusal == null) {
                    files.append(group.partition(), data, group.rows(), group.from(), group.to(), nowMillis);
                    failures.landed(group.to() - group.from());
                }
            }
        });
        buffered.forget();
        batch.advanceEventTimes(nowMillis);
        if (filters) {
            batch.noteReceived(nowMillis);
        }
    }

    private void reject(
            Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, BadRecordException.Kind kind, String reason)
            throws IOException {
        DeadLetter letter = new DeadLetter(record, kind.name().toLowerCase(Locale.ROOT), reason);
        if (withholds) {
            letter = letter.withhold();
            pending.toReread(new RecordPayload(record).length());
        }
        pending.deadLetter(cursor, letter, nowMillis);
        failures.failed(reason);
        onDeadLetter.accept(letter);
    }

    private final class Outcomes implements RowMaker.Outcomes {
        @Override
        public void rows(Rows batch) throws IOException {
            append(batch, requireNonNull(buffers));
            relieve();
        }

        @Override
        public void filtered(Cursor[] cursors, long[] offsets, Selection records) {
            pending.filtered(cursors, offsets, records, nowMillis);
            failures.passed(records.count);
        }

        @Override
        public void unmatched(int changes) {
            pending.unmatched(changes);
        }

        @Override
        public void failed(Cursor cursor, ConsumerRecord<ByteBuffer, ByteBuffer> record, RowMaker.Failure failure)
                throws IOException {
            reject(cursor, record, failure.kind(), failure.reason(withholds));
        }
    }

    private void handOverWhatIsDue() throws IOException {
        long maxAge = feed.maxAge().toMillis();
        if (buffers != null && buffers.oldestMillis() <= nowMillis - maxAge) {
            // Buffers that are nearly as old share the commit.
            buffers.closeOlderThan(nowMillis - maxAge + maxAge / 20, ClosedFile.Reason.AGE);
        }
        for (Cursor cursor : cursors) {
            setIdle(cursor, cursor.idle || (cursor.atEnd && nowMillis - cursor.receivedMillis > idleMillis(feed)));
        }
        if (pending.isUrgent() || pending.oldestMillis() <= nowMillis - maxAge) {
            handOver();
        }
    }

    /** Only a table with time partitions has a use for the news. */
    private void setIdle(Cursor cursor, boolean idle) {
        if (idle && !cursor.idle && rows != null && PartitionTime.eventTimeKey(rows.definition) != null) {
            pending.since(nowMillis);
        }
        cursor.idle = idle;
    }

    private void handOver() {
        failures.check(true);
        Map<Cursor, Long> heldBack = new HashMap<>();
        if (buffers != null) {
            buffers.forEach(offsets -> offsets.holdBack(heldBack));
        }
        Committable ready = pending.seal(layout, cursors, heldBack);
        pending = new CommittableBuilder();
        onReady.accept(ready);
    }

    /** Discards what has not been handed over. */
    @Override
    public void close() throws IOException {
        pending.discard();
        if (buffers != null) {
            buffers.close();
        }
    }
}
