package dev.weir.formats.json;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.StructType;
import dev.weir.formats.BadRecordException;
import dev.weir.formats.FieldRules;
import dev.weir.formats.Payload;
import dev.weir.formats.RecordDecoder;
import dev.weir.formats.RecordFormat;
import dev.weir.formats.schema.ColumnMerger;
import dev.weir.formats.schema.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Records that are one JSON object each. Fields without a column get one, of a type inferred from a sample. */
public final class JsonFormat implements RecordFormat {
    private static final int SAMPLE_SIZE = 10_000;

    private final FieldRules rules;
    private final JsonCursor in = new JsonCursor();

    private JsonFormat(FieldRules rules) {
        this.rules = rules;
    }

    public static RecordFormat of(FieldRules rules) {
        return new JsonFormat(rules);
    }

    @Override
    public int sampleSize() {
        return SAMPLE_SIZE;
    }

    @Override
    public StructType widen(StructType columns, Set<String> reserved, List<? extends Payload> sample) {
        Batch trial = new Batch(columns, 1);
        RecordDecoder decoder = decoder(trial);
        List<Payload> good = new ArrayList<>();
        Payload firstUnplaced = null;
        for (Payload payload : sample) {
            try {
                trial.size = 1;
                trial.clear();
                if (!decoder.decode(payload, 0) && firstUnplaced == null) {
                    firstUnplaced = payload;
                }
                good.add(payload);
            } catch (BadRecordException e) {
                // It becomes a dead letter when it is decoded, and has no say in the columns.
            }
        }
        if (firstUnplaced == null) {
            return columns;
        }
        Shape shape = new Shape(Target.row(trial, rules));
        // A record that fits has no new values, but its nulls and spellings still count.
        for (Payload payload : good) {
            try {
                in.start(payload);
                shape.observe(in);
            } catch (BadRecordException e) {
                // Likewise.
            }
        }
        StructType widened = shape.type() instanceof StructType fields
                ? ColumnMerger.merge(columns, reserved, fields, rules)
                : columns;
        // The rules can keep part of a struct and yet nothing of the map that a larger sample makes of it.
        return widened.equals(columns) && sample.size() > 1
                ? widen(columns, reserved, List.of(firstUnplaced))
                : widened;
    }

    @Override
    public RecordDecoder decoder(Batch batch) {
        Unplaced unplaced = new Unplaced();
        ObjectReader reader = new ObjectReader(Target.row(batch, rules), unplaced);
        return (payload, row) -> {
            unplaced.leaves = 0;
            in.start(payload);
            reader.read(in, row);
            in.finish();
            return unplaced.leaves == 0;
        };
    }
}
