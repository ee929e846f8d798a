package dev.weir.columnar.write;

import dev.weir.base.Parallel;
import dev.weir.base.SpareCores;
import dev.weir.base.Task;
import dev.weir.columnar.batch.Batch;
import dev.weir.columnar.batch.Vector;
import dev.weir.columnar.page.ParquetSchema;
import dev.weir.columnar.page.Physical;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One file in the making, held as compressed pages, so that its size is the file's. Where the budget has no room for
 * another writer of each column, the rows wait as they are, and become pages when the file is large or sealed.
 */
public final class FileBuffer {
    /** A parked file's pages come back at once, unless they are spilled. */
    private static final int MAX_PARKED_BYTES = 4 << 20;

    /** Fewer are spliced in less time than it takes to wake a thread. */
    private static final int MIN_SIDE_BY_SIDE_BYTES = 256 << 10;

    /** Whether several threads are filling its columns, so that none may measure or spill it. */
    boolean sideBySide;

    private final BufferPool pool;
    private final List<ChunkWriter> chunks = new ArrayList<>();
    private final Map<Integer, ChunkCopy> copies = new HashMap<>(0);
    private final SpillFile spill;
    private final BitSet bloomed = new BitSet();
    private @Nullable WaitingRows waiting;
    private long rows;
    private long maxBytes;
    private long retainedBytes;
    private boolean full;

    FileBuffer(BufferPool pool) {
        this.pool = pool;
        this.spill = new SpillFile(pool.budget);
    }

    public long rows() {
        return rows;
    }

    /** At least the file's size. */
    public long maxBytes() {
        return maxBytes;
    }

    public long retainedBytes() {
        return retainedBytes;
    }

    /** Whether it takes no more rows. It then has 90 to 100% of the file size, unless a row is a tenth of that. */
    public boolean isFull() {
        return full;
    }

    /** The bytes that certainly still fit. Compression can add a little to data that does not shrink. */
    public long room() {
        return pool.options.fileBytes()
                - pool.options.fileBytes() / 200
                - maxBytes
                - (long) pool.schema.leaves().size() * 2 * Page.MAX_OVERHEAD_BYTES;
    }

    /**
     * Appends {@code rows[from]} to {@code rows[to - 1]} of a batch with the pool's columns.
     *
     * @return how many it took; fewer than all only if it is now full
     */
    public int append(Batch batch, int[] selection, int from, int to) throws IOException {
        int at = from + hold(batch, selection, from, to);
        if (at == to && waiting != null) {
            return to - from;
        }
        // Rows that have outgrown their wait get a file of their own if there is still no room.
        full |= waiting != null && rows > 0 && !pool.hasRoomForWriters();
        startWriters();
        boolean settled = false;
        while (at < to && !full) {
            int count = RowSizes.fitting(batch, selection, at, to, chunks.size(), room());
            if (count == to - at && pool.deferred != null) {
                pool.deferred.add(this, chunks, selection, at, to);
                at = to;
            } else if (count > 0 || rows == 0) {
                count = Math.max(1, count);
                encode(batch, selection, at, at + count);
                at += count;
                settled = false;
            } else if (settled) {
                full = true;
            } else {
                settle();
                settled = true;
                full = maxBytes >= pool.options.fileBytes() * 0.96;
            }
        }
        return at - from;
    }

    /** Compresses what is open, so that {@link #maxBytes} is close to the file's size. */
    public void settle() throws IOException {
        for (ChunkWriter chunk : chunks) {
            chunk.settle();
        }
        measure();
    }

    /** For one that was filled column by column, with no look at its size: whether it has kept to the file size. */
    boolean fits() throws IOException {
        settle();
        long bytes = pool.footerBytes;
        for (int i = 0; i < chunks.size(); i++) {
            ChunkCopy copy = copies.get(i);
            ChunkWriter chunk = chunks.get(i);
            bytes += copy != null
                    ? copy.maxBytes()
                    : chunk.maxBytes() + (bloomed.get(i) ? BloomFilters.bytes(chunk.maxDistinct(), pool.options) : 0);
        }
        return bytes <= pool.options.fileBytes();
    }

    /** Returns how many of the rows it took to wait. */
    private int hold(Batch batch, int[] selection, int from, int to) throws IOException {
        if (rows == 0 && waiting == null && !hasWriters() && !pool.hasRoomForWriters()) {
            waiting = new WaitingRows(pool.budget, pool.scratch);
        }
        if (waiting == null) {
            return 0;
        }
        // The other half is for what pages add, however small a shortage of memory makes them.
        long room = pool.options.fileBytes() / 2 - pool.footerBytes;
        int at = from;
        while (at < to && waiting.add(batch, selection[at], room)) {
            at++;
        }
        endRows(at - from);
        return at - from;
    }

    boolean hasWriters() {
        return !chunks.isEmpty();
    }

    private void startWriters() throws IOException {
        try (WaitingRows waited = waiting) {
            waiting = null;
            rows = waited == null ? rows : 0;
            addMissingChunks();
            if (waited != null) {
                waited.replay(pool.replayBatch(), batch -> {
                    encode(batch, Batch.ALL_ROWS, 0, batch.size);
                    pool.relieve();
                });
            }
        }
    }

