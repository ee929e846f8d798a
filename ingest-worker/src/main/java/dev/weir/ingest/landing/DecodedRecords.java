package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Records, each with its values in the same row of a batch. */
final class DecodedRecords {
    final Batch batch;
    /** -1 where the row is empty, since its record is a tombstone or a bad one. */
    final long[] offsets;

    /** Untyped, since a cast would fetch each record from memory as it is copied. */
    private final Object[] records;

    private final RecordDecoder decoder;
    private final Conventions conventions;

    /** For rows that are only ever filled some other way. */
    DecodedRecords(Batch batch) {
        this(batch, (payload, row) -> false, Conventions.bySample());
    }

    DecodedRecords(Batch batch, RecordDecoder decoder, Conventions conventions) {
        this.batch = batch;
        this.offsets = new long[batch.capacity];
        this.records = new Object[batch.capacity];
        this.decoder = decoder;
        this.conventions = conventions;
    }

    /** Returns false, and adds nothing, if the record needs more columns, or a column's convention settled. */
    boolean add(ConsumerRecord<ByteBuffer, ByteBuffer> record, Payload payload) throws BadRecordException {
        int row = batch.size;
        boolean decoded = false;
        try {
            decoded = decoder.decode(payload, row);
        } finally {
            decoded &= !conventions.takeWaiting();
            if (!decoded) {
                batch.clearRow(row);
            }
        }
        if (decoded) {
            addRow(record, record.offset());
        }
        return decoded;
    }

    @SuppressWarnings("unchecked")
    ConsumerRecord<ByteBuffer, ByteBuffer> record(int row) {
        return (ConsumerRecord<ByteBuffer, ByteBuffer>) records[row];
    }

    void addRow(ConsumerRecord<ByteBuffer, ByteBuffer> record, long offset) {
        records[batch.size] = record;
        offsets[batch.size++] = offset;
    }

    /** For rows that have been filled from these. */
    void addRows(DecodedRecords source, RowMaker.Selection rows) {
        for (int i = 0; i < rows.count; i++) {
            records[batch.size + i] = source.records[rows.rows[i]];
            offsets[batch.size + i] = source.offsets[rows.rows[i]];
        }
        batch.size += rows.count;
    }

    void clear() {
        Arrays.fill(records, 0, batch.size, null);
        batch.clear();
    }
}
