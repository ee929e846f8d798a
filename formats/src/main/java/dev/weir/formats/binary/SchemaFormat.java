package dev.weir.formats.binary;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.SchemaConflictException;
import dev.weir.formats.registry.RecentMap;
import dev.weir.formats.schema.ColumnMerger;
import dev.weir.formats.schema.Target;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A format whose records each have a schema. Every version gets a reader of its own into the same batch. */
public final class SchemaFormat implements RecordFormat {
    /** Finds out what a record is. */
    public interface Opener {
        /** Starts the cursor on the record, after whatever names its type. */
        RecordType open(Payload payload, BinaryCursor in, ByteHeap heap) throws BadRecordException;
    }

    private final Opener opener;
    private final @Nullable RecordType fromFile;
    private final FieldRules rules;
    private final BinaryCursor in = new BinaryCursor();

    /** @param fromFile the type that is known before any record is */
    public SchemaFormat(Opener opener, @Nullable RecordType fromFile, FieldRules rules) {
        this.opener = opener;
        this.fromFile = fromFile;
        this.rules = rules;
    }

    @Override
    public int sampleSize() {
        return 1;
    }

    @Override
    public StructType widen(StructType columns, Set<String> reserved, List<? extends Payload> sample) {
        StructType widened = fromFile == null ? columns : widen(columns, reserved, fromFile);
        Set<RecordType> seen = new HashSet<>();
        ByteHeap heap = new ByteHeap();
        for (Payload payload : sample) {
            try {
                heap.size = 0;
                RecordType type = opener.open(payload, in, heap);
                if (!seen.contains(type)) {
                    widened = widen(widened, reserved, type);
                    seen.add(type);
                }
            } catch (BadRecordException e) {
                // It becomes a dead letter when it is decoded.
            } catch (SchemaConflictException e) {
                if (seen.isEmpty()) {
                    throw e;
                }
                // The records before this one can still land.
                break;
            }
        }
        return widened;
    }

    private StructType widen(StructType columns, Set<String> reserved, RecordType type) {
        StructType widened = ColumnMerger.merge(columns, reserved, type.shape(), rules);
        // Building a reader finds the conflicts, before the table is changed.
        type.reader(Target.row(new Batch(widened, 1), rules));
        return widened;
    }

    @Override
    public RecordDecoder decoder(Batch batch) {
        return new Decoder(batch);
    }

    private final class Decoder implements RecordDecoder {
        private final Batch batch;
        private final Map<RecordType, FieldReader> readers = new RecentMap<>();
        private @Nullable RecordType lastType;
        private @Nullable FieldReader lastReader;

        Decoder(Batch batch) {
            this.batch = batch;
        }

        @Override
        public boolean decode(Payload payload, int row) throws BadRecordException {
            RecordType type = opener.open(payload, in, batch.heap);
            if (!type.equals(lastType)) {
                lastReader = readers.computeIfAbsent(type, this::readerOf);
                lastType = type;
            }
            if (lastReader == null) {
                return false;
            }
            lastReader.read(in, row);
            in.finish();
            return true;
        }

        private @Nullable FieldReader readerOf(RecordType type) {
            boolean fits = ColumnMerger.merge(batch.columns, Set.of(), type.shape(), rules)
                    .equals(batch.columns);
            return fits ? type.reader(Target.row(batch, rules)) : null;
        }
    }
}
