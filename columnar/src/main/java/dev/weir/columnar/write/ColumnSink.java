package dev.weir.columnar.write;

import dev.weir.base.Parallel;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.PageSummary;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.page.Shreds;
import dev.weir.columnar.page.StoredPage;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** One column of a {@link FileBuffer}. Nothing here looks at the file's size. */
public final class ColumnSink {
    /** One column can outgrow the heap, but measuring a file takes a walk over all of them. */
    private static final long UNMEASURED_BYTES = 1 << 20;

    private final FileBuffer buffer;
    private final List<ChunkWriter> leaves;
    private final BufferPool pool;
    private final Consumer<ChunkCopy> copy;
    private long measuredBytes;

    ColumnSink(FileBuffer buffer, List<ChunkWriter> leaves, BufferPool pool, Consumer<ChunkCopy> copy) {
        this.buffer = buffer;
        this.leaves = leaves;
        this.measuredBytes = retainedBytes(leaves);
        this.pool = pool;
        this.copy = copy;
    }

    /** The first leaf's. */
    public ParquetSchema.Leaf leaf() {
        return leaves.get(0).leaf;
    }

    public Compression compression() {
        return pool.options.compression();
    }

    public void add(Vector vector, int rows) throws IOException {
        add(vector, Batch.ALL_ROWS, rows);
    }

    /** Adds the first {@code count} rows of a selection. */
    public void add(Vector vector, int[] selection, int count) throws IOException {
        if (count > 0) {
            fill(shredder -> shredder.shred(vector, selection, 0, count, leaves.iterator()));
        }
    }

    /** For a column that is not nested. */
    public void add(Shreds page) throws IOException {
        fill(unused -> leaves.get(0).add(page));
    }

    /** For an empty column that is not nested: spares it the trial of a dictionary that its values have had before. */
    public void keepEncoding(boolean withDictionary) {
        leaves.get(0).keepEncoding(withDictionary);
    }

    /** Whether a PLAIN page of this size is as good copied as encoded again. */
    public boolean takesCopy(int rawBytes) {
        return leaves.get(0).takesCopy(rawBytes);
    }

    public void copy(StoredPage page, PageSummary summary) throws IOException {
        fill(unused ->
                leaves.get(0).copy(page, summary.nulls(), new Bounds.Range(true, summary.min(), summary.max(), 0)));
    }

    public void copy(StoredPage page, Shreds decoded) throws IOException {
        Bounds bounds = new Bounds(leaf().physical());
        bounds.add(decoded.values, 0, decoded.count, decoded.heap);
        fill(unused -> leaves.get(0).copy(page, decoded.entries - decoded.count, bounds.range()));
    }

    /** Makes this chunk the whole of a column that is not nested. */
    public void copy(ChunkCopy chunk) {
        copy.accept(chunk);
    }

    private void fill(Parallel.Action<Shredder> work) throws IOException {
        if (buffer.sideBySide) {
            DeferredRows.Workspace.fill(pool, leaves, work);
            return;
        }
        work.run(pool.shredder);
        if (retainedBytes(leaves) - measuredBytes > UNMEASURED_BYTES) {
            buffer.endRows(0);
            pool.relieve();
            measuredBytes = retainedBytes(leaves);
        }
    }

    private static long retainedBytes(List<ChunkWriter> leaves) {
        long bytes = 0;
        for (ChunkWriter leaf : leaves) {
            bytes += leaf.retainedBytes();
        }
        return bytes;
    }
}