    private void encode(Batch batch, int[] selection, int from, int to) throws IOException {
        Iterator<ChunkWriter> leaves = chunks.iterator();
        for (Vector vector : batch.vectors) {
            pool.shredder.shred(vector, selection, from, to, leaves);
        }
        endRows(to - from);
    }

    /** Fills one column alone. Once each has had the same rows, call {@link #endRows}. */
    public ColumnSink column(int column) throws IOException {
        startWriters();
        int first = 0;
        while (chunks.get(first).leaf.column() != column) {
            first++;
        }
        int firstLeaf = first;
        List<ChunkWriter> leaves = chunks.subList(
                first, first + pool.columns().field(column).type().leafCount());
        return new ColumnSink(this, leaves, pool, copy -> copies.put(firstLeaf, copy));
    }

    /**
     * Fills columns on several cores, if some are free.
     *
     * @param parts each has the sinks of columns of its own
     * @param maxBytes the most that they add
     */
    public <T> void fillSideBySide(List<T> parts, long maxBytes, Parallel.Action<T> fill) throws IOException {
        SpareCores cores = pool.budget.cores();
        sideBySide = cores.free() > 0 && maxBytes >= MIN_SIDE_BY_SIDE_BYTES && maxBytes <= pool.budget.bytes() / 4;
        try {
            if (sideBySide) {
                cores.forEach(parts, fill);
            } else {
                for (T part : parts) {
                    fill.run(part);
                }
            }
        } finally {
            sideBySide = false;
        }
    }

    public void endRows(long count) {
        rows += count;
        measure();
    }

    void addMissingChunks() throws IOException {
        List<ParquetSchema.Leaf> leaves = pool.schema.leaves();
        if (chunks.size() == leaves.size()) {
            return;
        }
        for (ParquetSchema.Leaf leaf : leaves.subList(chunks.size(), leaves.size())) {
            String[] path = leaf.descriptor().getPath();
            bloomed.set(
                    chunks.size(),
                    path.length == 1
                            && leaf.physical().kind() != Physical.Kind.BOOLEAN
                            && pool.options.bloomFilters().contains(path[0]));
            ChunkWriter chunk = new ChunkWriter(leaf, pool.scratch);
            chunk.addAbsent(rows);
            chunks.add(chunk);
            pool.budget.countWriters(1);
        }
        measure();
    }

    private void measure() {
        long file = pool.footerBytes + (waiting == null ? 0 : waiting.maxBytes());
        long retained = waiting == null ? 0 : waiting.retainedBytes();
        for (ChunkWriter chunk : chunks) {
            file += chunk.maxBytes();
            retained += chunk.retainedBytes();
        }
        for (int i = bloomed.nextSetBit(0); i >= 0; i = bloomed.nextSetBit(i + 1)) {
            // A filter doubles at once, so its room is kept a batch ahead.
            file += BloomFilters.bytes(chunks.get(i).maxDistinct() + Batch.MAX_ROWS, pool.options);
        }
        maxBytes = file;
        pool.account(retained - retainedBytes);
        retainedBytes = retained;
    }

    long spillableBytes() {
        if (waiting != null) {
            return waiting.spillableBytes();
        }
        return chunks.stream()
                .mapToLong(chunk -> chunk.pages.heldBytes() + chunk.dictionaryPage.heldBytes())
                .sum();
    }

    void spill() throws IOException {
        if (waiting != null) {
            waiting.spill();
        } else if (spillableBytes() > 0) {
            spill.append(chunks.stream()
                    .flatMap(chunk -> Stream.of(chunk.dictionaryPage, chunk.pages))
                    .toList());
        }
        measure();
    }

    void shed() throws IOException {
        if (waiting != null) {
            waiting.shed();
        }
        for (ChunkWriter chunk : chunks) {
            chunk.shed();
        }
        spill();
    }

    /** Ends the buffer. The result may go to another thread. */
    public SealedFile seal() throws IOException {
        boolean waited = waiting != null;
        startWriters();
        List<Chunk> finished = new ArrayList<>(chunks.size());
        for (ChunkWriter chunk : chunks) {
            finished.add(chunk.finish());
        }
        // A thousand files can be sealed at once, and then wait for one commit.
        boolean parks = waited || !pool.budget.hasRoomForWriters(0);
        if (parks && spillableBytes() > MAX_PARKED_BYTES) {
            spill();
        }
        measure();
        Task.Call<List<Chunk>> kept = parks ? spill.park(finished, pool.schema) : () -> finished;
        long copied = copies.values().stream().mapToLong(ChunkCopy::maxBytes).sum();
        FileAssembler assembler = new FileAssembler(pool.schema, pool.options, kept, copies, bloomed, spill);
        leavePool();
        return new SealedFile(
                assembler,
                rows,
                maxBytes + copied,
                parks ? 0 : retainedBytes,
                parks ? 0 : finished.size(),
                pool.budget);
    }

    private void leavePool() {
        pool.remove(this);
        pool.budget.countWriters(-chunks.size());
        chunks.clear();
    }

    public void discard() throws IOException {
        leavePool();
        if (waiting != null) {
            waiting.close();
        }
        spill.close();
    }
}
