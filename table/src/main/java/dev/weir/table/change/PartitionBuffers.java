package dev.weir.table.change;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.read.ParquetFile;
import dev.weir.columnar.splice.Splicer;
import dev.weir.columnar.type.StructType;
import dev.weir.columnar.write.BufferPool;
import dev.weir.columnar.write.FileBuffer;
import dev.weir.columnar.write.FileSeries;
import dev.weir.columnar.write.MemoryBudget;
import dev.weir.columnar.write.SealedFile;
import dev.weir.columnar.write.WriteOptions;
import dev.weir.table.change.ClosedFile.Reason;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One open file for each partition, for ingest, statements and loads alike. Each closes by itself: by size, by age, or when memory needs it.
 *
 * @param <T> what the owner keeps with an open file
 */
public final class PartitionBuffers<T> implements Closeable {
    public interface Owner<T> {
        T opened(String partition);

        /** These rows of the batch in hand went into the file. */
        default void appended(T kept, int[] selection, int from, int to) {}

        /** The owner must close the file. */
        void closed(ClosedFile file, T kept, long openedMillis) throws IOException;
    }

    private record Open<T>(String partition, FileSeries series, T kept, long openedMillis) {}

    private final BufferPool pool;
    private final Owner<T> owner;
    /** Oldest first. */
    private final Map<String, Open<T>> open = new LinkedHashMap<>();

    private @Nullable Splicer splicer;

    public PartitionBuffers(MemoryBudget budget, StructType columns, WriteOptions options, Owner<T> owner) {
        this.pool = new BufferPool(budget, columns, options);
        this.owner = owner;
    }

    public long oldestMillis() {
        return open.isEmpty() ? Long.MAX_VALUE : open.values().iterator().next().openedMillis;
    }

    public int size() {
        return open.size();
    }

    public void forEach(Consumer<T> action) {
        open.values().forEach(buffer -> action.accept(buffer.kept));
    }

    public void widen(StructType columns) throws IOException {
        if (!pool.canWidenOpenBuffers(columns)) {
            closeOlderThan(Long.MAX_VALUE, Reason.SCHEMA);
        }
        pool.widen(columns);
    }

    /** Adds the rows {@code selection[from]} to {@code selection[to - 1]} of a batch of the data columns. */
    public void append(String partition, Batch data, int[] selection, int from, int to, long nowMillis)
            throws IOException {
        for (int at = from; at < to; ) {
            Open<T> buffer = open(partition, nowMillis);
            FileBuffer file = buffer.series.buffer();
            int taken = file.append(data, selection, at, to);
            owner.appended(buffer.kept, selection, at, at + taken);
            at += taken;
            if (file.isFull()) {
                close(buffer, Reason.SIZE);
            }
        }
    }

    /** @see BufferPool#spread */
    public void spread(Batch data, int rowCount, Task.Work appends) throws IOException {
        pool.spread(data, rowCount, appends);
    }

    /** Adds a whole file, keeping what pages it can. The owner must be done with a file that this fills when it returns. */
    void append(String partition, ParquetFile file) throws IOException {
        FileSeries series = open(partition, 0).series;
        splicer = splicer != null && splicer.series() == series ? splicer : new Splicer(series);
        splicer.append(file);
    }

    private Open<T> open(String partition, long nowMillis) {
        Open<T> buffer = open.get(partition);
        if (buffer == null) {
            T kept = owner.opened(partition);
            FileSeries series = new FileSeries(
                    pool, full -> owner.closed(new ClosedFile(partition, full, Reason.SIZE), kept, nowMillis));
            buffer = new Open<>(partition, series, kept, nowMillis);
            open.put(partition, buffer);
        }
        return buffer;
    }

    /** Spills, and closes the largest buffers only if that is not enough, or what the owner keeps has grown too large. */
    public void relieve(boolean ownerIsFull) throws IOException {
        if (!pool.relieve() || ownerIsFull) {
            List<Open<T>> largest = open.values().stream()
                    .sorted(Comparator.comparingLong(
                            buffer -> -buffer.series.buffer().rows()))
                    .limit(open.size() / 4 + 1)
                    .toList();
            for (Open<T> buffer : largest) {
                close(buffer, Reason.MEMORY);
            }
        }
    }

    public void closeOlderThan(long millis, Reason reason) throws IOException {
        while (!open.isEmpty() && oldestMillis() <= millis) {
            close(open.values().iterator().next(), reason);
        }
    }

    private void close(Open<T> buffer, Reason reason) throws IOException {
        SealedFile file = buffer.series.seal();
        open.remove(buffer.partition);
        if (file != null) {
            owner.closed(new ClosedFile(buffer.partition, file, reason), buffer.kept, buffer.openedMillis);
        }
    }

    /** Discards the open buffers. */
    @Override
    public void close() throws IOException {
        pool.close();
    }
}
