package dev.weir.columnar.splice;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.page.PageSummary;
import dev.weir.columnar.page.Physical;
import dev.weir.columnar.page.StoredPage;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ChunkReader;
import dev.weir.columnar.read.FileCheck;
import dev.weir.columnar.read.FileColumn;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.type.Widening;
import dev.weir.columnar.write.ColumnSink;
import dev.weir.columnar.write.FileBuffer;
import dev.weir.columnar.write.FileSeries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * Appends files to a series, column by column where it can: dictionary codes are mapped rather than looked up, and
 * PLAIN pages keep their compressed bytes. A page is decoded, to find damage and its bounds, unless its checksum and
 * the page index do that.
 */
public final class Splicer {
    static final int CODE_AND_LEVEL_BYTES = 3;

    private final FileSeries series;
    private final StructType columns;
    private final ChunkReader[] readers;
    private @Nullable Batch rowBatch;

    public Splicer(FileSeries series) {
        this(series, series.pool().columns());
    }

    /** @param columns the series' own, as the files name them */
    public Splicer(FileSeries series, StructType columns) {
        this.series = series;
        this.columns = columns;
        this.readers = Stream.generate(ChunkReader::new).limit(columns.size()).toArray(ChunkReader[]::new);
    }

    public FileSeries series() {
        return series;
    }

    public void append(ParquetFile file) throws IOException {
        append(file, FileEdits.NONE);
    }

    /** The file's {@linkplain ParquetFile#deleted deleted} rows are dropped too. */
    public void append(ParquetFile file, FileEdits edits) throws IOException {
        append(file, edits, true);
    }

    /** The same, into a series that takes nothing else. Rows that still fit one file stay in one. */
    public void appendAlone(ParquetFile file, FileEdits edits) throws IOException {
        if (!mayFitOneFile(file) || !series.tryAsOneFile(() -> append(file, edits, false))) {
            append(file, edits);
        }
    }

    /** A guess, which spares a full file that is bound to grow the first of two passes. */
    private boolean mayFitOneFile(ParquetFile file) {
        // Another writer's encodings are no guide to Weir's.
        if (!file.isByWeir()) {
            return false;
        }
        for (Field stored : file.columns().fields()) {
            Field wanted = columns.find(stored.name());
            if (wanted != null
                    && Widening.isNumber(stored.type())
                    && !wanted.type().equals(stored.type())) {
                return false;
            }
        }
        return file.length() <= series.pool().options().fileBytes();
    }

    private void append(ParquetFile file, FileEdits edits, boolean cuts) throws IOException {
        FileCheck.indexes(file);
        List<RowGroup> groups = file.footer().row_groups.stream()
                .filter(group -> group.num_rows > 0)
                .toList();
        BitSet deleted = file.deleted();
        if (edits.isEmpty() && deleted.isEmpty()) {
            for (RowGroup group : groups) {
                if (!appendByColumn(file, group)) {
                    appendByPage(file, List.of(group), edits, cuts);
                }
            }
            return;
        }
        try {
            // Edits count every row of the file.
            appendByPage(file.without(new BitSet()), groups, edits.alsoDropping(deleted), cuts);
        } finally {
            file.without(deleted);
        }
    }

    private void appendByPage(ParquetFile file, List<RowGroup> groups, FileEdits edits, boolean cuts)
            throws IOException {
        long done = new Lockstep(file, groups, columns, edits, series, cuts).run();
        if (done < groups.stream().mapToLong(RowGroup::getNum_rows).sum()) {
            appendByRow(file, groups, edits, done);
        }
    }

    private void appendByRow(ParquetFile file, List<RowGroup> groups, FileEdits edits, long from) throws IOException {
        Batch batch = rowBatch == null ? new Batch(columns) : rowBatch;
        rowBatch = batch;
        FileEdits.Patch patch = edits.patches().run();
        int[] selection = new int[batch.capacity];
        long first = 0;
        for (BatchReader reader = new BatchReader(file, batch, groups); reader.next(); first += batch.size) {
            patch.applyTo(batch);
            BitSet gone = edits.droppedAmong(first, first + batch.size);
            gone.set(0, (int) Math.max(0, Math.min(batch.size, from - first)));
            series.append(batch, selection, 0, FileEdits.selectExcept(gone, batch.size, selection));
        }
    }

