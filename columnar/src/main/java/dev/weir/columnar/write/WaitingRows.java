package dev.weir.columnar.write;

import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.ByteHeap;
import dev.weir.columnar.batch.PackedValues;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.batch.Words;
import dev.weir.columnar.page.Compression;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** A file's rows before it has a writer for each column. Their memory does not grow with the number of columns. */
final class WaitingRows implements Closeable {
    private static final int BLOCK_BYTES = 32 << 10;
    private static final int OBJECT_BYTES = 400;

    interface Sink {
        void accept(Batch batch) throws IOException;
    }

    /** A block's entries are the columns that each of its rows has. */
    private final PageList blocks = new PageList();

    private final SpillFile spill;
    private final PageScratch scratch;
    /** Rows, each behind its length. */
    private ByteHeap open = new ByteHeap(0);

    private int openRows;
    private int openColumns;
    private long maxBytes;

    WaitingRows(MemoryBudget budget, PageScratch scratch) {
        this.spill = new SpillFile(budget);
        this.scratch = scratch;
    }

    /** The most that they add to a file. */
    long maxBytes() {
        return maxBytes;
    }

    long retainedBytes() {
        return OBJECT_BYTES + blocks.retainedBytes() + open.bytes.length;
    }

    long spillableBytes() {
        return blocks.heldBytes();
    }

    /** Returns false, and adds nothing, if the row may take more than this room in a file. */
    boolean add(Batch batch, int row, long room) throws IOException {
        long bytes = RowSizes.of(batch, row);
        if (maxBytes + bytes > room) {
            return false;
        }
        if (open.size >= BLOCK_BYTES || openColumns != batch.vectors.length) {
            endBlock();
        }
        int start = open.size;
        open.reserve(Integer.BYTES);
        open.size += Integer.BYTES;
        PackedValues.pack(batch.vectors, row, open);
        Words.putInt(open.bytes, start, open.size - start - Integer.BYTES);
        openRows++;
        openColumns = batch.vectors.length;
        maxBytes += bytes;
        return true;
    }

    private void endBlock() throws IOException {
        if (openRows > 0) {
            byte[] data = scratch.compress(open, Compression.SNAPPY);
            blocks.add(new Page(Page.Kind.ROWS, openColumns, openRows, 0, open.size, Bounds.Range.UNKNOWN, data));
            open.size = 0;
            openRows = 0;
        }
    }

    void spill() throws IOException {
        if (spillableBytes() > 0) {
            spill.append(List.of(blocks));
        }
    }

    void shed() throws IOException {
        endBlock();
        open = new ByteHeap(0);
    }

    /** Gives the rows back in order, through an empty batch that has at least their columns. */
    void replay(Batch batch, Sink sink) throws IOException {
        shed();
        blocks.forEach(spill, block -> {
            open.size = 0;
            Compression.decompress(
                    Compression.SNAPPY.codec(), block.data(), 0, block.data().length, block.rawBytes(), open);
            Vector[] columns = Arrays.copyOf(batch.vectors, block.entries());
            for (int at = 0; at < open.size; ) {
                int length = Words.getInt(open.bytes, at);
                int start = ByteHeap.start(batch.heap.append(open.bytes, at + Integer.BYTES, length));
                PackedValues.unpack(batch.heap.bytes, start, columns, batch.size++);
                at += Integer.BYTES + length;
                if (batch.isFull()) {
                    sink.accept(batch);
                    batch.clear();
                }
            }
        });
        if (batch.size > 0) {
            sink.accept(batch);
        }
    }

    @Override
    public void close() throws IOException {
        spill.close();
    }
}
