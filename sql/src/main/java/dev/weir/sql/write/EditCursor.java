package dev.weir.sql.write;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.LeafVector;
import dev.weir.columnar.batch.Values;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.FileEdits;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.columnar.type.StructType;
import dev.weir.sql.engine.Scope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/** Walks one file's edits in step with its rows. */
final class EditCursor {
    /** The rows of the last batch that got new values. */
    final int[] changed = new int[Batch.MAX_ROWS];

    private final List<Field> values;
    private final BatchReader reader;
    private final Batch edits;
    private long left;
    private int at;
    private long batchStart;

    EditCursor(ParquetFile file, Edits.Range range, List<Field> values) throws IOException {
        this.values = values;
        List<Field> fields = new ArrayList<>(values);
        fields.add(new Field(Scope.ROW, Primitive.BIGINT));
        fields.add(new Field(Edits.DELETED, Primitive.BOOLEAN));
        List<RowGroup> groups = file.footer().row_groups;
        long skip = range.first();
        int first = 0;
        while (skip >= groups.get(first).num_rows) {
            skip -= groups.get(first++).num_rows;
        }
        this.edits = new Batch(new StructType(fields));
        this.reader = new BatchReader(file, edits, groups.subList(first, groups.size()));
        while (reader.next() && skip >= edits.size) {
            skip -= edits.size;
        }
        this.at = (int) skip;
        this.left = range.count();
    }

    /** What the file's rows go through, given those of them that are dropped. */
    static FileEdits edits(ParquetFile file, Edits.Range range, List<Field> values, BitSet dropped) {
        return new FileEdits(dropped, values, () -> new EditCursor(file, range, values)::applyTo);
    }

    /** The numbers of all the rows that have an edit. */
    static BitSet rows(ParquetFile file, Edits.Range range) throws IOException {
        return new EditCursor(file, range, List.of()).rows(false);
    }

    static BitSet deletedRows(ParquetFile file, Edits.Range range) throws IOException {
        return range.deletions() == 0 ? new BitSet() : new EditCursor(file, range, List.of()).rows(true);
    }

    private BitSet rows(boolean onlyDeleted) throws IOException {
        BitSet rows = new BitSet();
        LeafVector numbers = (LeafVector) edits.vectors[0];
        for (; left > 0; advance()) {
            if (!onlyDeleted || edits.vectors[1].present[at]) {
                rows.set(Math.toIntExact(numbers.values[at]));
            }
        }
        return rows;
    }

    private void advance() throws IOException {
        if (--left > 0 && ++at == edits.size) {
            reader.next();
            at = 0;
        }
    }

    boolean isSpent() {
        return left == 0;
    }

    /** Changes the file's next rows in place, and returns how many {@link #changed}. */
    int applyTo(Batch batch) throws IOException {
        Vector[] targets = values.stream()
                .map(field -> batch.vectors[batch.columns.indexOf(field.name())])
                .toArray(Vector[]::new);
        LeafVector rows = (LeafVector) edits.vectors[targets.length];
        Vector deleted = edits.vectors[targets.length + 1];
        int count = 0;
        for (; left > 0 && rows.values[at] < batchStart + batch.size; advance()) {
            if (!deleted.present[at]) {
                int row = (int) (rows.values[at] - batchStart);
                changed[count++] = row;
                for (int i = 0; i < targets.length; i++) {
                    Values.copy(edits.vectors[i], at, targets[i], row);
                }
            }
        }
        batchStart += batch.size;
        return count;
    }
}
