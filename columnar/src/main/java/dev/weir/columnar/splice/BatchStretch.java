package dev.weir.columnar.splice;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.ColumnSink;
import dev.weir.columnar.write.FileBuffer;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/** The columns that go value by value: those that are nested, converted, missing or changed. */
final class BatchStretch extends Stretch {
    /** The widest fixed value, with its code and levels. */
    private static final int ENTRY_BYTES = 21;

    private final StructType table;
    private final Batch batch;
    private final BatchReader reader;
    private final FileEdits.Patch patch;
    private final ColumnSink[] sinks;
    private final int[] selection = new int[Batch.MAX_ROWS];

    BatchStretch(ParquetFile file, List<RowGroup> groups, StructType columns, StructType table, FileEdits.Patch patch) {
        this.table = table;
        this.batch = new Batch(columns);
        this.reader = new BatchReader(file, batch, groups);
        this.patch = patch;
        this.sinks = new ColumnSink[columns.size()];
    }

    @Override
    int read() throws IOException {
        reader.next();
        patch.applyTo(batch);
        maxBytes = ((long) batch.size * batch.columns.leafCount() + batch.nestedElements()) * ENTRY_BYTES
                + batch.heap.size;
        return batch.size;
    }

    @Override
    void aimAt(FileBuffer buffer) throws IOException {
        for (int i = 0; i < sinks.length; i++) {
            sinks[i] = buffer.column(table.indexOf(batch.columns.field(i).name()));
        }
    }

    @Override
    void write(BitSet gone) throws IOException {
        int count = FileEdits.selectExcept(gone, batch.size, selection);
        for (int i = 0; i < sinks.length; i++) {
            sinks[i].add(batch.vectors[i], selection, count);
        }
    }
}
