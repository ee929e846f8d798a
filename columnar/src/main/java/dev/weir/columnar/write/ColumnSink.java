package dev.weir.columnar.write;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.page.Compression;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.page.Shreds;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One column of a {@link FileBuffer}. Nothing here looks at the file's size. */
public final class ColumnSink {
    private final List<ChunkWriter> leaves;
    private final BufferPool pool;
    private final Consumer<ChunkCopy> copy;

    ColumnSink(List<ChunkWriter> leaves, BufferPool pool, Consumer<ChunkCopy> copy) {
        this.leaves = leaves;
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
        pool.shredder.shred(vector, Batch.ALL_ROWS, 0, rows, leaves.iterator());
    }

    /** For a column that is not nested. */
    public void add(Shreds page) throws IOException {
        leaves.get(0).add(page);
    }

    /** Like {@link #add(Shreds)}, for a version 1 PLAIN page with this column's layout and codec. */
    public void addOrCopy(Shreds page, int rawBytes, Supplier<byte[]> compressed) throws IOException {
        if (!leaves.get(0).tryCopy(page, rawBytes, compressed)) {
            add(page);
        }
    }

    /** Makes this chunk the whole of a column that is not nested. */
    public void copy(ChunkCopy chunk) {
        copy.accept(chunk);
    }
}
