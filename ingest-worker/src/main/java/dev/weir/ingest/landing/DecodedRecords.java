package dev.weir.ingest.landing;

import dev.weir.columnar.batch.Batch;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Records, each with its values in the same row of a batch. */
final class DecodedRecords {
    final Batch batch;
    /** -1 where the row is empty, since its record is a tombstone or a bad one. */
    final long[] offsets;

    private final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
    private final RecordDecoder decoder;
    private final Conventions conventions;

    DecodedRecords(Batch batch, RecordDecoder decoder, Conventions conventions) {
        this.batch = batch;
        this.offsets = new long[batch.capacity];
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

    ConsumerRecord<ByteBuffer, ByteBuffer> record(int row) {
        return records.get(row);
    }

    void addRow(ConsumerRecord<ByteBuffer, ByteBuffer> record, long offset) {
        records.add(record);
        offsets[batch.size++] = offset;
    }

    void clear() {
        records.clear();
        batch.clear();
    }
}
