package dev.weir.load;

import static java.util.stream.Collectors.joining;

import dev.weir.base.WeirException;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.Conventions;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Decodes records into batches. One that a topic would set aside as a dead letter ends the load. */
final class RecordRows {
    final Batch batch;

    private final RecordFormat format;
    private final RecordDecoder decoder;
    private final String unit;

    /** @param unit what messages call a record */
    RecordRows(RecordFormat format, StructType columns, Conventions conventions, String unit) {
        this.format = format;
        this.batch = new Batch(columns);
        this.decoder = format.decoder(batch, conventions);
        this.unit = unit;
    }

    /** Fills the row after the batch's last. */
    void fillNext(Payload record, long number) throws IOException {
        try {
            if (!decoder.decode(record, batch.size)) {
                StructType needed = format.widen(batch.columns, Set.of(), List.of(record));
                throw RowSource.extraColumn(needed.fields().stream()
                                .filter(field -> !batch.columns.fields().contains(field))
                                .map(Field::toString)
                                .collect(joining(", "))
                        + " in " + unit + " " + number);
            }
        } catch (BadRecordException e) {
            throw new WeirException(unit + " " + number + ": " + e.getMessage(), e);
        }
    }
}