    /** Returns false, having written nothing, unless the whole row group certainly fits. */
    private boolean appendByColumn(ParquetFile file, RowGroup group) throws IOException {
        boolean[] direct = new boolean[columns.size()];
        long maxBytes = 0;
        for (int i = 0; i < direct.length; i++) {
            FileColumn column = file.fileColumns().fields().get(columns.field(i).name());
            direct[i] = openDirect(file, group, i);
            if (direct[i] && column instanceof FileColumn.Leaf leaf) {
                maxBytes += maxBytes(
                        group.columns.get(leaf.index()).meta_data,
                        readers[i],
                        columns.field(i).type());
            } else if (column instanceof FileColumn.Leaf
                    && !columns.field(i).type().isBytes()) {
                maxBytes += group.num_rows * 16;
            } else if (column != null) {
                return false;
            }
        }
        FileBuffer buffer = series.buffer();
        if (maxBytes + group.num_rows * CODE_AND_LEVEL_BYTES * columns.leafCount() > buffer.room()) {
            return false;
        }
        List<Task.Work> fills = new ArrayList<>();
        for (int i = 0; i < direct.length; i++) {
            ColumnSink sink = buffer.column(i);
            ChunkReader reader = readers[i];
            Field field = columns.field(i);
            fills.add(
                    direct[i]
                            ? () -> pages(file, group, reader, sink)
                            : () -> vectors(file, List.of(group), field, sink));
        }
        buffer.fillSideBySide(fills, maxBytes, Task.Work::run);
        buffer.endRows(group.num_rows);
        series.pool().relieve();
        return true;
    }

    /** Leaves the column's reader on its first page. */
    private boolean openDirect(ParquetFile file, RowGroup group, int column) throws IOException {
        FileColumn.Leaf leaf = directLeaf(file, List.of(group), columns.field(column));
        if (leaf == null) {
            return false;
        }
        readers[column].open(file, group, leaf);
        return readers[column].advance();
    }

    /** The file's column, if its pages can be taken over with no value converted. */
    static FileColumn.@Nullable Leaf directLeaf(ParquetFile file, List<RowGroup> groups, Field field) {
        if (field.type().isNested()
                || !(file.fileColumns().fields().get(field.name()) instanceof FileColumn.Leaf leaf)
                || !ChunkReader.needsNoConversion(file, leaf, field.type())) {
            return null;
        }
        for (RowGroup group : groups) {
            // Shared prefixes hide how long the values are.
            if (file.parse(
                    () -> group.columns.get(leaf.index()).meta_data.encodings.contains(Encoding.DELTA_BYTE_ARRAY))) {
                return null;
            }
        }
        return leaf;
    }

    private long maxBytes(ColumnMetaData chunk, ChunkReader reader, DataType type) {
        long fixed = chunk.num_values
                * Physical.of(type, series.pool().options().timestamps()).width();
        return type.isBytes()
                ? fixed + chunk.total_uncompressed_size + chunk.num_values * reader.longestDictionaryValue()
                : fixed;
    }

    static void pages(ParquetFile file, RowGroup group, ChunkReader reader, ColumnSink sink) throws IOException {
        long rows = 0;
        reader.page.comesWhole = true;
        do {
            rows += reader.entries();
            if (!copyPage(reader, sink)) {
                sink.add(reader.decode());
            }
        } while (reader.advance());
        if (rows != group.num_rows) {
            throw file.damaged("its columns differ in length");
        }
    }

    /** Returns false, having done nothing, if the current page has to be encoded again. */
    static boolean copyPage(ChunkReader reader, ColumnSink sink) throws IOException {
        StoredPage stored =
                sink.takesCopy(reader.rawBytes()) ? reader.stored(sink.leaf().physical(), sink.compression()) : null;
        if (stored == null) {
            return false;
        }
        PageSummary summary = reader.summary();
        if (summary == null) {
            sink.copy(stored, reader.decode());
        } else {
            sink.copy(stored, summary);
        }
        return true;
    }

    static void vectors(ParquetFile file, List<RowGroup> groups, Field field, ColumnSink sink) throws IOException {
        BatchReader reader = new BatchReader(file, new Batch(StructType.of(field)), groups);
        while (reader.next()) {
            sink.add(reader.batch().vectors[0], reader.batch().size);
        }
    }
}
