package dev.weir.columnar.write;

import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.type.StructType;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The open files of one table, which share columns, working space and a memory budget. For one thread. */
public final class BufferPool implements Closeable {
    /** Fewer are encoded in less time than it takes to wake a thread. */
    private static final int MIN_SPREAD_VALUES = 16_384;

    final MemoryBudget budget;
    final WriteOptions options;
    final PageScratch scratch;
    final Shredder shredder = new Shredder();
    ParquetSchema schema;
    long footerBytes;

    @Nullable
    DeferredRows deferred;

    private final Set<FileBuffer> buffers = new LinkedHashSet<>();
    private long retainedBytes;
    private @Nullable Batch replayed;

    public BufferPool(MemoryBudget budget, StructType columns, WriteOptions options) {
        this.budget = budget;
        this.options = options;
        this.scratch = new PageScratch(options.compression());
        this.schema = ParquetSchema.of(columns, options.timestamps());
        this.footerBytes = FileAssembler.maxFooterBytes(schema);
    }

    public StructType columns() {
        return schema.columns();
    }

    public WriteOptions options() {
        return options;
    }

    /**
     * Runs appends of this many of the batch's rows, and encodes them on several cores if some are free. They may append to each buffer once, and
     * must leave the batch and their selections as they are.
     */
    @SuppressWarnings("Finally") // rows that a buffer has taken must be in it, whatever follows
    public void spread(Batch batch, int rowCount, Task.Work appends) throws IOException {
        if (budget.cores().free() == 0 || (long) rowCount * schema.leaves().size() < MIN_SPREAD_VALUES) {
            appends.run();
            return;
        }
        DeferredRows rows = new DeferredRows(this, batch);
        deferred = rows;
        try {
            appends.run();
        } finally {
            deferred = null;
            rows.encode();
        }
    }

    public FileBuffer newBuffer() {
        FileBuffer buffer = new FileBuffer(this);
        buffers.add(buffer);
        return buffer;
    }

    /**
     * Whether open buffers can follow: they can take new top-level columns, as far as there is memory for their writers,
     * but not new fields of a struct.
     */
    public boolean canWidenOpenBuffers(StructType wider) {
        long encoding = buffers.stream().filter(FileBuffer::hasWriters).count();
        return onlyAppendsColumns(wider) && (encoding - 1) * wider.leafCount() <= 2 * budget.maxWriters();
    }

    private boolean onlyAppendsColumns(StructType wider) {
        return wider.fields().subList(0, columns().size()).equals(columns().fields());
    }

    public void widen(StructType wider) throws IOException {
        if (!buffers.isEmpty() && !onlyAppendsColumns(wider)) {
            throw new IllegalStateException("seal the open buffers first");
        }
        schema = ParquetSchema.of(wider, options.timestamps());
        footerBytes = FileAssembler.maxFooterBytes(schema);
        replayed = null;
        for (FileBuffer buffer : buffers) {
            if (buffer.hasWriters()) {
                buffer.addMissingChunks();
            }
        }
    }

    /** Whether one more buffer may have a writer for each column. A pool's only buffer always may. */
    boolean hasRoomForWriters() {
        return buffers.size() == 1 || budget.hasRoomForWriters(schema.leaves().size());
    }

    /** An empty batch, which is of use until the next call. */
    Batch replayBatch() {
        if (replayed == null) {
            replayed = new Batch(columns());
        }
        replayed.clear();
        return replayed;
    }

    /**
     * Spills if the budget is exceeded: first finished pages, which costs nothing in the files, then open pages too.
     *
     * @return false if that was not enough, so that buffers must be sealed
     */
    public boolean relieve() throws IOException {
        long allowance = budget.allowance(retainedBytes);
        if (retainedBytes <= allowance) {
            return true;
        }
        long goal = allowance / 4 * 3;
        for (FileBuffer buffer : largestFirst(FileBuffer::spillableBytes)) {
            if (retainedBytes > goal) {
                buffer.spill();
            }
        }
        for (FileBuffer buffer : largestFirst(FileBuffer::retainedBytes)) {
            if (retainedBytes > goal) {
                buffer.shed();
            }
        }
        return retainedBytes <= goal;
    }

    private List<FileBuffer> largestFirst(ToLongFunction<FileBuffer> bytes) {
        return buffers.stream()
                .sorted(Comparator.comparingLong(bytes).reversed())
                .toList();
    }

    void account(long change) {
        budget.change(retainedBytes, retainedBytes + change);
        retainedBytes += change;
    }

    void remove(FileBuffer buffer) {
        if (buffers.remove(buffer)) {
            account(-buffer.retainedBytes());
        }
    }

    /** Discards every open buffer. */
    @Override
    public void close() throws IOException {
        for (FileBuffer buffer : List.copyOf(buffers)) {
            buffer.discard();
        }
    }
}
