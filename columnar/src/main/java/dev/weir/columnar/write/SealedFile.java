package dev.weir.columnar.write;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.type.FieldIds;
import dev.weir.columnar.type.StructType;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.format.FileMetaData;

/** A finished file that is not yet written anywhere. It can be written more than once. */
public final class SealedFile implements Closeable {
    /** A leaf's id and those of the fields above it. */
    private static final long ID_BYTES = 32;

    /** A column's share of the footer, and its one value. */
    private static final long CONSTANT_BYTES = 2048;

    private final FileAssembler assembler;
    private final long rows;
    private final long maxBytes;
    private final MemoryBudget budget;
    private long retainedBytes;
    private int writers;

    SealedFile(
            FileAssembler assembler, long rows, long maxBytes, long retainedBytes, int writers, MemoryBudget budget) {
        this.assembler = assembler;
        this.rows = rows;
        this.maxBytes = maxBytes;
        this.retainedBytes = retainedBytes;
        this.budget = budget;
        this.writers = writers;
        budget.hold(retainedBytes);
        budget.countWriters(writers);
    }

    public long rows() {
        return rows;
    }

    public long maxBytes() {
        return maxBytes;
    }

    /** With ids, and with these constant columns. */
    public long maxBytesWith(Batch constants) {
        long perColumn = CONSTANT_BYTES + rows / ChunkWriter.PAGE_ROWS * Page.MAX_OVERHEAD_BYTES;
        return maxBytes + columns().leafCount() * ID_BYTES + constants.vectors.length * perColumn + rows / 8;
    }

    public StructType columns() {
        return assembler.schema().columns();
    }

    /** Returns the bytes written, and leaves the stream open. */
    public long writeTo(OutputStream out) throws IOException {
        return assembler.write(out, rows, null).bytes();
    }

    public record Written(long bytes, FileMetaData footer) {}

    /**
     * Writes it as Iceberg wants it.
     *
     * @param constants one row of more columns, whose values every row gets
     */
    public Written writeTo(OutputStream out, FieldIds ids, Batch constants) throws IOException {
        return assembler.with(constants, rows).write(out, rows, ids);
    }

    @Override
    public synchronized void close() throws IOException {
        budget.hold(-retainedBytes);
        budget.countWriters(-writers);
        retainedBytes = 0;
        writers = 0;
        assembler.spill().close();
    }
}
