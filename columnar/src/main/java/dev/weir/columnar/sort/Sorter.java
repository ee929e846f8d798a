package dev.weir.columnar.sort;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Values;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.TimestampEncoding;
import dev.weir.columnar.read.BatchReader;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.WriteOptions;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** An external merge sort, whose runs are Parquet files on scratch disk. */
public final class Sorter implements Closeable {
    /** Each open run holds a page and a dictionary of every column. */
    private static final int BYTES_PER_OPEN_LEAF = 1 << 20;

    private final StructType columns;
    private final RowOrder order;
    private final MemoryBudget budget;
    private final long memoryBytes;
    private final Deque<Path> runs = new ArrayDeque<>();
    private final Batch out;
    private MemoryRun held;

    /** @param memoryBytes for rows being sorted, beside the budget for the files being written */
    public Sorter(StructType columns, List<String> sortBy, MemoryBudget budget, long memoryBytes) {
        this.columns = columns;
        this.order = new RowOrder(columns, sortBy);
        this.budget = budget;
        this.memoryBytes = memoryBytes;
        this.out = new Batch(columns);
        this.held = new MemoryRun(order);
    }

    public void add(Batch batch) throws IOException {
        held.add(batch);
        if (held.bytes() > memoryBytes) {
            spill();
        }
    }

    public void drainTo(FileSeries series) throws IOException {
        if (runs.isEmpty()) {
            held.drainTo(out, series);
            return;
        }
        spill();
        int fanIn = (int) Math.max(2, memoryBytes / BYTES_PER_OPEN_LEAF / columns.leafCount());
        while (runs.size() > fanIn) {
            int count = Math.min(fanIn, runs.size() - fanIn + 1);
            writeRun(run -> merge(count, run));
        }
        merge(runs.size(), series);
    }

    private interface Rows {
        void writeTo(FileSeries run) throws IOException;
    }

    private void spill() throws IOException {
        writeRun(run -> held.drainTo(out, run));
        held = new MemoryRun(order);
    }

    private void writeRun(Rows rows) throws IOException {
        WriteOptions options = new WriteOptions(Long.MAX_VALUE, Compression.NONE, TimestampEncoding.INT64, List.of());
        try (BufferPool pool = new BufferPool(budget, columns, options)) {
            FileSeries run = new FileSeries(pool, file -> {
                runs.addLast(budget.scratch().newFile());
                try (OutputStream stream = new BufferedOutputStream(Files.newOutputStream(runs.getLast()))) {
                    file.writeTo(stream);
                }
            });
            rows.writeTo(run);
            run.endFile();
        }
    }

    private static final class Cursor {
        final BatchReader reader;
        final Batch batch;
        int row = -1;
        long prefix;

        Cursor(BatchReader reader) {
            this.reader = reader;
            this.batch = reader.batch();
        }

        boolean advance(RowOrder order) throws IOException {
            if (++row >= batch.size) {
                row = 0;
                if (!reader.next()) {
                    return false;
                }
            }
            prefix = order.prefix(batch, row);
            return true;
        }
    }

    private int compare(Cursor a, Cursor b) {
        return a.prefix != b.prefix || !order.hasMoreThanPrefix(a.prefix)
                ? Long.compare(a.prefix, b.prefix)
                : order.compare(a.batch, a.row, b.batch, b.row);
    }

    /** Merges the oldest runs, and deletes them. */
    private void merge(int count, FileSeries series) throws IOException {
        List<ParquetFile> files = new ArrayList<>();
        try {
            PriorityQueue<Cursor> queue = new PriorityQueue<>(this::compare);
            for (Path run : runs.stream().limit(count).toList()) {
                files.add(ParquetFile.open(run));
                Cursor cursor = new Cursor(new BatchReader(files.get(files.size() - 1), columns));
                if (cursor.advance(order)) {
                    queue.add(cursor);
                }
            }
            while (!queue.isEmpty()) {
                Cursor least = queue.remove();
                boolean more;
                do {
                    Values.copyRow(least.batch, least.row, out);
                    if (out.isFull()) {
                        flush(series);
                    }
                    more = least.advance(order);
                } while (more && (queue.isEmpty() || compare(least, queue.element()) <= 0));
                if (more) {
                    queue.add(least);
                }
            }
            flush(series);
        } finally {
            for (ParquetFile file : files) {
                file.close();
                Files.delete(runs.removeFirst());
            }
        }
    }

    private void flush(FileSeries series) throws IOException {
        series.append(out);
        out.clear();
    }

    @Override
    public void close() throws IOException {
        while (!runs.isEmpty()) {
            Files.deleteIfExists(runs.removeFirst());
        }
    }
}
