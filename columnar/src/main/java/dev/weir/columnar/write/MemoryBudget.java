package dev.weir.columnar.write;

import dev.weir.base.Scratch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The heap that all buffers of a process share, and the disk that they spill to. Safe for many threads. */
public final class MemoryBudget {
    /** A thread keeps a page and a dictionary of every column in memory, whatever it spills. */
    private static final long MIN_BYTES_PER_THREAD = 32L << 20;

    /** Chunk writers cannot spill, so only this part of the budget goes to them. */
    private static final int WRITERS_DIVISOR = 16;

    private final long bytes;
    private final Scratch scratch;
    private final AtomicLong used = new AtomicLong();
    private final AtomicLong writers = new AtomicLong();
    private final AtomicInteger users = new AtomicInteger();

    public MemoryBudget(long bytes, Scratch scratch) {
        this.bytes = bytes;
        this.scratch = scratch;
    }

    public long bytes() {
        return bytes;
    }

    /** How many threads may write files at once. */
    public int threads() {
        return (int) Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), bytes / MIN_BYTES_PER_THREAD));
    }

    public Scratch scratch() {
        return scratch;
    }

    public long usedBytes() {
        return used.get();
    }

    /** Records that one pool's use went from one size to another. */
    void change(long before, long after) {
        used.addAndGet(after - before);
        users.addAndGet(Long.signum(after) - Long.signum(before));
    }

    /** Counts memory that cannot be spilled. */
    void hold(long change) {
        used.addAndGet(change);
    }

    long maxWriters() {
        return bytes / WRITERS_DIVISOR / ChunkWriter.OBJECT_BYTES;
    }

    boolean hasRoomForWriters(int more) {
        return writers.get() + more <= maxWriters();
    }

    /** Counts the chunks that are on the heap, in open files and sealed ones. */
    void countWriters(int change) {
        writers.addAndGet(change);
    }

    /** How much a pool may keep: what the others leave, and never less than an even share. */
    long allowance(long own) {
        return Math.max(bytes - (used.get() - own), bytes / Math.max(1, users.get()));
    }
}
